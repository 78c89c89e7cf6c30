/* Sorting in linear time: qsort takes longer over a million records than a GPU takes to make them.
 */
#ifndef BASE_ORDER_H
#define BASE_ORDER_H

#include <stddef.h>
#include <stdint.h>

/* Sorts `keys`, and returns where each of them came from, or nullptr if memory ran out. Free it.
 * 0 threads means all. */
size_t *order_by_key(uint64_t *keys, size_t count, unsigned threads);

/* A new array of the items at the first `count` places of `order`, or nullptr if memory ran out. */
void *order_gather(const void *items, size_t item_bytes, const size_t *order, size_t count,
                   unsigned threads);
void order_gather_to(void *to, const void *items, size_t item_bytes, const size_t *order,
                     size_t count, unsigned threads);

#endif

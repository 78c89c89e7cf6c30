/* Loops that run on several threads. They may nest, and several threads may start them at once. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

typedef void parallel_task(void *shared, size_t index);

/* Until the end of the block, a loop that asks for 0 threads gets so many, on this thread and
 * within its loops. A limit of 0 means system_threads(), as does none. */
#define LIMIT_THREADS(threads)                                                    \
    [[gnu::cleanup(parallel_restore), maybe_unused]] const unsigned outer_limit = \
        parallel_limit(threads)
unsigned parallel_limit(unsigned threads);
void parallel_restore(const unsigned *outer_limit);

/* Calls task(shared, i) for every i < count, handed out in rising order to at most `threads`
 * threads, the caller among them. It cannot fail: the work of a thread that does not start goes to
 * the others. */
void parallel_for(size_t count, unsigned threads, parallel_task *task, void *shared);

typedef void parallel_range_task(void *shared, size_t first, size_t end);

/* The same for the ranges of `size` that cover 0 to `count`. */
void parallel_ranges(size_t count, size_t size, unsigned threads, parallel_range_task *task,
                     void *shared);

/* Below this many quick items, a thread costs more than it saves. */
enum { PARALLEL_ITEMS = 1 << 15 };

typedef bool parallel_test(const void *shared, size_t index);
typedef void parallel_placer(void *shared, size_t index, size_t place);

/* Calls put(shared, i, k) for the k-th of the i < count that pass `test`, and gives their number.
 * Each i is tested twice. */
size_t parallel_select(size_t count, unsigned threads, parallel_test *test, parallel_placer *put,
                       void *shared);

/* Takes the pages of memory that is about to be written, and leaves what it holds. A fresh page
 * costs more than a copy into it, and a GPU's driver would take them all on one thread. */
void parallel_touch(void *memory, size_t bytes);

/* Keeps the lowest of the values that threads offer, so that which fault is reported does not
 * depend on them. */
void parallel_keep_least(_Atomic size_t *least, size_t value);

#endif

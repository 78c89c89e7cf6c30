#include "base/order.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

typedef struct column {
    uint64_t *keys;
    size_t *origins;
} column;

static void sort_by_digit(column from, column to, size_t count, int shift)
{
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from.keys[i] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        next[digit + 1] += next[digit];
    for (size_t i = 0; i < count; i++) {
        size_t place = next[(from.keys[i] >> shift) % DIGITS]++;
        to.keys[place] = from.keys[i];
        to.origins[place] = from.origins[i];
    }
}

size_t *order_by_key(uint64_t *keys, size_t count)
{
    column sorted = {.origins = calloc(count + 1, sizeof(size_t))};
    sorted.keys = keys;
    column spare = {calloc(count + 1, sizeof(uint64_t)), calloc(count + 1, sizeof(size_t))};
    if (sorted.origins && spare.keys && spare.origins) {
        uint64_t used_bits = 0;
        for (size_t i = 0; i < count; i++) {
            sorted.origins[i] = i;
            used_bits |= keys[i];
        }
        for (int shift = 0; shift < 64 && used_bits >> shift; shift += 2 * DIGIT_BITS) {
            sort_by_digit(sorted, spare, count, shift);
            sort_by_digit(spare, sorted, count, shift + DIGIT_BITS);
        }
    } else {
        free(sorted.origins);
        sorted.origins = NULL;
    }
    free(spare.keys);
    free(spare.origins);
    return sorted.origins;
}

void *order_gather(const void *items, size_t item_bytes, const size_t *order, size_t count)
{
    char *gathered = malloc(count * item_bytes + 1);
    for (size_t i = 0; gathered && i < count; i++)
        memcpy(gathered + i * item_bytes, (const char *)items + order[i] * item_bytes, item_bytes);
    return gathered;
}

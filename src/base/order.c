#include "base/order.h"

#include "base/parallel.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PART_ITEMS = 1 << 17 };

typedef struct column {
    uint64_t *keys;
    size_t *origins;
} column;

/* A stable sort by one digit, of which each part of the items is a task. */
typedef struct sorting {
    column from, to;
    size_t count;
    int shift;
    size_t (*next)[DIGITS]; /* For each part, the count and then the place of each digit. */
} sorting;

static size_t parts_of(size_t count)
{
    return count / PART_ITEMS + 1;
}

static size_t part_end(size_t part, size_t count)
{
    return part + 1 < parts_of(count) ? (part + 1) * PART_ITEMS : count;
}

static void count_digits(void *shared, size_t part)
{
    const sorting s = *(sorting *)shared;
    memset(s.next[part], 0, sizeof *s.next);
    for (size_t i = part * PART_ITEMS, end = part_end(part, s.count); i < end; i++)
        s.next[part][(s.from.keys[i] >> s.shift) % DIGITS]++;
}

static void move_by_digit(void *shared, size_t part)
{
    const sorting s = *(sorting *)shared;
    for (size_t i = part * PART_ITEMS, end = part_end(part, s.count); i < end; i++) {
        size_t place = s.next[part][(s.from.keys[i] >> s.shift) % DIGITS]++;
        s.to.keys[place] = s.from.keys[i];
        s.to.origins[place] = s.shift ? s.from.origins[i] : i;
    }
}

static void sort_by_next_digit(sorting *s, unsigned threads)
{
    size_t parts = parts_of(s->count), place = 0;
    parallel_for(parts, threads, count_digits, s);
    for (int digit = 0; digit < DIGITS; digit++) {
        for (size_t part = 0; part < parts; part++) {
            size_t items = s->next[part][digit];
            s->next[part][digit] = place;
            place += items;
        }
    }
    parallel_for(parts, threads, move_by_digit, s);
    *s = (sorting){s->to, s->from, s->count, s->shift + DIGIT_BITS, s->next};
}

size_t *order_by_key(uint64_t *keys, size_t count, unsigned threads)
{
    size_t bytes = (count + 1) * sizeof *keys;
    sorting s = {.from.origins = dense_realloc(nullptr, bytes),
                 .to = {dense_realloc(nullptr, bytes), dense_realloc(nullptr, bytes)},
                 .count = count,
                 .next = malloc(parts_of(count) * sizeof *s.next)};
    s.from.keys = keys;
    if (s.from.origins && s.to.keys && s.to.origins && s.next) {
        uint64_t used_bits = 1;
        for (size_t i = 0; i < count; i++)
            used_bits |= keys[i];
        /* Two passes bring the keys back to their own array. */
        while (s.shift < 64 && used_bits >> s.shift) {
            sort_by_next_digit(&s, threads);
            sort_by_next_digit(&s, threads);
        }
    } else {
        free(s.from.origins);
        s.from.origins = nullptr;
    }
    free(s.to.keys);
    free(s.to.origins);
    free(s.next);
    return s.from.origins;
}

typedef struct gathering {
    char *to;
    const char *from;
    const size_t *order;
    size_t item_bytes, count;
} gathering;

static void gather_part(void *shared, size_t part)
{
    const gathering g = *(gathering *)shared;
    for (size_t i = part * PART_ITEMS, end = part_end(part, g.count); i < end; i++)
        memcpy(g.to + i * g.item_bytes, g.from + g.order[i] * g.item_bytes, g.item_bytes);
}

void *order_gather(const void *items, size_t item_bytes, const size_t *order, size_t count,
                   unsigned threads)
{
    gathering g = {dense_realloc(nullptr, count * item_bytes + 1), items, order, item_bytes, count};
    if (g.to) parallel_for(parts_of(count), threads, gather_part, &g);
    return g.to;
}

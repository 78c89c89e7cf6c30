#include "base/order.h"

#include "base/parallel.h"
#include "base/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The keys are dealt into piles by their top digit, and each pile is then sorted within a cache.
 * Keys that are nearly in order, as records are, so move only a short way through memory. */
enum {
    TOP_BITS = 9,
    PILES = 1 << TOP_BITS,
    MOST_DIGIT_BITS = 16,
    LEAST_DIGIT_BITS = 6,
    PART_ITEMS = PARALLEL_ITEMS
};

typedef struct column {
    uint64_t *keys;
    size_t *origins;
} column;

typedef struct key_range {
    uint64_t least, most;
} key_range;

typedef struct sorting {
    column whole, piles;
    size_t count;
    key_range *ranges; /* Of each part. */
    uint64_t least;
    int low_bits;          /* Below the top digit. */
    size_t (*next)[PILES]; /* For each part, the count and then the place of each top digit. */
    atomic_bool failed;
} sorting;

static int bit_width(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static void widen(key_range *range, key_range more)
{
    range->least = more.least < range->least ? more.least : range->least;
    range->most = more.most > range->most ? more.most : range->most;
}

static void bound_part(void *shared, size_t first, size_t end)
{
    const sorting *s = shared;
    key_range range = {UINT64_MAX, 0};
    for (size_t i = first; i < end; i++)
        widen(&range, (key_range){s->whole.keys[i], s->whole.keys[i]});
    s->ranges[first / PART_ITEMS] = range;
}

static void find_range(sorting *s, unsigned threads)
{
    parallel_ranges(s->count, PART_ITEMS, threads, bound_part, s);
    key_range range = s->ranges[0];
    for (size_t part = 1; part * PART_ITEMS < s->count; part++)
        widen(&range, s->ranges[part]);
    s->least = range.least;
    s->low_bits = bit_width((range.most - range.least) >> TOP_BITS);
}

static void count_part(void *shared, size_t first, size_t end)
{
    const sorting s = *(sorting *)shared;
    for (size_t i = first; i < end; i++)
        s.next[first / PART_ITEMS][(s.whole.keys[i] - s.least) >> s.low_bits]++;
}

static void deal_part(void *shared, size_t first, size_t end)
{
    const sorting s = *(sorting *)shared;
    for (size_t i = first; i < end; i++) {
        size_t place = s.next[first / PART_ITEMS][(s.whole.keys[i] - s.least) >> s.low_bits]++;
        s.piles.keys[place] = s.whole.keys[i];
        s.piles.origins[place] = i;
    }
}

/* Leaves the end of each pile in the last part's row. */
static void deal(sorting *s, unsigned threads)
{
    parallel_ranges(s->count, PART_ITEMS, threads, count_part, s);
    size_t place = 0;
    for (int pile = 0; pile < PILES; pile++) {
        for (size_t part = 0; part <= s->count / PART_ITEMS; part++) {
            size_t items = s->next[part][pile];
            s->next[part][pile] = place;
            place += items;
        }
    }
    parallel_ranges(s->count, PART_ITEMS, threads, deal_part, s);
}

static void sort_pile(void *shared, size_t pile)
{
    sorting *s = shared;
    const size_t *ends = s->next[s->count / PART_ITEMS];
    const size_t first = pile ? ends[pile - 1] : 0, end = ends[pile];
    if (first == end) return;
    /* An odd number of passes brings the keys back to their own array. */
    int widest = bit_width(end - first) + LEAST_DIGIT_BITS;
    if (widest > MOST_DIGIT_BITS) widest = MOST_DIGIT_BITS;
    const int passes = (s->low_bits + widest - 1) / widest | 1;
    const int bits = (s->low_bits + passes - 1) / passes;
    const uint64_t least = s->least, mask = (UINT64_C(1) << bits) - 1;
    size_t *next = malloc((mask + 1) * sizeof *next);
    if (!next) s->failed = true;
    for (int pass = 0; next && pass < passes; pass++) {
        const column from = pass % 2 ? s->whole : s->piles, to = pass % 2 ? s->piles : s->whole;
        const int shift = pass * bits < s->low_bits ? pass * bits : s->low_bits;
        memset(next, 0, (mask + 1) * sizeof *next);
        for (size_t i = first; i < end; i++)
            next[(from.keys[i] - least) >> shift & mask]++;
        for (size_t digit = 0, place = first; digit <= mask; digit++) {
            place += next[digit];
            next[digit] = place - next[digit];
        }
        for (size_t i = first; i < end; i++) {
            size_t place = next[(from.keys[i] - least) >> shift & mask]++;
            to.keys[place] = from.keys[i];
            to.origins[place] = from.origins[i];
        }
    }
    free(next);
}

size_t *order_by_key(uint64_t *keys, size_t count, unsigned threads)
{
    size_t bytes = (count + 1) * sizeof *keys;
    sorting s = {.whole = {keys, dense_realloc(nullptr, bytes)},
                 .piles = {dense_realloc(nullptr, bytes), dense_realloc(nullptr, bytes)},
                 .count = count,
                 .ranges = calloc(count / PART_ITEMS + 1, sizeof *s.ranges),
                 .next = calloc(count / PART_ITEMS + 1, sizeof *s.next)};
    s.failed = !(s.whole.origins && s.piles.keys && s.piles.origins && s.ranges && s.next);
    if (!s.failed) {
        find_range(&s, threads);
        deal(&s, threads);
        parallel_for(PILES, count > PART_ITEMS ? threads : 1, sort_pile, &s);
    }
    free(s.piles.keys);
    free(s.piles.origins);
    free(s.ranges);
    free(s.next);
    if (!s.failed) return s.whole.origins;
    free(s.whole.origins);
    return nullptr;
}

typedef struct gathering {
    char *to;
    const char *from;
    const size_t *order;
    size_t item_bytes;
} gathering;

static void gather_part(void *shared, size_t first, size_t end)
{
    const gathering g = *(gathering *)shared;
    for (size_t i = first; i < end; i++)
        memcpy(g.to + i * g.item_bytes, g.from + g.order[i] * g.item_bytes, g.item_bytes);
}

void order_gather_to(void *to, const void *items, size_t item_bytes, const size_t *order,
                     size_t count, unsigned threads)
{
    parallel_ranges(count, PART_ITEMS, threads, gather_part,
                    &(gathering){to, items, order, item_bytes});
}

void *order_gather(const void *items, size_t item_bytes, const size_t *order, size_t count,
                   unsigned threads)
{
    void *to = dense_realloc(nullptr, count * item_bytes + 1);
    if (to) order_gather_to(to, items, item_bytes, order, count, threads);
    return to;
}

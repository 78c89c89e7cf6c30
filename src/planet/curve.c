/* The sphere is unfolded into a square by way of an octahedron, and a Hilbert curve fills that.
 * The sort goes from coarse cells to fine ones and stops where few points are left, so evenly
 * spread points take two passes and only clusters take more. */
#include "planet/curve.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"

#include <math.h>

enum {
    AXIS_BITS = 16,
    STEP_BITS = 4, /* Of each axis, in one pass. */
    CELLS = 1 << 2 * STEP_BITS,
    FEW_POINTS = 96,
    SHARES = 16, /* Of the first pass, for threads. */
};

/* How the curve lies in a cell. */
enum { SWAPPED = 1, FLIPPED = 2, TURNS = 4 };

typedef struct entry {
    uint16_t u, v;
    uint32_t point;
} entry;

typedef struct sorter {
    const float *points;
    uint32_t count, *order;
    entry *entries, *spare;
    uint8_t rank[TURNS][CELLS];      /* Along the curve, by cell. */
    uint8_t next_turn[TURNS][CELLS]; /* By rank. */
    uint32_t next[SHARES][CELLS];    /* Counts, and then where each share's entries go. */
    uint32_t starts[CELLS + 1];
} sorter;

static void trace_cell(sorter *s, unsigned first_turn, unsigned cell)
{
    unsigned turn = first_turn, rank = 0;
    for (int bit = STEP_BITS - 1; bit >= 0; bit--) {
        unsigned flip = !!(turn & FLIPPED);
        unsigned u = (cell >> (STEP_BITS + bit) & 1) ^ flip, v = (cell >> bit & 1) ^ flip;
        unsigned right = turn & SWAPPED ? v : u, up = turn & SWAPPED ? u : v;
        rank = rank << 2 | ((3 * right) ^ up);
        if (!up) turn ^= SWAPPED | (right ? FLIPPED : 0);
    }
    s->rank[first_turn][cell] = (uint8_t)rank;
    s->next_turn[first_turn][rank] = (uint8_t)turn;
}

static unsigned rank_of(const sorter *s, entry e, unsigned turn, int shift)
{
    unsigned mask = (1 << STEP_BITS) - 1;
    return s->rank[turn][(e.u >> shift & mask) << STEP_BITS | (e.v >> shift & mask)];
}

static entry unfold(const float *p, uint32_t point)
{
    double x = fabsf(p[0]), y = fabsf(p[1]), z = fabsf(p[2]), half = 0.5 * UINT16_MAX;
    double scale = half / (x + y + z), south = 0.5 * (z - p[2]);
    return (entry){(uint16_t)(half + copysign(x + south, p[0]) * scale),
                   (uint16_t)(half + copysign(y + south, p[1]) * scale), point};
}

static uint32_t share_start(const sorter *s, size_t share)
{
    return (uint32_t)(s->count * share / SHARES);
}

static void count_share(void *shared, size_t share)
{
    sorter *s = shared;
    for (uint32_t i = share_start(s, share), end = share_start(s, share + 1); i < end; i++) {
        s->spare[i] = unfold(s->points + 3 * (size_t)i, i);
        s->next[share][rank_of(s, s->spare[i], 0, AXIS_BITS - STEP_BITS)]++;
    }
}

static void deal_share(void *shared, size_t share)
{
    sorter *s = shared;
    for (uint32_t i = share_start(s, share), end = share_start(s, share + 1); i < end; i++)
        s->entries[s->next[share][rank_of(s, s->spare[i], 0, AXIS_BITS - STEP_BITS)]++] =
            s->spare[i];
}

/* NOLINTNEXTLINE(misc-no-recursion): four deep at most. */
static void sort_cell(const sorter *s, entry *from, entry *to, uint32_t first, uint32_t end,
                      unsigned turn, int shift)
{
    if (end - first <= FEW_POINTS || shift < 0) {
        for (uint32_t i = first; i < end; i++)
            s->order[i] = from[i].point;
        return;
    }
    uint32_t next[CELLS + 1] = {first};
    for (uint32_t i = first; i < end; i++)
        next[rank_of(s, from[i], turn, shift) + 1]++;
    for (unsigned rank = 1; rank < CELLS; rank++)
        next[rank] += next[rank - 1];
    for (uint32_t i = first; i < end; i++)
        to[next[rank_of(s, from[i], turn, shift)]++] = from[i];
    for (unsigned rank = 0; rank < CELLS; first = next[rank++])
        sort_cell(s, to, from, first, next[rank], s->next_turn[turn][rank], shift - STEP_BITS);
}

static void sort_top_cell(void *shared, size_t rank)
{
    const sorter *s = shared;
    sort_cell(s, s->entries, s->spare, s->starts[rank], s->starts[rank + 1], s->next_turn[0][rank],
              AXIS_BITS - 2 * STEP_BITS);
}

static void place_shares(sorter *s)
{
    uint32_t place = 0;
    for (unsigned rank = 0; rank < CELLS; s->starts[++rank] = place) {
        for (unsigned share = 0; share < SHARES; share++) {
            uint32_t count = s->next[share][rank];
            s->next[share][rank] = place;
            place += count;
        }
    }
}

lf_status curve_order(const float *points, uint32_t count, unsigned threads, uint32_t *order,
                      lf_error *err)
{
    size_t bytes = 2 * sizeof(entry) * count;
    sorter s = {.points = points, .count = count, .entries = pages_new(bytes)};
    if (!s.entries) return FAIL(err, LF_ERR_MEMORY, "no memory to sort %u points", count);
    pages_expect_dense(s.entries, bytes);
    s.spare = s.entries + count;
    s.order = order;
    for (unsigned i = 0; i < TURNS * CELLS; i++)
        trace_cell(&s, i / CELLS, i % CELLS);
    parallel_for(SHARES, threads, count_share, &s);
    place_shares(&s);
    parallel_for(SHARES, threads, deal_share, &s);
    parallel_for(CELLS, threads, sort_top_cell, &s);
    pages_free(s.entries, bytes);
    return LF_OK;
}

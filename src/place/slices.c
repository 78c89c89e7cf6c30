#include "place/slices.h"

#include "base/system.h"

#include <math.h>

enum {
    SLICE_MS = 100,
    FIRST_TURNS = 256,
    MOST_GROWTH = 16,
    MOST_ITEMS = 1 << 30,
    /* A lane ends at most one item a turn. This many, at 2^38 each, fit a group's 64-bit sums. */
    MOST_LANE_TURNS = 1 << 24,
};

lf_status slicer_step(slicer *s, launch *l, uint64_t end)
{
    unsigned most = s->most_turns ? s->most_turns : MOST_LANE_TURNS / l->lanes_per_group;
    if (!s->turns) s->turns = FIRST_TURNS;
    if (s->turns > most) s->turns = most;
    uint64_t left = end - s->next_item;
    slice work = {s->next_item, left < MOST_ITEMS ? (unsigned)left : MOST_ITEMS, s->turns};

    slice_outcome outcome;
    double start = system_now_ms();
    lf_status status = launch_slice(l, work, &outcome);
    if (status) return status;
    double growth = fmin(SLICE_MS / (system_now_ms() - start), MOST_GROWTH);
    /* A slice that ran out of work or of room for records says nothing about a full one. */
    if (growth < 1 || (outcome.sums[SUM_BUSY] && !outcome.sums[SUM_PAUSED]))
        s->turns = (unsigned)fmax(1, growth * work.turns);

    s->next_item += outcome.items_taken;
    s->turns_run += work.turns;
    s->records = outcome.records;
    s->busy = outcome.sums[SUM_BUSY];
    for (int i = 0; i < SUM_SLOTS; i++)
        s->sums[i] += outcome.sums[i];
    return LF_OK;
}

bool slicer_done(const slicer *s, uint64_t end)
{
    return s->next_item == end && !s->busy;
}

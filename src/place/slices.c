#include "place/slices.h"

#include "base/system.h"

#include <math.h>

enum {
    FIRST_TURNS = 256,
    MOST_GROWTH = 16,
    MOST_ITEMS = 1 << 30,
    /* A lane ends at most one item a turn. This many, at 2^38 each, fit a group's 64-bit sums. */
    MOST_LANE_TURNS = 1 << 24,
};

static unsigned turns_for(const slicer *s, const launch *l, double ms)
{
    unsigned pinned = l->variant.recipe.placement.of[KNOB_TURNS].way;
    unsigned most = pinned ? pinned : MOST_LANE_TURNS / l->lanes_per_group;
    double turns = s->most_turns ? fmin(s->most_turns, s->turns_per_ms * ms) : FIRST_TURNS;
    return (unsigned)fmax(1, fmin(turns, most));
}

/* A slice that ran out of work or of room for records only seems fast. */
static bool ran_in_full(const slicer *s)
{
    return s->last.sums[SUM_BUSY] && !s->last.sums[SUM_PAUSED];
}

static void learn_pace(slicer *s, unsigned turns, double ms)
{
    bool full = ran_in_full(s);
    if (full || turns / ms < s->turns_per_ms || !s->most_turns) s->turns_per_ms = turns / ms;
    if (full || !s->most_turns) s->most_turns = turns * (full ? MOST_GROWTH : 1);
}

lf_status slicer_step(slicer *s, launch *l, uint64_t end, double ms)
{
    uint64_t left = end - s->next_item;
    slice work = {.first_item = s->next_item,
                  .items = left < MOST_ITEMS ? (unsigned)left : MOST_ITEMS,
                  .turns = turns_for(s, l, ms)};
    double enough = s->items_per_turn ? 1.02 * (double)left / s->items_per_turn + 1 : INFINITY;
    bool shortened = s->more_to_come && left && enough < work.turns;
    if (shortened) work.turns = (unsigned)enough;
    double start = system_now_ms();
    if (launch_slice(l, work, &s->last)) return l->status;
    if (!shortened) learn_pace(s, work.turns, system_now_ms() - start);
    if (ran_in_full(s) && s->last.items_taken < left)
        s->items_per_turn = (double)s->last.items_taken / work.turns;

    s->next_item += s->last.items_taken;
    s->turns_run += work.turns;
    s->busy = s->last.sums[SUM_BUSY];
    for (int i = 0; i < SUM_SLOTS; i++)
        s->sums[i] += s->last.sums[i];
    return LF_OK;
}

bool slicer_done(const slicer *s, uint64_t end)
{
    return s->next_item == end && !s->busy;
}

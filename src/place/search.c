#include "place/search.h"

#include "base/system.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_RUNNERS = 2 + 2 * MOST_OPTIONS,
    MOST_TRIED = 1024,
    SHARING_ITEMS = 4,
    LEAST_GROUP = 64,
    LARGE_GROUP = 512
};

typedef struct search {
    track *track;
    knob_set fixed;
    double deadline_ms;
    runner runners[MOST_RUNNERS]; /* The first holds the lead. */
    size_t count;
    placement tried[MOST_TRIED];
    unsigned tried_count, timed;
} search;

static void enter(search *s, const placement *p)
{
    for (unsigned i = 0; i < s->tried_count; i++)
        if (placement_same(&s->tried[i], p)) return;
    runner r = runner_of(s->track->launch, p);
    if (s->tried_count == MOST_TRIED || variant_fit(s->track->launch, &r.variant, nullptr)) return;
    s->tried[s->tried_count++] = *p;
    s->runners[s->count++] = r;
}

/* Gives whether the lead changed hands. */
static bool hold_race(search *s)
{
    runner *lead = s->runners, *end = lead + s->count;
    if (s->count == 1) return false;
    race_build(s->track->launch, lead, s->count, s->deadline_ms);
    race_run(s->track, lead, s->count, true);
    for (runner *r = lead + 1; r < end; r++)
        s->timed += !*r->out;
    s->count = 1;
    for (;;) {
        runner *fastest = nullptr;
        for (runner *r = lead + 1; r < end; r++)
            if (!*r->out && (!fastest || r->ms < fastest->ms)) fastest = r;
        if (!fastest || !(*lead->out || runner_beats(fastest, lead))) return false;
        if (!race_check(s->track, fastest)) continue;
        *lead = *fastest;
        return true;
    }
}

/* Where a table lives decides what sharing its reads among items is worth, so the two are tried
 * together. So are a tally in the groups' memory and larger groups, which have fewer to empty.
 * The best grid depends on the size of a batch, and needs no compiling. The knobs in `alike` get
 * the same choice as this one. */
static bool turn_knob(search *s, size_t knob, knob_set alike)
{
    const launch *l = s->track->launch;
    placement from = s->runners->variant.recipe.placement;
    bool with_items = knob < l->signature.count &&
                      l->signature.arguments[knob].kind == ARGUMENT_TABLE &&
                      l->arguments[knob].buffer.bytes <= l->device->limits.group_bytes &&
                      !(s->fixed & KNOB_BIT(KNOB_ITEMS)) && from.of[KNOB_ITEMS].way < SHARING_ITEMS;
    bool with_grid = (knob == KNOB_ITEMS || knob == KNOB_GROUP) &&
                     placement_knobs(l) & ~s->fixed & KNOB_BIT(KNOB_GRID);
    choice options[MOST_OPTIONS];
    size_t count = placement_options(l, &from, knob, options);
    for (size_t i = 0; i < count; i++) {
        if (choice_is_for_comparison(l, knob, options[i])) continue;
        placement p = placement_with(l, &from, knob, options[i], s->fixed);
        for (size_t other = 0; other < KNOBS; other++)
            if (alike & KNOB_BIT(other)) p.of[other] = options[i];
        enter(s, &p);
        bool near = knob < l->signature.count &&
                    l->signature.arguments[knob].kind == ARGUMENT_TALLY &&
                    options[i].way & (TALLY_SHARED | TALLY_WINDOW);
        if (near && !(s->fixed & KNOB_BIT(KNOB_GROUP))) {
            p.of[KNOB_GROUP].way = LARGE_GROUP;
            enter(s, &p);
        }
        if (with_grid) {
            p.of[KNOB_GRID].way = p.of[KNOB_GRID].way == GRID_FULL ? GRID_RESIDENT : GRID_FULL;
            enter(s, &p);
        }
        p.of[KNOB_ITEMS].way = SHARING_ITEMS;
        if (with_items && options[i].way > TABLE_GLOBAL) enter(s, &p);
    }
    return hold_race(s);
}

/* Several tallies often gain only if all of them change, as when they would all have fewer groups
 * to gather from. A float's choices are the ones tried, since it may not take all the others'. */
static void turn_tallies_together(search *s, const size_t *order, size_t count)
{
    const signature *sig = &s->track->launch->signature;
    size_t first = 0;
    knob_set tallies = 0;
    for (size_t i = count; i--;) {
        if (order[i] >= sig->count || sig->arguments[order[i]].kind != ARGUMENT_TALLY) continue;
        if (sig->arguments[order[i]].scalar == LF_FLOAT32 || !tallies) first = order[i];
        tallies |= KNOB_BIT(order[i]);
    }
    if (tallies & ~KNOB_BIT(first)) turn_knob(s, first, tallies);
}

/* The best group and the best number of items lie along a ridge, where neither alone can move. */
static bool step_diagonally(search *s, knob_set knobs)
{
    const placement from = s->runners->variant.recipe.placement;
    if (~knobs & (KNOB_BIT(KNOB_ITEMS) | KNOB_BIT(KNOB_GROUP))) return false;
    for (int way = 0; way < 4; way++) {
        placement p = from;
        unsigned *items = &p.of[KNOB_ITEMS].way, *group = &p.of[KNOB_GROUP].way;
        *items = way & 1 ? *items * 2 : *items / 2;
        *group = way & 2 ? *group * 2 : *group / 2;
        if (*items && *group >= LEAST_GROUP) enter(s, &p);
    }
    return hold_race(s);
}

static void run_search(search *s)
{
    const launch *l = s->track->launch;
    const knob_set knobs = placement_knobs(l) & ~s->fixed;
    size_t order[KNOBS], count = placement_order(l, knobs, order);
    turn_tallies_together(s, order, count);
    /* It ends when a whole round of the knobs, and the step that follows them, has changed nothing.
     */
    for (size_t i = 0, settled = 0; settled <= count && system_now_ms() < s->deadline_ms; i++) {
        size_t turn = i % (count + 1);
        bool moved = turn < count ? turn_knob(s, order[turn], 0) : step_diagonally(s, knobs);
        settled = moved ? 0 : settled + 1;
    }
}

/* The plain kernel with the pins is the first rival, so that the winner is never slower. It needs
 * no check, and so there is a winner even if items race to set one entry and no two runs agree. */
static void enter_first(search *s, const runner *start)
{
    const launch *l = s->track->launch;
    const placement *guess = &start->variant.recipe.placement;
    placement plain = s->track->plain.recipe.placement;
    for (size_t knob = 0; knob < KNOBS; knob++)
        if (s->fixed & KNOB_BIT(knob))
            plain = placement_with(l, &plain, knob, guess->of[knob], s->fixed);
    s->runners[s->count++] = *start;
    s->tried[s->tried_count++] = *guess;
    s->timed = 1;
    enter(s, &plain);
    s->runners[s->count - 1].checked = true;
}

lf_status search_placement(track *t, knob_set fixed, double deadline_ms, runner *best,
                           unsigned *tried)
{
    const launch *l = t->launch;
    search *s = calloc(1, sizeof *s);
    if (!s) return FAIL(l->err, LF_ERR_MEMORY, "no memory for tuning");
    s->track = t;
    s->fixed = fixed;
    s->deadline_ms = INFINITY;
    enter_first(s, best);
    race_build(l, s->runners, s->count, INFINITY);
    race_check(t, s->runners);
    hold_race(s);
    s->deadline_ms = deadline_ms;
    run_search(s);

    *best = *s->runners;
    *tried = s->timed;
    free(s);
    if (!best->laps) race_run(t, best, 1, true);
    return *best->out ? FAIL(l->err, LF_ERR_DEVICE, "%s", best->out) : LF_OK;
}

#include "place/tuner.h"

#include "base/system.h"

#include <math.h>

enum {
    GPU_TRIAL_MS = 10,
    CPU_TRIAL_MS = 25,
    WORTH_TRIALS = 40, /* That must fit in the rest of a run. */
    FEWEST_PAIRS = 3,
    MOST_PAIRS = 8,
    SETTLING_ITEMS = 4, /* For each lane, before its mix of young and old items is the usual one. */
    LEAST_BUILD_MS = 1000,
    WORTH_BUILDS = 100, /* Most rivals gain nothing, and the best a few percent. */
    KNOB_STRIDE = MOST_OPTIONS + 1,
    ROUND_STRIDE = KNOBS * KNOB_STRIDE,
    /* Rivals that need no compiling, again if one of them won, then the others, which may wait for
     * a longer run, and the first kind again if one of those won. */
    ROUNDS = 4,
    COMPILING_ROUND = 2,
    FINISHED = ROUNDS * ROUND_STRIDE,
};

constexpr double least_gain = 0.005;
constexpr double hopeless_gain = -0.1;

static double trial_ms(const tuner *t)
{
    return t->launch->device->info.gpu ? GPU_TRIAL_MS : CPU_TRIAL_MS;
}

static lf_status build(tuner *t, variant *v, lf_error *err)
{
    double start = system_now_ms();
    lf_status status = variant_build(t->launch, v, err);
    t->build_ms = fmax(t->build_ms, system_now_ms() - start);
    return status;
}

lf_status tuner_begin(tuner *t, launch *l, const placement *start, const lf_tuning *tuning,
                      const char *traits, uint64_t items)
{
    double began = system_now_ms();
    *t = (tuner){.launch = l, .mode = tuning->mode, .items = items};
    memo found = {.placement = *start};
    if (!l->status) l->status = placement_pin(l, tuning->pins, &found.placement, &t->fixed, l->err);
    if (l->status) return l->status;
    t->report.origin = t->fixed ? LF_BY_PINS : LF_BY_DEFAULT;
    if (t->mode != LF_TUNE_NEVER) t->key = memo_key(l, items, tuning, traits);
    if (t->mode < LF_TUNE_AGAIN && memo_get(l, t->key, &found)) t->report.origin = LF_BY_CACHE;
    t->progress = t->progress_before =
        t->mode == LF_TUNE_NEVER ? FINISHED : found.progress >> ROUNDS;
    t->rounds_won = found.progress % (1u << ROUNDS);
    t->report.tune_ms = system_now_ms() - began;

    t->best = variant_of(l, &found.placement);
    if ((l->status = build(t, &t->best, l->err))) return l->status;
    t->report.compile_ms = t->build_ms;
    t->widest = t->best;
    /* Room for rivals with more lanes, if the run may be long enough to compile them. */
    unsigned lanes = variant_lanes(l, &t->best);
    bool widens = !launch_threads(l) && t->progress < FINISHED &&
                  (t->mode != LF_TUNE_IF_WORTH || items / lanes > 1000);
    if (!l->lanes) l->lanes = widens ? lanes + lanes / 2 : lanes;
    return launch_adopt(l, &t->best);
}

static bool needs_compiling(const tuner *t, size_t knob, choice c)
{
    const kernel_argument *a = knob < KNOB_ITEMS ? &t->launch->signature.arguments[knob] : nullptr;
    bool same_window = c.slots == t->best.recipe.placement.of[knob].slots;
    return !launch_threads(t->launch) &&
           !(a && (a->kind == ARGUMENT_DIAL || (a->exact && same_window)));
}

/* Gives false if the run is too short for it, so that a longer one may try. */
static bool try_option(tuner *t, size_t knob, choice c, double left_ms)
{
    const launch *l = t->launch;
    const placement *best = &t->best.recipe.placement;
    placement p = placement_with(l, best, knob, c, t->fixed);
    t->rival = variant_of(l, &p);
    if (placement_same(&p, best) || choice_is_for_comparison(l, knob, c) ||
        variant_fit(l, &t->rival, nullptr))
        return true;
    bool compiles = needs_compiling(t, knob, c);
    if (compiles != (t->progress / ROUND_STRIDE == COMPILING_ROUND)) return true;
    if (compiles && t->mode == LF_TUNE_IF_WORTH &&
        left_ms < WORTH_BUILDS * fmax(t->build_ms, LEAST_BUILD_MS))
        return false;
    double start = system_now_ms();
    t->has_rival =
        !build(t, &t->rival, nullptr) && (!compiles || variant_lanes(l, &t->rival) <= l->lanes);
    t->report.tune_ms += system_now_ms() - start;
    t->rivals_turn = true;
    t->settling = compiles;
    t->pairs = 0;
    t->gains = t->squared_gains = 0;
    return true;
}

static void find_rival(tuner *t, double left_ms)
{
    const launch *l = t->launch;
    size_t order[KNOBS], knobs = placement_order(l, placement_knobs(l) & ~t->fixed, order);
    for (; t->progress < FINISHED; t->progress++) {
        unsigned round = t->progress / ROUND_STRIDE;
        if (round % 2 && !(t->rounds_won >> (round - 1) & 1)) continue;
        size_t place = t->progress % ROUND_STRIDE / KNOB_STRIDE, option = t->progress % KNOB_STRIDE;
        choice options[MOST_OPTIONS];
        if (place >= knobs ||
            option >= placement_options(l, &t->best.recipe.placement, order[place], options))
            continue;
        if (!try_option(t, order[place], options[option], left_ms) || t->has_rival) return;
    }
}

static void end_trial(tuner *t)
{
    t->has_rival = false;
    t->progress++;
}

static void judge_pair(tuner *t, double gain)
{
    t->pairs++;
    t->gains += gain;
    t->squared_gains += gain * gain;
    double mean = t->gains / t->pairs;
    double error = sqrt(fmax(0, t->squared_gains / t->pairs - mean * mean) / fmax(1, t->pairs - 1));
    /* Few pairs give a poor idea of the noise, so they must show more. */
    bool won = t->pairs >= FEWEST_PAIRS && mean - (2 + 6.0 / t->pairs) * error > least_gain;
    bool lost =
        mean < hopeless_gain || (t->pairs > 1 && mean < least_gain) || t->pairs == MOST_PAIRS;
    if (!won && !lost) return;
    end_trial(t);
    t->report.candidates++;
    t->report.origin = LF_BY_MEASUREMENT;
    if (!won) return;
    t->best = t->rival;
    t->rounds_won |= 1u << (t->progress - 1) / ROUND_STRIDE;
    /* A number's options are its neighbours, so it may have further to go. */
    t->progress = (t->progress - 1) / KNOB_STRIDE * KNOB_STRIDE;
}

static void note_trial(tuner *t, const slicer *s)
{
    double rate = (s->last.items_taken + 1.0) / s->last.ms;
    if (t->settling) {
        t->settling = false;
        return;
    }
    if (t->rivals_turn)
        t->rival_rate = rate;
    else
        judge_pair(t, log(t->rival_rate / rate));
    t->rivals_turn = !t->rivals_turn;
}

/* The lanes that it would run, of those that the launch has room for. */
static unsigned reach(const launch *l, const variant *v)
{
    unsigned lanes = variant_lanes(l, v), group = v->recipe.placement.of[KNOB_GROUP].way;
    return lanes <= l->lanes ? lanes : l->lanes / group * group;
}

/* Plain tallies are gathered first, because another variant may keep them in another form. */
static lf_status switch_to(tuner *t, const variant *v)
{
    launch *l = t->launch;
    if (placement_same(&v->recipe.placement, &l->variant.recipe.placement)) return l->status;
    return launch_gather(l, &t->report.run_ms) ? l->status : launch_adopt(l, v);
}

/* A rival that cannot get its memory or its texture only loses its trial. */
static bool admit_rival(tuner *t)
{
    launch *l = t->launch;
    if (!switch_to(t, &t->rival)) return true;
    if (!placement_same(&t->rival.recipe.placement, &l->variant.recipe.placement)) return false;
    end_trial(t);
    l->status = LF_OK;
    launch_adopt(l, &t->best);
    return false;
}

lf_status tuner_step(tuner *t, slicer *s, uint64_t end)
{
    launch *l = t->launch;
    if (l->status) return l->status;
    double left_ms = (double)(t->items - s->next_item) * s->last.ms / (s->last.items_taken + 1.0);
    bool draining = s->next_item == end;
    if (!t->has_rival && !draining && s->next_item > (uint64_t)SETTLING_ITEMS * l->lanes &&
        left_ms > (t->mode == LF_TUNE_IF_WORTH ? WORTH_TRIALS : 4) * trial_ms(t))
        find_rival(t, left_ms);

    const variant *v = draining ? &t->widest : &t->best;
    if (!draining && t->has_rival && t->rivals_turn && admit_rival(t)) v = &t->rival;
    bool trial = t->has_rival && !draining, covers = reach(l, v) >= reach(l, &t->widest);
    if (covers && !draining) t->widest = *v;
    switch_to(t, v);
    if (slicer_step(s, l, end, trial ? trial_ms(t) : SLICE_MS)) return l->status;
    s->busy |= !covers;
    t->report.run_ms += s->last.ms;
    if (trial && s->next_item < end) note_trial(t, s);
    return LF_OK;
}

void tuner_end(tuner *t, lf_placement_report *report)
{
    const launch *l = t->launch;
    *report = t->report;
    if (l->status) return;
    placement_describe(l, &t->best.recipe.placement, report->placement, sizeof report->placement);
    if (t->progress != t->progress_before || t->report.candidates)
        memo_put(l, t->key,
                 &(memo){t->best.recipe.placement, 0, t->progress << ROUNDS | t->rounds_won});
}

#include "place/race.h"

#include "base/parallel.h"
#include "base/system.h"
#include "place/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_LAPS = 5, FEWEST_STEADY_LAPS = 3 };

constexpr double least_gain = 0.015;
constexpr double steady_spread = 0.005;
constexpr double enough_ms = 10; /* Of laps for one runner in a hurry. */

runner runner_of(const launch *l, const placement *p)
{
    return (runner){.variant = variant_of(l, p)};
}

static void put_out(runner *r, const lf_error *err)
{
    snprintf(r->out, sizeof r->out, "%.*s", (int)sizeof r->out - 1, err->message);
    for (char *at = r->out; (at = strchr(at, '\n'));)
        *at = ' ';
}

typedef struct building {
    const launch *launch;
    runner *runners;
    double deadline_ms;
    bool twins; /* It is the turn of those that differ from another only in their grid. */
} building;

/* Twins share a program, which they should not both compile. */
static bool has_earlier_twin(const runner *runners, size_t i)
{
    placement own = runners[i].variant.recipe.placement;
    while (i--) {
        const placement *other = &runners[i].variant.recipe.placement;
        own.of[KNOB_GRID] = other->of[KNOB_GRID];
        if (placement_same(&own, other)) return true;
    }
    return false;
}

static void build_one(void *shared, size_t i)
{
    const building *b = shared;
    runner *r = &b->runners[i];
    lf_error err = {"there was no time to compile it"};
    if (r->built || *r->out || has_earlier_twin(b->runners, i) != b->twins) return;
    r->built = system_now_ms() < b->deadline_ms && !variant_build(b->launch, &r->variant, &err);
    if (!r->built) put_out(r, &err);
}

void race_build(const launch *l, runner *runners, size_t count, double deadline_ms)
{
    for (int twins = 0; twins < 2; twins++)
        parallel_for(count, 0, build_one, &(building){l, runners, deadline_ms, twins});
}

static void pilot(track *t, runner *r)
{
    lf_error err;
    if (!*r->out && !r->size && track_pilot(t, &r->variant, r->keep, &r->size, &err))
        put_out(r, &err);
}

bool race_check(track *t, runner *r)
{
    lf_error err;
    pilot(t, r);
    if (!*r->out && !r->checked && track_check(t, &r->variant, r->size, &err)) put_out(r, &err);
    r->checked = true;
    return !*r->out;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void runner_sum_up(runner *r)
{
    double *ms = r->lap_ms;
    unsigned last = r->laps - 1;
    qsort(ms, r->laps, sizeof *ms, compare_times);
    r->ms = (ms[last / 2] + ms[r->laps / 2]) / 2;
    r->spread_ms = (ms[last - last / 4] - ms[last / 4]) / 2;
}

bool runner_is_steady(const runner *r)
{
    return r->laps >= FEWEST_STEADY_LAPS && r->spread_ms < steady_spread * r->ms;
}

static void run_lap(track *t, runner *r)
{
    lap done;
    lf_error err;
    if (track_lap(t, &r->variant, r->size, r->keep, &done, &err)) {
        put_out(r, &err);
    } else {
        r->gather_ms = r->laps ? fmin(r->gather_ms, done.gather_ms) : done.gather_ms;
        r->lap_ms[r->laps++] = done.ms;
        runner_sum_up(r);
    }
}

static bool has_run_enough(const track *t, const runner *r, double best_ms, bool hurry)
{
    double spent_ms = r->laps * r->ms * r->size / t->run_items;
    if (runner_is_steady(r) && spent_ms > enough_ms) return true;
    if (!hurry) return r->laps >= FEWEST_LAPS && spent_ms > 30 * enough_ms;
    double behind = r->laps >= 3 ? 1.2 : 2;
    return (r->laps && r->lap_ms[0] > behind * best_ms) ||
           (r->laps >= FEWEST_LAPS && spent_ms > enough_ms);
}

void race_run(track *t, runner *runners, size_t count, bool hurry)
{
    double best_ms = INFINITY;
    for (runner *r = runners; r < runners + count; r++) {
        r->laps = 0;
        pilot(t, r);
    }
    for (unsigned round = 0; round < MOST_LAPS; round++) {
        for (runner *r = runners; r < runners + count; r++)
            if (!*r->out && !has_run_enough(t, r, best_ms, hurry)) run_lap(t, r);
        best_ms = INFINITY;
        for (const runner *r = runners; r < runners + count; r++)
            if (!*r->out && r->laps) best_ms = fmin(best_ms, r->ms);
    }
}

bool runner_beats(const runner *a, const runner *b)
{
    return b->ms - a->ms > fmax(least_gain * b->ms, hypot(a->spread_ms, b->spread_ms));
}

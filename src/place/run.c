#include "place/run.h"

#include "base/parallel.h"
#include "base/system.h"
#include "place/memo.h"
#include "place/search.h"
#include "place/slices.h"

#include <math.h>
#include <string.h>

enum {
    FIRST_CPU_ITEMS = 1 << 10, /* For each unit. */
    FIRST_GPU_ITEMS = 1 << 12,
    MOST_GROWTH = 64,
    MOST_ITEMS = 1 << 30,
    SAMPLE_MS = 8,
    SEARCH_MS = 2400, /* Or this share of the run, if that is longer: */
    SEARCH_SHARE = 10,
    /* A run repays tuning if it is this long, where candidates need compiling and where not. */
    WORTH_COMPILING_MS = 20000,
    WORTH_TIMING_MS = 2000,
};

typedef struct plain_run {
    launch *launch;
    const run_options *options;
    lf_placement_report *report;
    uint64_t next, items;
    knob_set fixed;
    cache_key key;
    memo choice;
    bool may_tune;
} plain_run;

/* The splitter sees no further than tokens, so a compiler may refuse its work. */
static bool may_run_whole(const plain_run *r)
{
    const launch *l = r->launch;
    return l->status == LF_ERR_INPUT && l->source->foreign && l->split.scanned &&
           r->choice.placement.of[KNOB_ITEMS].way > 1 && !(r->fixed & KNOB_BIT(KNOB_ITEMS));
}

static lf_status adopt_choice(plain_run *r)
{
    double start = system_now_ms();
    if (r->launch->status) return r->launch->status;
    if (launch_build(r->launch, &r->choice.placement) && may_run_whole(r)) {
        r->launch->status = LF_OK;
        r->choice.placement.of[KNOB_ITEMS].way = 1;
        launch_build(r->launch, &r->choice.placement);
    }
    r->report->compile_ms += system_now_ms() - start;
    placement_describe(r->launch, &r->choice.placement, r->report->placement,
                       sizeof r->report->placement);
    return r->launch->status;
}

static lf_status tune(plain_run *r)
{
    launch *l = r->launch;
    double start = system_now_ms();
    runner best = runner_of(l, &r->choice.placement);
    track t;
    lf_status status = track_open(&t, l, r->next, r->items, SAMPLE_MS);
    lap plain = {};
    if (!status) status = track_lap(&t, &t.plain, t.sample.items, 0, &plain, l->err);
    double deadline = start + fmax(SEARCH_MS, plain.ms / SEARCH_SHARE);
    if (!status) status = search_placement(&t, r->fixed, deadline, &best, &r->report->candidates);
    track_close(&t);
    r->may_tune = false;
    if (!status) {
        r->choice =
            (memo){best.variant.recipe.placement, (double)(r->items - r->next) / best.ms, 0};
        r->report->origin = LF_BY_MEASUREMENT;
        memo_put(l, r->key, &r->choice);
    }
    r->report->tune_ms += system_now_ms() - start;
    /* With no room for scratch arrays, the run may still have room. */
    return l->status = status == LF_ERR_MEMORY ? LF_OK : status;
}

static lf_status choose(plain_run *r)
{
    launch *l = r->launch;
    const lf_tuning *tuning = &r->options->tuning;
    double start = system_now_ms();
    r->choice.placement = r->options->start ? *r->options->start : placement_default(l, r->items);
    if ((l->status = placement_pin(l, tuning->pins, &r->choice.placement, &r->fixed, l->err)))
        return l->status;
    r->report->origin = r->fixed ? LF_BY_PINS : LF_BY_DEFAULT;
    r->may_tune = tuning->mode != LF_TUNE_NEVER && placement_knobs(l) & ~r->fixed && r->items;
    if (r->may_tune) r->key = memo_key(l, r->items, tuning, r->options->traits);
    if (r->may_tune && tuning->mode != LF_TUNE_AGAIN && memo_get(l, r->key, &r->choice)) {
        r->report->origin = LF_BY_CACHE;
        r->may_tune = false;
    }
    r->report->tune_ms = system_now_ms() - start;
    if (r->may_tune && tuning->mode != LF_TUNE_IF_WORTH) tune(r);
    return adopt_choice(r);
}

static bool is_worth_tuning(const plain_run *r, double items_per_ms)
{
    bool compiles = !launch_threads(r->launch) || r->launch->source->foreign;
    return r->may_tune && (double)(r->items - r->next) / items_per_ms >
                              (compiles ? WORTH_COMPILING_MS : WORTH_TIMING_MS);
}

static lf_status tell_progress(launch *l, const run_options *o, uint64_t done, uint64_t all)
{
    if (!l->status && o->progress && !o->progress(o->progress_user, done, all))
        l->status = FAIL(l->err, LF_ERR_CANCELLED, "the run was cancelled");
    return l->status;
}

/* Whole batches, unless it is the last. */
static slice next_slice(const plain_run *r, double wanted)
{
    const launch *l = r->launch;
    uint64_t batch = (uint64_t)l->lanes_per_group * r->choice.placement.of[KNOB_ITEMS].way;
    uint64_t items = ((uint64_t)fmin(wanted, MOST_ITEMS) / batch + 1) * batch,
             left = r->items - r->next;
    /* A short one at the end would cost as much to start, and leave the device part idle. */
    return (slice){.first_item = r->next,
                   .items = (unsigned)(items + items / 2 < left ? items : left)};
}

static lf_status run_plain(plain_run *r)
{
    launch *l = r->launch;
    const run_options *o = r->options;
    const lf_device_info *info = &l->device->info;
    if (choose(r)) return l->status;
    double wanted = fmax(info->units * (info->gpu ? FIRST_GPU_ITEMS : FIRST_CPU_ITEMS),
                         fmax((double)o->safe_items, r->choice.items_per_ms * SLICE_MS / 10));
    while (r->next < r->items) {
        slice work = next_slice(r, wanted);
        slice_outcome done;
        if (launch_slice(l, work, &done)) return l->status;
        r->next += work.items;
        r->report->run_ms += done.ms;
        for (int i = 0; o->sums && i < SUM_SLOTS; i++)
            o->sums[i] += done.sums[i];
        wanted = work.items * fmin(MOST_GROWTH, SLICE_MS / done.ms);
        /* A short slice is mostly start-up, and foretells nothing. */
        if (done.ms > SLICE_MS / 4.0 && is_worth_tuning(r, work.items / done.ms) &&
            !launch_gather(l, &r->report->run_ms) && !tune(r))
            adopt_choice(r);
        if (tell_progress(l, o, r->next, r->items)) return l->status;
    }
    return launch_gather(l, &r->report->run_ms);
}

lf_status launch_choose(launch *l, uint64_t items, const run_options *options,
                        lf_placement_report *report)
{
    *report = (lf_placement_report){};
    return l->status ? l->status
                     : choose(&(plain_run){
                           .launch = l, .options = options, .report = report, .items = items});
}

static void bring_home(launch *l, const launch_argument *a)
{
    parallel_touch(a->host, a->buffer.bytes);
    if (lf_memory_read(l->device, a->buffer.handle, a->host, a->buffer.bytes, l->err))
        l->status = LF_ERR_CHECK; /* No other device may start from half-changed arrays. */
}

lf_status launch_run(launch *l, uint64_t items, const run_options *options,
                     lf_placement_report *report)
{
    static const run_options defaults;
    lf_placement_report unwanted;
    if (!options) options = &defaults;
    if (!report) report = &unwanted;
    *report = (lf_placement_report){};
    if (options->sums) memset(options->sums, 0, SUM_SLOTS * sizeof *options->sums);
    if (l->status) return l->status;
    run_plain(&(plain_run){.launch = l, .options = options, .report = report, .items = items});
    for (size_t i = 0; !l->status && i < l->signature.count; i++)
        if (l->arguments[i].host) bring_home(l, &l->arguments[i]);
    return l->status;
}

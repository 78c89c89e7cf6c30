/* Launches an exposure's photons in batches, so that their records take a bounded amount of memory.
 * A batch's size follows from the results before it, so the seed still fixes the bytes. */
#include "fnirs/exposure.h"

#include "base/error.h"
#include "fnirs/map.h"
#include "fnirs/tally.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_TO_TARGET = 1 << 16, MOST_GROWTH_TO_TARGET = 8 };

constexpr double batch_bytes = 32e6;

typedef struct listener {
    size_t detector; /* Its number in the scene, from 1. */
    channel_tally tally;
    channel_map map;
} listener;

typedef struct launch_progress {
    const exposure *exposure;
    bool counts; /* A retrace adds no photons. */
} launch_progress;

static bool report_progress(void *user, uint64_t done, uint64_t)
{
    const launch_progress *launch = user;
    const probe_run *run = launch->exposure->run;
    const lf_fnirs_params *params = run->params;
    double each = fmin((double)params->photons, 1e18 / run->all);
    double share = (double)(launch->exposure->launched + (launch->counts ? done : 0)) /
                   (double)params->photons;
    return params->progress(params->progress_user, (uint64_t)((run->done + share) * each),
                            (uint64_t)(run->all * each));
}

lf_status exposure_launch(const exposure *e, lf_run_params *params, lf_result **out, lf_error *err)
{
    const probe_run *run = e->run;
    lf_placement_report *report = &run->result->placement;
    launch_progress launch = {e, !params->tickets};
    params->tuning = run->params->tuning;
    if (params->tuning.mode == LF_TUNE_AGAIN && run->done) params->tuning.mode = LF_TUNE_ALWAYS;
    if (params->tickets) params->tuning = (lf_tuning){.mode = LF_TUNE_NEVER};
    params->progress = run->params->progress ? report_progress : nullptr;
    params->progress_user = &launch;
    lf_status status = lf_run(run->device, e->scene, params, out, err);
    params->progress_user = nullptr;
    if (status) return status;
    double run_ms = report->run_ms + (*out)->transport_ms;
    if (launch.counts) *report = (*out)->placement;
    report->run_ms = run_ms;
    return LF_OK;
}

/* A photon's path does not depend on absorption, so more of it only lowers the weight. */
static lf_status gather(const exposure *e, size_t index, listener *l, const lf_result *batch,
                        lf_error *err)
{
    const lf_head_info *info = &e->run->head->info;
    const lf_medium *media = run_media(e->run, exposure_channel(e, index)->wavelength);
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < batch->record_count; i++) {
        const lf_arrival *arrival = &batch->arrivals[i];
        if ((size_t)arrival->detector != l->detector) continue;
        double paths_mm[LF_MAX_TISSUES], depth = 0;
        for (size_t t = 0; t < info->tissue_count; t++) {
            paths_mm[t] = batch->records[i * batch->record_width + t] * info->edges_mm[0];
            depth += paths_mm[t] * ((double)media[t].mua - e->media[1 + t].mua);
        }
        double factor = exp(-depth);
        channel_tally_add(&l->tally, arrival->weight * factor, arrival->time_s, paths_mm);
        if (e->run->params->take_map)
            status = channel_map_add(&l->map, e, arrival->ticket, (float)factor, err);
    }
    return status;
}

/* A generous guess at the share of photons that are detected. It is never so low that a clear beam
 * onto a detector could exhaust the memory, and lets most runs be a single launch. */
static double guess_detected_share(const exposure *e)
{
    double share = 0;
    for (size_t i = 0; i < e->channel_count; i++)
        share += pow(
            e->run->params->radius_mm / e->run->result->channels[e->channels[i]].distance_mm, 2);
    return fmin(fmax(share, 1.0 / 16), 1);
}

/* 0 ends the exposure. */
static uint64_t next_batch(const exposure *e, const listener *listeners, uint64_t detected)
{
    const lf_fnirs_params *params = e->run->params;
    const size_t record_bytes =
        sizeof(lf_arrival) + e->run->head->info.tissue_count * sizeof(float);
    double done = (double)e->launched, left = (double)(params->photons - e->launched);
    double share = e->launched ? (double)(detected + 10) / done : guess_detected_share(e);
    double size = batch_bytes / (double)record_bytes / share;
    if (params->target_error > 0) {
        double shortfall = 0;
        for (size_t i = 0; i < e->channel_count; i++)
            shortfall = fmax(shortfall, channel_tally_shortfall(&listeners[i].tally, e->launched));
        if (shortfall <= 1) return 0;
        double growth = fmin(1.1 * shortfall - 1, MOST_GROWTH_TO_TARGET);
        size = fmin(size, e->launched ? done * growth : FIRST_TO_TARGET);
    }
    return (uint64_t)fmin(ceil(size), left);
}

static lf_status launch_batches(exposure *e, listener *listeners, lf_error *err)
{
    lf_run_params params = LF_RUN_DEFAULTS;
    params.save_field = false;
    params.save_arrivals = true;
    params.columns = LF_COLUMN_PATHS;
    /* Odd factors with no pattern keep the streams of seeds, sources and batches apart. */
    params.seed = e->run->params->seed + 0xd1342543de82ef95u * exposure_channel(e, 0)->source;
    lf_status status = LF_OK;
    uint64_t detected = 0;
    while (!status && (params.photons = next_batch(e, listeners, detected))) {
        lf_result *batch;
        status = exposure_launch(e, &params, &batch, err);
        if (status) break;
        e->launched += batch->photons;
        detected += batch->detected;
        params.seed += 0xaf251af3b0f025b5u;
        for (size_t i = 0; !status && i < e->channel_count; i++)
            status = gather(e, i, &listeners[i], batch, err);
        lf_result_free(batch);
    }
    return status;
}

lf_status exposure_simulate(exposure *e, lf_error *err)
{
    const probe_run *run = e->run;
    listener *listeners = calloc(e->channel_count, sizeof *listeners);
    bool fits = listeners;
    for (size_t i = 0; fits && i < e->channel_count; i++) {
        listener *l = &listeners[i];
        while (e->detectors[l->detector++] != exposure_channel(e, i)->detector) {
        }
        fits = channel_tally_begin(&l->tally, run->params, run->head->info.tissue_count);
    }
    lf_status status = fits ? launch_batches(e, listeners, err)
                            : FAIL(err, LF_ERR_MEMORY, "no memory for a source's channels");
    for (size_t i = 0; listeners && i < e->channel_count; i++) {
        listener *l = &listeners[i];
        if (!status && run->params->take_map)
            status = channel_map_deliver(&l->map, e, e->channels[i], err);
        if (!status)
            channel_tally_report(&l->tally, e->launched, &run->result->channels[e->channels[i]]);
        channel_tally_free(&l->tally);
        channel_map_free(&l->map);
    }
    free(listeners);
    return status;
}

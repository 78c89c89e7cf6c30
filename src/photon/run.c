/* Runs a scene: follows its light in batches until there is enough, and then retraces it if asked.
 */
#include "photon/run.h"

#include "base/error.h"
#include "base/pool.h"
#include "base/system.h"
#include "photon/field.h"
#include "photon/measure.h"
#include "photon/retrace.h"
#include "photon/team.h"
#include "why/rig.h"

#include <stdlib.h>

const lf_run_params *run_params_or_defaults(const lf_run_params *params)
{
    static const lf_run_params defaults = LF_RUN_DEFAULTS;
    return params ? params : &defaults;
}

lf_status run_begin_pass(pass *p, const lf_device *device, const lf_scene *scene,
                         const lf_run_params *params, lf_error *err)
{
    lf_status status = pass_check(scene, params, err);
    if (status) return status;
    lf_run_params first = *params;
    if (has_second_pass(params)) {
        status = retrace_check(device, scene, params, err);
        first.save_field = false;
        first.detect = first.save_arrivals = true;
    }
    if (!status) status = pass_begin(p, device, scene, &first, err);
    if (status) return status;
    detections_plan(p);
    return precision_check(p, detections_count_readings(p), err);
}

static lf_status check_scale(const lf_scale *scale, lf_error *err)
{
    if (scale->more_device_count && !scale->more_devices)
        return FAIL(err, LF_ERR_INPUT, "more_devices: it is NULL, but has a count");
    if (scale->team && (scale->team->rank || !scale->team->size))
        return FAIL(err, LF_ERR_INPUT, "team.rank: only rank 0 runs; the others call lf_follow");
    if (!(scale->checkpoint_s >= 0))
        return FAIL(err, LF_ERR_INPUT, "checkpoint_s: %g is not 0 or more", scale->checkpoint_s);
    if (scale->resume && !scale->checkpoint)
        return FAIL(err, LF_ERR_INPUT, "resume: it needs the path of a checkpoint");
    return LF_OK;
}

lf_status run_prepare(light_run *run, lf_device *device, const lf_scene *scene,
                      const lf_run_params *params, const lf_scale *scale, lf_error *err)
{
    static const lf_scale alone = LF_SCALE_DEFAULTS;
    if (!scale) scale = &alone;
    *run = (light_run){device, run_params_or_defaults(params), .scale = scale};
    if (scale->size != sizeof *scale)
        return FAIL(err, LF_ERR_INPUT, "size: start lf_scale from LF_SCALE_DEFAULTS");
    if (scale->team && !scale->team->rank) run->team = scale->team;
    if (scale->report) *scale->report = (lf_scale_report){};
    lf_status status = check_scale(scale, err);
    if (!status) status = run_begin_pass(&run->pass, device, scene, run->params, err);
    run->range.end = run->pass.photons;
    return status;
}

const identity *run_identity(light_run *run)
{
    if (!run->identified) run->identity = identity_of(run->device, &run->pass, run->params);
    run->identified = true;
    return &run->identity;
}

lf_status run_start(light_run *run, lf_error *err)
{
    if (run->team) run_identity(run);
    lf_status status =
        crew_begin(&run->crew, run->device, run->scale, &run->pass, &run->identity, err);
    crew_aim(&run->crew, run->range);
    return status ? status : checkpoints_begin(run, err);
}

static void dismiss_team(light_run *run)
{
    team_dismiss(run->team);
    run->team = nullptr;
}

void run_end(light_run *run)
{
    dismiss_team(run);
    crew_end(&run->crew);
    precision_free(&run->batches);
    pass_free(&run->pass);
}

lf_status run_advance(light_run *run, uint64_t end, lf_error *err)
{
    const checkpoints *c = &run->checkpoints;
    const dealer *d = &run->crew.dealer;
    lf_status status = LF_OK;
    while (!status && d->next < end) {
        double start = system_now_ms();
        shift s = {end, c->due_ms, c->worth_saving_ms, run->range.end - run->range.first};
        status = crew_work(&run->crew, s, err);
        double now = system_now_ms();
        run->ms += now - start;
        if (run->scale->report) run->scale->report->shared = d->ended_by_others;
        bool due =
            d->cancelled ? now >= c->worth_saving_ms : now >= c->due_ms && d->next < run->range.end;
        if (!status && due) status = checkpoints_save(run, err);
        if (!status && d->cancelled) status = CANCELLED(err);
    }
    return status;
}

static lf_status judge_batch(light_run *run, lf_result *result, lf_error *err)
{
    const pass *p = &run->pass;
    const worker *leader = run->crew.leader;
    bool with_field = precision_needs_field(&p->params);
    bool watched = with_field || p->params.target.error;
    lf_status status = crew_gather(&run->crew, with_field || (watched && p->share_count), err);
    if (status || !watched) return status;
    status = measure(&leader->sim, &leader->found, with_field, result, err);
    return status ? status : precision_add(&run->batches, p, result, err);
}

/* A run that resumes at the end of a batch judges that batch again. */
static lf_status run_batches(light_run *run, lf_result *result, lf_error *err)
{
    const pass *p = &run->pass;
    const lf_run_params *params = &p->params;
    for (bool enough = false; !enough;) {
        result->photons = precision_next_stop(p, result->photons);
        if (result->photons < run->crew.dealer.next) continue;
        lf_status status = run_advance(run, result->photons, err);
        if (!status) status = judge_batch(run, result, err);
        if (status) return status;
        enough = result->photons == p->photons || result->target_met ||
                 (params->stop_when_full && params->max_records &&
                  run->crew.leader->found.detected >= params->max_records);
    }
    return LF_OK;
}

static lf_status follow_light(light_run *run, lf_result *result, lf_error *err)
{
    worker *leader = run->crew.leader;
    double start = system_now_ms();
    lf_status status = run_batches(run, result, err);
    if (!status) status = crew_gather(&run->crew, true, err);
    if (status) return status;
    dismiss_team(run);
    crew_report(&run->crew, result);
    status = measure_check_entry(&leader->sim, err);
    if (!status) status = checkpoints_finish(run, err);
    if (!status && !result->field)
        status = measure(&leader->sim, &leader->found, run->pass.params.save_field, result, err);
    if (!status) status = detections_finish(&leader->found, result, err);
    if (!status) precision_finish(&run->batches, &run->pass, result);
    result->transport_ms = run->earlier_ms + run->ms;
    result->resolve_ms = system_now_ms() - start - run->ms;
    return status;
}

lf_status run_complete(light_run *run, lf_result **out, lf_error *err)
{
    lf_result *result = calloc(1, sizeof *result);
    if (!result) return FAIL(err, LF_ERR_MEMORY, "no memory for a result");
    lf_status status = follow_light(run, result, err);
    if (!status && has_second_pass(run->params))
        status = retrace(run->device, run->pass.scene, run->params, run->crew.leader->found.numbers,
                         result, err);
    if (status)
        lf_result_free(result);
    else
        *out = result;
    return status;
}

lf_status lf_run_scaled(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        const lf_scale *scale, lf_result **out, lf_error *err)
{
    *out = nullptr;
    KEEP_THREADS;
    light_run run;
    lf_status status = run_prepare(&run, device, scene, params, scale, err);
    if (!status) status = run_start(&run, err);
    if (!status) status = run_complete(&run, out, err);
    run_end(&run);
    return status;
}

lf_status lf_run(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                 lf_result **out, lf_error *err)
{
    return lf_run_scaled(device, scene, params, nullptr, out, err);
}

lf_status lf_photon_why(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        lf_why **out, lf_error *err)
{
    *out = nullptr;
    lf_run_params from_rule = *run_params_or_defaults(params);
    from_rule.tuning.mode = LF_TUNE_AGAIN;
    light_run run;
    lf_status status = run_prepare(&run, device, scene, &from_rule, nullptr, err);
    if (!status) status = run_start(&run, err);
    if (!status) {
        simulation *sim = &run.crew.leader->sim;
        sim->launch.err = err;
        status = why_stepped(&sim->launch, run.pass.photons, sim->tuner.fixed, out);
    }
    run_end(&run);
    return status;
}

void lf_result_free(lf_result *result)
{
    if (!result) return;
    field_free(result->field, result->field_count);
    field_free(result->errors, result->field_count);
    free(result->shares);
    free(result->retraced_weights);
    free(result->surface);
    free(result->faces);
    free(result->readings);
    free(result->records);
    free(result->arrivals);
    free(result);
}

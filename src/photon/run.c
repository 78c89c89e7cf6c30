/* Runs a scene: follows its light in batches until there is enough, and then retraces it if asked.
 */
#include "base/error.h"
#include "base/system.h"
#include "photon/field.h"
#include "photon/measure.h"
#include "photon/precision.h"
#include "photon/retrace.h"
#include "why/rig.h"

#include <stdlib.h>

typedef struct light_run {
    pass pass;
    detections found;
    simulation sim;
    batches batches;
} light_run;

/* Call clean_up even after a failure. */
static lf_status begin(light_run *run, lf_device *device, const lf_scene *scene,
                       const lf_run_params *params, lf_error *err)
{
    lf_status status = pass_check(scene, params, err);
    if (status) return status;
    lf_run_params first = *params;
    if (is_retraced(params->quantity) && params->save_field) {
        status = retrace_check(device, scene, params, err);
        first.save_field = false;
        first.detect = first.save_arrivals = true;
    }
    run->sim = (simulation){&run->pass, detections_add, .sink_user = &run->found};
    if (!status) status = pass_begin(&run->pass, scene, &first, err);
    if (!status) status = field_check_memory(device, &run->pass, err);
    if (!status) status = detections_begin(&run->found, &run->pass, err);
    if (!status) status = precision_check(&run->pass, run->found.reading_count, err);
    return status ? status : simulation_begin(&run->sim, device, err);
}

static void clean_up(light_run *run)
{
    simulation_end(&run->sim);
    detections_free(&run->found);
    precision_free(&run->batches);
    pass_free(&run->pass);
}

static lf_status run_batches(light_run *run, lf_result *result, lf_error *err)
{
    const pass *p = &run->pass;
    const lf_run_params *params = &p->params;
    bool with_field = precision_needs_field(params), watched = with_field || params->target.error;
    for (bool enough = false; !enough;) {
        result->photons = precision_next_stop(p, result->photons);
        lf_status status = simulation_run(&run->sim, result->photons, err);
        if (!status && watched) status = measure(&run->sim, &run->found, with_field, result, err);
        if (!status && watched) status = precision_add(&run->batches, p, result, err);
        if (status) return status;
        enough = result->photons == p->photons || result->target_met ||
                 (params->stop_when_full && params->max_records &&
                  run->found.detected >= params->max_records);
    }
    return LF_OK;
}

static lf_status follow_light(light_run *run, lf_result *result, lf_error *err)
{
    simulation *sim = &run->sim;
    const launch *l = &sim->launch;
    result->threads = l->groups * (l->device->kind == DEVICE_CPU ? 1 : l->lanes_per_group);
    double start = system_now_ms();
    lf_status status = run_batches(run, result, err);
    if (status) return status;
    tuner_end(&sim->tuner, &result->placement);
    status = measure_check_entry(sim, err);
    if (!status && !result->field)
        status = measure(sim, &run->found, run->pass.params.save_field, result, err);
    if (!status) status = detections_finish(&run->found, result, err);
    if (!status) precision_finish(&run->batches, &run->pass, result);
    result->transport_ms = sim->ms;
    result->resolve_ms = system_now_ms() - start - sim->ms;
    return status;
}

lf_status lf_run(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                 lf_result **out, lf_error *err)
{
    static const lf_run_params defaults = LF_RUN_DEFAULTS;
    if (!params) params = &defaults;
    *out = NULL;
    lf_result *result = calloc(1, sizeof *result);
    if (!result) return FAIL(err, LF_ERR_MEMORY, "no memory for a result");
    light_run run = {0};
    lf_status status = begin(&run, device, scene, params, err);
    if (!status) status = follow_light(&run, result, err);
    if (!status && is_retraced(params->quantity) && params->save_field)
        status = retrace(device, scene, params, run.found.numbers, result, err);
    clean_up(&run);
    if (status)
        lf_result_free(result);
    else
        *out = result;
    return status;
}

lf_status lf_photon_why(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        lf_why **out, lf_error *err)
{
    *out = NULL;
    lf_run_params from_rule = params ? *params : (lf_run_params)LF_RUN_DEFAULTS;
    from_rule.tuning.mode = LF_TUNE_AGAIN;
    light_run run = {0};
    lf_status status = begin(&run, device, scene, &from_rule, err);
    if (!status) status = why_stepped(&run.sim.launch, run.pass.photons, run.sim.tuner.fixed, out);
    clean_up(&run);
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

/* Runs a scene: sets the kernel up, steps it to the end, and checks and gathers the results. */
#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/field.h"
#include "photon/plan.h"
#include "photon/transport.h"
#include "place/tuner.h"
#include "why/rig.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TRAPPED_STEPS = 1 << 25, /* With no photon ending. */
    FIRST_STAGE = 1 << 14,
};

typedef struct simulation {
    const lf_scene *scene;
    const lf_run_params *params;
    world world;
    launch launch;
    tuner tuner;
    slicer slicer;
    detections found;
    uint32_t *records;      /* The host's copy of a slice's, */
    size_t records_waiting; /* and how many of them are yet to be gathered. */
    uint64_t turns_at_last_end;
} simulation;

static lf_status check_params(const lf_scene *scene, const lf_run_params *p, lf_error *err)
{
    if (p->size != sizeof *p)
        return FAIL(err, LF_ERR_INPUT, "size: start lf_run_params from LF_RUN_DEFAULTS");
    if (!p->photons || p->photons > LF_MAX_PHOTONS)
        return FAIL(err, LF_ERR_INPUT, "photons: %" PRIu64 " is not from 1 to %g", p->photons,
                    (double)LF_MAX_PHOTONS);
    if ((unsigned)p->quantity > LF_ENERGY)
        return FAIL(err, LF_ERR_INPUT, "quantity: %d is not one", p->quantity);
    if ((unsigned)p->scaling > LF_SCALE_POSITIVE)
        return FAIL(err, LF_ERR_INPUT, "scaling: %d is not one", p->scaling);
    if (p->columns >= 2 * LF_COLUMN_WEIGHT)
        return FAIL(err, LF_ERR_INPUT, "columns: %u has unknown flags", p->columns);
    if (p->save_reflectance && scene->is_mesh)
        return FAIL(err, LF_ERR_UNSUPPORTED,
                    "save_reflectance: surface reflectance on a mesh is not supported");
    return LF_OK;
}

static lf_status set_up(simulation *sim, lf_error *err)
{
    const lf_scene *scene = sim->scene;
    const lf_run_params *params = sim->params;
    launch *l = &sim->launch;
    launch_value(l, "world", &sim->world, sizeof sim->world);
    launch_value(l, "seed", &params->seed, sizeof params->seed);
    transport_give_tables(l, scene);
    run_plan plan = plan_run(l, scene, params);
    if (tuner_begin(&sim->tuner, l, &plan.start, &params->tuning, plan.traits, params->photons))
        return l->status;

    size_t capacity = transport_give_records(l, &sim->found);

    if (capacity && !(sim->records = malloc(capacity * sim->found.record_words * sizeof(uint32_t))))
        return FAIL(err, LF_ERR_MEMORY, "no memory for the records of detected photons");
    return l->status;
}

static lf_status check_progress(simulation *sim, bool photons_ended, lf_error *err)
{
    const lf_run_params *p = sim->params;
    const __int128 *sums = sim->slicer.sums;
    if (photons_ended) sim->turns_at_last_end = sim->slicer.turns_run;
    uint64_t turns = sim->slicer.turns_run - sim->turns_at_last_end;
    if (turns * plan_steps(&sim->launch) > TRAPPED_STEPS)
        return FAIL(
            err, LF_ERR_INPUT,
            "gate_width_s: light is trapped: no photon has left or timed out in %d million steps. "
            "End the last gate sooner, or use roulette",
            TRAPPED_STEPS / 1000000);
    if (p->progress && !p->progress(p->progress_user, (uint64_t)sums[TOTAL_PHOTONS], p->photons))
        return FAIL(err, LF_ERR_CANCELLED, "the run was cancelled");
    return totals_check_entry(sim->scene, sums, false, err);
}

static lf_status gather_records(simulation *sim, lf_error *err)
{
    size_t count = sim->records_waiting;
    sim->records_waiting = 0;
    return count ? detections_add(&sim->found, sim->records, count, err) : LF_OK;
}

typedef struct step {
    simulation *sim;
    uint64_t end;
    lf_status ran, gathered;
    lf_error gathering_err;
} step;

/* One slice's records are gathered while the device runs the next. */
static void run_or_gather(void *shared, size_t task)
{
    step *s = shared;
    if (task == 0)
        s->ran = tuner_step(&s->sim->tuner, &s->sim->slicer, s->end);
    else
        s->gathered = gather_records(s->sim, &s->gathering_err);
}

static lf_status run_slice(simulation *sim, uint64_t end, lf_error *err)
{
    step s = {.sim = sim, .end = end};
    bool overlap = sim->records_waiting && sim->launch.device->kind != DEVICE_CPU;
    parallel_for(2, overlap ? 2 : 1, run_or_gather, &s);
    if (s.ran) return s.ran;
    if (s.gathered) return FAIL(err, s.gathered, "%s", s.gathering_err.message);
    sim->records_waiting = sim->slicer.last.records;
    size_t bytes = sim->records_waiting * sim->found.record_words * sizeof(uint32_t);
    return launch_read(&sim->launch, "records", sim->records, bytes);
}

static lf_status run_until(simulation *sim, uint64_t end, lf_error *err)
{
    const slicer *s = &sim->slicer;
    lf_status status = LF_OK;
    while (!status && !slicer_done(s, end)) {
        __int128 ended = s->sums[TOTAL_PHOTONS];
        status = run_slice(sim, end, err);
        if (!status) status = check_progress(sim, s->sums[TOTAL_PHOTONS] > ended, err);
    }
    return status;
}

/* A run that may stop early does so only at fixed photon numbers, so that it is repeatable. */
static lf_status run_photons(simulation *sim, uint64_t *photons, lf_error *err)
{
    const lf_run_params *p = sim->params;
    bool may_stop = p->stop_when_full && p->max_records && sim->found.reading_count;
    uint64_t end = may_stop ? FIRST_STAGE : p->photons;
    for (;; end += end / 4) {
        *photons = end < p->photons ? end : p->photons;
        lf_status status = run_until(sim, *photons, err);
        uint64_t detected = sim->found.detected + sim->records_waiting;
        if (status || end >= p->photons || detected >= p->max_records) return status;
    }
}

static lf_status simulate(simulation *sim, lf_device *device, lf_result *result, lf_error *err)
{
    const lf_scene *scene = sim->scene;
    const __int128 *sums = sim->slicer.sums;
    result->threads =
        sim->launch.groups * (device->kind == DEVICE_CPU ? 1 : sim->launch.lanes_per_group);
    double start = system_now_ms();
    lf_status status = run_photons(sim, &result->photons, err);
    double finish = system_now_ms();
    if (!status) tuner_end(&sim->tuner, &result->placement);
    if (!status) status = gather_records(sim, err);
    if (!status) status = totals_check_entry(scene, sums, true, err);
    if (!status)
        status = totals_balance(scene, &sim->world, sums, result->photons, &result->energy, err);
    if (!status) status = detections_finish(&sim->found, totals_launched(sums), result, err);
    if (status) return status;
    result->normalizer = field_normalizer(scene, sim->params, result->energy.launched);
    if (sim->params->save_field)
        status =
            field_resolve(device, scene, sim->params, &sim->world, &sim->launch, sums, result, err);
    result->transport_ms = finish - start;
    result->resolve_ms = system_now_ms() - finish;
    return status;
}

/* Call clean_up even after a failure. */
static lf_status begin(simulation *sim, lf_device *device, lf_error *err)
{
    const lf_scene *scene = sim->scene;
    lf_status status = check_params(scene, sim->params, err);
    if (!status && sim->params->save_field) status = field_check_memory(device, scene, err);
    if (!status) status = detections_begin(&sim->found, scene, sim->params, err);
    if (status) return status;
    sim->world = transport_world(scene, sim->params);
    transport_begin(&sim->launch, device, scene, sim->params, &sim->found, err);
    return set_up(sim, err);
}

static void clean_up(simulation *sim)
{
    launch_end(&sim->launch);
    detections_free(&sim->found);
    free(sim->records);
}

lf_status lf_run(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                 lf_result **out, lf_error *err)
{
    static const lf_run_params defaults = LF_RUN_DEFAULTS;
    *out = NULL;
    lf_result *result = calloc(1, sizeof *result);
    if (!result) return FAIL(err, LF_ERR_MEMORY, "no memory for a result");
    simulation sim = {.scene = scene, .params = params ? params : &defaults};
    lf_status status = begin(&sim, device, err);
    if (!status) status = simulate(&sim, device, result, err);
    clean_up(&sim);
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
    simulation sim = {.scene = scene, .params = &from_rule};
    lf_status status = begin(&sim, device, err);
    if (!status) status = why_stepped(&sim.launch, from_rule.photons, sim.tuner.fixed, out);
    clean_up(&sim);
    return status;
}

void lf_result_free(lf_result *result)
{
    if (!result) return;
    field_free(result);
    free(result->readings);
    free(result->records);
    free(result);
}

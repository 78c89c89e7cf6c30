#include "photon/simulation.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/field.h"
#include "photon/plan.h"
#include "photon/totals.h"
#include "photon/transport.h"

#include <math.h>

enum { TRAPPED_STEPS = 1 << 25 }; /* With no photon ending. */
enum { WORTH_PINNING = 4 };       /* Pinning memory takes as long as it saves in so many copies. */

typedef struct beginning {
    simulation *sim;
    run_plan plan;
} beginning;

/* With an empty cache, the two kernels take as long as the slower alone. */
static void build_kernel(void *shared, size_t task)
{
    beginning *b = shared;
    simulation *sim = b->sim;
    if (task == 0)
        tuner_begin(&sim->tuner, &sim->launch, &b->plan.start, &sim->pass->params.tuning,
                    b->plan.traits, sim->pass->photons);
    else
        field_compile(sim->launch.device);
}

lf_status simulation_begin(simulation *sim, lf_device *device, lf_error *err)
{
    const pass *p = sim->pass;
    launch *l = &sim->launch;
    transport_begin(l, device, p, err);
    unsigned kernels = !l->status && p->tally_cells && device->kind != DEVICE_CPU ? 2 : 1;
    parallel_for(kernels, kernels, build_kernel, &(beginning){sim, plan_run(l, p)});
    if (l->status) return l->status;
    sim->record_bytes = transport_give_records(l, p) * p->record_words * sizeof(uint32_t);
    return l->status;
}

static lf_status check_progress(simulation *sim, lf_error *err)
{
    if (sim->slicer.last.sums[TOTAL_PHOTONS]) sim->turns_at_last_end = sim->slicer.turns_run;
    uint64_t turns = sim->slicer.turns_run - sim->turns_at_last_end;
    if (turns * plan_steps(&sim->launch) > TRAPPED_STEPS)
        return FAIL(
            err, LF_ERR_INPUT,
            "gate_width_s: light is trapped: no photon has left or timed out in %d million steps. "
            "End the last gate sooner, or use roulette",
            TRAPPED_STEPS / 1000000);
    return totals_check_entry(sim->pass->scene, sim->slicer.sums, false, err);
}

lf_status simulation_flush(simulation *sim, lf_error *err)
{
    size_t count = sim->records_waiting;
    sim->records_waiting = 0;
    return count ? sim->sink(sim->sink_user, sim->records.handle, count, err) : LF_OK;
}

static size_t last_record_bytes(const simulation *sim)
{
    return sim->slicer.last.records * sim->pass->record_words * sizeof(uint32_t);
}

/* From the photons before `end`, at the last slice's rate. */
static double record_bytes_to_come(const simulation *sim, uint64_t end)
{
    const slicer *s = &sim->slicer;
    double slices = s->last.items_taken ? (double)(end - s->next_item) / s->last.items_taken : 0;
    return slices * (double)last_record_bytes(sim);
}

static void touch_records(simulation *sim, size_t bytes)
{
    if (sim->records.on_host || bytes <= sim->touched_bytes) return;
    parallel_touch((char *)sim->records.handle + sim->touched_bytes, bytes - sim->touched_bytes);
    sim->touched_bytes = bytes;
}

static lf_status read_records(simulation *sim, uint64_t end, lf_error *err)
{
    if (!sim->slicer.last.records) return LF_OK;
    lf_device *device = sim->launch.device;
    sim->bytes_read += (double)last_record_bytes(sim);
    bool pins = sim->bytes_read + record_bytes_to_come(sim, end) >
                WORTH_PINNING * (double)sim->record_bytes;
    if (!sim->records.handle || (pins && !sim->tried_pinning)) {
        sim->tried_pinning = pins;
        sim->touched_bytes = 0;
        device_release(device, &sim->records);
        lf_status status =
            device_allocate_on_host(device, sim->record_bytes, pins, &sim->records, err);
        if (status) return status;
    }
    sim->records_waiting = sim->slicer.last.records;
    touch_records(sim, last_record_bytes(sim));
    return launch_read(&sim->launch, "records", sim->records.handle, last_record_bytes(sim));
}

typedef struct step {
    simulation *sim;
    uint64_t end;
    size_t expected_bytes; /* Of its records, if they are gathered beside it. */
    lf_status ran, gathered;
    lf_error gathering_err;
} step;

/* While the device runs a slice, the last one's records are gathered and room is made for more. */
static void run_or_gather(void *shared, size_t task)
{
    step *s = shared;
    if (task == 0) {
        s->ran = tuner_step(&s->sim->tuner, &s->sim->slicer, s->end);
    } else {
        s->gathered = simulation_flush(s->sim, &s->gathering_err);
        touch_records(s->sim, s->expected_bytes);
    }
}

lf_status simulation_step(simulation *sim, uint64_t end, lf_error *err)
{
    step s = {.sim = sim, .end = end};
    bool overlap = sim->records_waiting && sim->launch.device->kind != DEVICE_CPU;
    if (overlap)
        s.expected_bytes = (size_t)fmin(record_bytes_to_come(sim, end), (double)sim->record_bytes);
    parallel_for(2, overlap ? 2 : 1, run_or_gather, &s);
    if (s.ran) return s.ran;
    if (s.gathered) return FAIL(err, s.gathered, "%s", s.gathering_err.message);
    lf_status status = read_records(sim, end, err);
    return status ? status : check_progress(sim, err);
}

lf_status simulation_run(simulation *sim, uint64_t end, lf_error *err)
{
    const lf_run_params *p = &sim->pass->params;
    const slicer *s = &sim->slicer;
    double start = system_now_ms();
    lf_status status = LF_OK;
    while (!status && !slicer_done(s, end)) {
        status = simulation_step(sim, end, err);
        if (!status && p->progress &&
            !p->progress(p->progress_user, (uint64_t)s->sums[TOTAL_PHOTONS], sim->pass->photons))
            status = CANCELLED(err);
    }
    sim->ms += system_now_ms() - start;
    return status ? status : simulation_flush(sim, err);
}

void simulation_end(simulation *sim)
{
    device_release(sim->launch.device, &sim->records);
    launch_end(&sim->launch);
}

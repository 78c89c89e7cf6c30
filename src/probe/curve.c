#include "probe/curve.h"

#include "place/race.h"
#include "probe/knees.h"

#include <math.h>
#include <string.h>

enum { LAPS = 5, CONFIRMATIONS = 2 };
enum { FIRST_ITEMS = 64, MOST_GROWTH = 4, MOST_ITEMS = 1 << 30, PATIENCE = 8 };

/* Long enough to hide a launch, or the start of the CPU's threads. */
constexpr double gpu_lap_ms = 0.5;
constexpr double cpu_lap_ms = 2;
constexpr unsigned unlikely = 0xfffffffb;

static void bind_data(curve_run *run, uint64_t x)
{
    launch *l = &run->launch;
    size_t count;
    const lf_parameter *data = lf_kernel_parameters(run->kernel, &count);
    run->setting = run->plan->setting(x);
    lf_argument array = {"data", run->table.handle, run->setting.length, .on_device = true};
    if (data->role == LF_TABLE)
        launch_bind(l, array, data->type.size);
    else
        launch_array(l, "data", array.length * data->type.size,
                     (array_shape){.length = array.length});
    l->arguments[launch_index(l, "data")].item_size = data->type.size;
}

lf_status curve_begin(curve_run *run, lf_device *device, lf_error *err)
{
    lf_status status = lf_kernel_create(run->plan->kernel, run->plan->name, &run->kernel, err);
    if (status) return status;
    const lf_argument arguments[] = {
        {.name = "data"},
        {.name = "sink"},
        {"accesses", &run->setting.accesses, 1, false},
        {"distinct", &run->setting.distinct, 1, false},
        {"stride", &run->setting.stride, 1, false},
        {"unlikely", (void *)&unlikely, 1, false},
    };
    lf_kernel_params params = LF_KERNEL_DEFAULTS;
    params.unchecked = true;
    launch *l = &run->launch;
    if (!kernel_launch(l, device, run->kernel, arguments, COUNT(arguments), &params, &run->err))
        bind_data(run, run->plan->first_x);
    return l->status ? FAIL(err, l->status, "%s", run->err.message) : LF_OK;
}

/* The engine's message leads with the pin, which the curve's name already gives. */
static void skip_rest(curve_run *run)
{
    const char *pin = strstr(run->err.message, "data="), *cause = pin ? strstr(pin, ": ") : nullptr;
    snprintf(run->curve->skipped, sizeof run->curve->skipped, "%.255s",
             cause ? cause + 2 : run->err.message);
}

/* A length is no part of a program, so only the first call compiles. */
static lf_status build(curve_run *run)
{
    const launch *l = &run->launch;
    char pins[CHOICE_NAME_SIZE];
    snprintf(pins, sizeof pins, "data=%s,grid=resident", run->curve->placement);
    placement p = placement_plain(l);
    if (launch_threads(l) && l->split.scanned) p.of[KNOB_ITEMS].way = CPU_ITEMS;
    knob_set fixed;
    lf_status status = placement_pin(l, pins, &p, &fixed, &run->err);
    run->variant = variant_of(l, &p);
    return status ? status : variant_build(l, &run->variant, &run->err);
}

void curve_compile(curve_run *run)
{
    if (build(run)) skip_rest(run);
}

static double time_lap(launch *l, double items)
{
    slice_outcome outcome;
    launch_slice(l, (slice){.items = (unsigned)items}, &outcome);
    return outcome.ms;
}

/* It starts small and grows slowly, because the time of a contended exchange loop goes as the
 * square of the threads in it. */
static double items_for_lap(launch *l)
{
    double wanted_ms = l->device->info.gpu ? gpu_lap_ms : cpu_lap_ms, items = FIRST_ITEMS;
    while (!l->status && items * MOST_GROWTH <= MOST_ITEMS) {
        double ms = time_lap(l, items);
        double enough_ms = items < l->lanes ? PATIENCE * wanted_ms : wanted_ms;
        /* Again, in case something else held the device up. */
        for (int i = 0; i < CONFIRMATIONS && ms >= enough_ms; i++)
            ms = time_lap(l, items);
        if (ms >= enough_ms) break;
        double more = items * fmin(MOST_GROWTH, 1.25 * enough_ms / ms);
        items = items < l->lanes ? fmin(ceil(more), l->lanes) : ceil(more / l->lanes) * l->lanes;
    }
    return items;
}

static lf_probe_point measure_point(curve_run *run, uint64_t x)
{
    launch *l = &run->launch;
    double items = items_for_lap(l), ps_per_ms = 1e9 / (items * run->setting.accesses);
    runner timed = {.laps = LAPS};
    for (int i = 0; i < LAPS; i++)
        timed.lap_ms[i] = time_lap(l, items);
    runner_sum_up(&timed);
    return (lf_probe_point){x, timed.ms * ps_per_ms, timed.lap_ms[LAPS / 4] * ps_per_ms,
                            timed.lap_ms[LAPS - 1 - LAPS / 4] * ps_per_ms, items < l->lanes};
}

static void add_point(curve_run *run, uint64_t x)
{
    if (*run->curve->skipped || run->launch.status) return;
    if (run->plan->part == LF_PROBE_SIZES && x > run->table.bytes) {
        strcpy(run->curve->skipped, "a larger table would take too much of the device's memory");
        return;
    }
    bind_data(run, x);
    if (run->launch.status || build(run) || launch_adopt(&run->launch, &run->variant)) {
        skip_rest(run);
        run->launch.status = LF_OK;
    } else {
        run->curve->points[run->curve->point_count++] = measure_point(run, x);
    }
}

lf_status curve_measure(curve_run *run, lf_error *err)
{
    const probe_plan *plan = run->plan;
    for (uint64_t x = plan->first_x; x <= plan->last_x; x *= plan->factor)
        add_point(run, x);
    if (plan->extra_x) add_point(run, plan->extra_x);
    if (run->launch.status)
        return FAIL(err, run->launch.status, "%s, %s: %s", plan->name, run->curve->placement,
                    run->err.message);
    if (plan->part == LF_PROBE_SIZES) probe_find_knees(run->curve);
    return LF_OK;
}

void curve_end(curve_run *run)
{
    if (run->kernel) launch_end(&run->launch);
    lf_kernel_free(run->kernel);
    run->kernel = nullptr;
}

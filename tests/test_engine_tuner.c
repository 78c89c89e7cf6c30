/* Tuning a stepped kernel as it runs, on a stand-in clock. */
#include "place/tuner.h"
#include "support/results.h"
#include "test_engine_support.h"

#include <math.h>

enum { STEPS, PACE };
enum { CELLS = 3001, BEST_PACE = 4, CPU_THREADS = 3 };

static struct {
    const device_ops *real;
    double (*cost)(const launch *); /* Of an item, in milliseconds. */
    unsigned fewest_lanes, most_lanes, inspections, pins;
} stand_in;

static lf_status launch_on_stand_in(lf_device *device, const device_kernel *kernel, unsigned groups,
                                    const device_arguments *arguments, double *ms, lf_error *err)
{
    const launch *l = launch_of(arguments);
    const slice *work = arguments->values[0];
    unsigned taken = 0, lanes = groups * l->lanes_per_group;
    lf_status status = stand_in.real->launch(device, kernel, groups, arguments, ms, err);
    if (status || !l->signature.stepped) return status;
    status = lf_memory_read(device, l->counters.handle, &taken, sizeof taken, err);
    *ms = (fmin(taken, work->items) + 1) * stand_in.cost(l);
    if (lanes < stand_in.fewest_lanes) stand_in.fewest_lanes = lanes;
    if (lanes > stand_in.most_lanes) stand_in.most_lanes = lanes;
    return status;
}

static lf_device *open_stand_in(double (*cost)(const launch *), device_ops **ops)
{
    lf_device *device = open_device(nullptr, CPU_THREADS);
    if (!on_native_cpu()) device->info.units = 2; /* So that a short run fills it many times. */
    *ops = tamper_with(device, &stand_in.real);
    (*ops)->launch = launch_on_stand_in;
    stand_in.cost = cost;
    stand_in.fewest_lanes = UINT_MAX;
    stand_in.most_lanes = stand_in.inspections = stand_in.pins = 0;
    return device;
}

/* One pace is best. So are a tally without copies on the CPU, and 192 lanes to a unit elsewhere. */
static double countdown_cost(const launch *l)
{
    const choice *of = l->variant.recipe.placement.of;
    double away = launch_threads(l) ? of[STEPS].way != TALLY_MERGE
                                    : of[KNOB_GROUP].way * of[KNOB_GROUP].copies != 192;
    return 1 + away + fabs((double)of[PACE].way - BEST_PACE);
}

/* Keeps to the asked-for number of groups, where a real GPU may hold more. */
static kernel_facts inspect_as_asked(lf_device *, const device_kernel *kernel, size_t)
{
    return (kernel_facts){.resident = on_native_cpu() ? 1 : kernel->options.shape.per_unit};
}

/* As the build does for the library's own kernels. */
static void compile_for_cpu(const launch *l, const placement *p, kernel_source *source)
{
    variant v = variant_of(l, p);
    char *program = variant_program(l, &v, &cpu_frame);
    scratch_adopt(program, free);
    CHECK(!device_build(l->device, program, (build_options){}, &v.kernel, l->err), "%s",
          l->err->message);
    source->native[l->device->simd] = v.kernel.native;
}

/* Runs it in slices of two turns, and checks its tally. */
static lf_placement_report count_down(lf_device *device, lf_tune_mode mode, unsigned items)
{
    static const unsigned paces[] = {1, 2, 3, 4, 5, 6, 0};
    kernel_source source = {.text = read_source("tests/kernel/countdown.c")};
    float *steps = scratch(CELLS, sizeof *steps);
    lf_placement_report report;
    lf_error err;
    launch l;
    launch_begin(&l, device, &source, &err);
    launch_output(&l, "steps", steps, CELLS, sizeof *steps);
    launch_dial(&l, "pace", paces);
    placement start = placement_default(&l, items);
    if (on_native_cpu())
        compile_for_cpu(&l, &start, &source);
    else
        start.of[KNOB_GROUP] = (choice){32, 10, 0};
    lf_tuning tuning = {mode, on_native_cpu() ? "turns=2" : "turns=2,steps=copies:3", nullptr};
    tuner t;
    tuner_begin(&t, &l, &start, &tuning, nullptr, items);
    for (slicer s = {}; !l.status && !slicer_done(&s, items);)
        tuner_step(&t, &s, items);
    tuner_end(&t, &report);
    launch_gather(&l, &report.run_ms);
    launch_read(&l, "steps", steps, CELLS * sizeof *steps);
    launch_end(&l);
    CHECK(!l.status, "%s", err.message);
    for (unsigned item = 0; item < items; item++)
        steps[item % CELLS] -= (float)(item % 3 + 1);
    for (size_t cell = 0; cell < CELLS; cell++)
        CHECK(steps[cell] == 0, "cell %zu is off by %g with %s", cell, steps[cell],
              report.placement);
    return report;
}

static bool is_best(const lf_placement_report *report)
{
    return on_native_cpu() ? !strcmp(report->placement, "steps=merge,pace=4")
                           : !strcmp(report->placement, "steps=copies:3,pace=4,group=32x6");
}

static lf_device *open_for_countdown(void)
{
    device_ops *ops;
    lf_device *device = open_stand_in(countdown_cost, &ops);
    ops->inspect = inspect_as_asked;
    device->limits.group_size = 32;
    use_new_cache();
    return device;
}

TEST(the_search_ends_at_the_best_and_goes_on_from_run_to_run)
{
    lf_device *device = open_for_countdown();
    lf_placement_report whole = count_down(device, LF_TUNE_AGAIN, 100000), part;
    CHECK(is_best(&whole) && whole.origin == LF_BY_MEASUREMENT, "it chose %s", whole.placement);
    CHECK(on_native_cpu() || (stand_in.fewest_lanes < 640 && stand_in.most_lanes > 640),
          "no rival had fewer lanes, or none had more");
    part = count_down(device, LF_TUNE_ALWAYS, 100000);
    CHECK(is_best(&part) && part.origin == LF_BY_CACHE && !part.candidates, "it was not finished");

    use_new_cache();
    unsigned runs = 0, candidates = 0;
    do {
        part = count_down(device, LF_TUNE_ALWAYS, on_native_cpu() ? 2500 : 9000);
        candidates += part.candidates;
    } while (++runs < 100 && part.candidates);
    CHECK(is_best(&part) && runs > 2, "%u runs chose %s", runs, part.placement);
    /* A run that starts with few lanes has no room for the widest rivals. */
    assert_in_range(candidates, whole.candidates - (on_native_cpu() ? 0 : 2), whole.candidates);
}

/* Only the first variant finds memory for its sums. */
static kernel_facts inspect_ever_larger(lf_device *, const device_kernel *, size_t)
{
    return (kernel_facts){.resident = stand_in.inspections++ ? 14 : 10};
}

static lf_status allocate_little(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    return bytes == sizeof(int64_t) * SUM_SLOTS * 2 * 14
               ? LF_ERR_MEMORY
               : stand_in.real->allocate(device, bytes, handle, err);
}

TEST(a_rival_that_finds_no_memory_only_loses)
{
    if (on_native_cpu()) skip();
    device_ops *ops;
    lf_device *device = open_stand_in(countdown_cost, &ops);
    ops->inspect = inspect_ever_larger;
    ops->allocate = allocate_little;
    device->limits.group_size = 32;
    lf_placement_report report = count_down(device, LF_TUNE_AGAIN, 10000);
    CHECK(stand_in.inspections > 1 && !report.candidates, "it chose %s", report.placement);
}

static lf_status pin_nothing(lf_device *, size_t, void **, lf_error *)
{
    stand_in.pins++;
    return LF_ERR_MEMORY;
}

TEST(records_arrive_where_no_memory_can_be_pinned)
{
    device_ops *ops;
    world *w = world_tissue(VOXELS);
    w->device = open_stand_in(countdown_cost, &ops);
    enum { MEDIA = 1000 }; /* Wide records, which soon repay pinning. */
    const uint64_t photons = w->device->info.gpu ? 1000000 : 100000;
    lf_medium *media = scratch(MEDIA, sizeof *media);
    for (size_t i = 0; i < MEDIA; i++)
        media[i] = w->media[i % WORLD_MEDIA];
    w->def.media = media;
    w->def.media_count = MEDIA;
    w->params.max_records = 10;
    const lf_result *usual = simulate(w, photons);
    device_free_spares(w->device);
    ops->allocate_on_host = pin_nothing;
    w->params.seed--;
    CHECK(usual->record_count, "no photon was detected");
    check_same_bytes(simulate(w, photons), usual, "without pinned memory");
    assert_int_equal(stand_in.pins, 1);
}

TEST(a_short_run_pins_no_memory)
{
    device_ops *ops;
    world *w = world_tissue(VOXELS);
    w->device = open_stand_in(countdown_cost, &ops);
    ops->allocate_on_host = pin_nothing;
    CHECK(simulate(w, 2000)->record_count, "no photon was detected");
    assert_int_equal(stand_in.pins, 0);
}

static double photon_cost(const launch *l)
{
    const choice *of = l->variant.recipe.placement.of;
    return 1 + fabs(of[launch_index(l, "rounds")].way - 6.0) +
           fabs(of[launch_index(l, "crossings")].way - 3.0);
}

/* Each variant gets other lanes than the last, with no need for another program. */
static kernel_facts inspect_unevenly(lf_device *, const device_kernel *, size_t)
{
    static const unsigned resident[] = {2, 3, 1};
    return (kernel_facts){.resident = resident[stand_in.inspections++ % LENGTH(resident)]};
}

TEST(tuning_changes_no_byte_of_a_photon_run)
{
    device_ops *ops;
    world *w = world_tissue(VOXELS);
    w->device = open_stand_in(photon_cost, &ops);
    if (!on_native_cpu()) ops->inspect = inspect_unevenly;
    w->def.specular = true;
    w->def.roulette_weight = 0.7;
    w->params.save_reflectance = true;
    const char *pins = on_native_cpu() ? "turns=1"
                                       : "turns=1,field=window:64,group=32x2,media=constant,"
                                         "labels8=readonly,detectors=readonly";
    w->params.tuning = (lf_tuning){LF_TUNE_NEVER, pins, nullptr};
    const lf_result *untuned = simulate(w, 10000);
    use_new_cache();
    w->params.seed--;
    stand_in.inspections = 0;
    w->params.tuning.mode = LF_TUNE_AGAIN;
    const lf_result *tuned = simulate(w, 10000);
    check_same_bytes(tuned, untuned, tuned->placement.placement);
    CHECK(strstr(tuned->placement.placement, "rounds=6") &&
              strstr(tuned->placement.placement, "crossings=3"),
          "it chose %s", tuned->placement.placement);
    CHECK(on_native_cpu() || stand_in.most_lanes == 3 * stand_in.fewest_lanes, "lanes were even");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_search_ends_at_the_best_and_goes_on_from_run_to_run),
        CASE(a_rival_that_finds_no_memory_only_loses),
        CASE(records_arrive_where_no_memory_can_be_pinned),
        CASE(a_short_run_pins_no_memory),
        CASE(tuning_changes_no_byte_of_a_photon_run),
    };
    return RUN_ON_DEVICE(tests);
}

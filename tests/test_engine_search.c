/* The search leaves traps that stop one knob at a time. The GPU is a model that runs nothing. */
#include "test_engine_support.h"

enum { ITEMS = 1 << 20, CELLS = 16 };

static double (*cost_of)(const choice *of);

static lf_status compile(lf_device *, const char *, build_options, device_binary *binary,
                         lf_error *)
{
    *binary = (device_binary){calloc(1, 1), 1};
    return LF_OK;
}

static lf_status load(lf_device *, device_binary, device_kernel *, lf_error *)
{
    return LF_OK;
}

static void unload(lf_device *, device_kernel *)
{
}

static lf_status time_launch(lf_device *, const device_kernel *, unsigned,
                             const device_arguments *arguments, double *ms, lf_error *)
{
    const slice *work = arguments->values[0];
    *ms = cost_of(launch_of(arguments)->variant.recipe.placement.of) * work->items / ITEMS;
    return LF_OK;
}

static void check_finds(double (*cost)(const choice *of), const char *pins, const char *words)
{
    device_ops ops = cpu_ops;
    ops.compile = compile;
    ops.load = load;
    ops.unload = unload;
    ops.launch = time_launch;
    lf_device gpu = {
        .ops = &ops,
        .kind = DEVICE_CUDA,
        .info = {.name = "model", .gpu = true, .units = 8, .memory_bytes = 1ull << 32},
        .limits = {.group_size = 1024,
                   .declared_bytes = 48 << 10,
                   .group_bytes = 48 << 10,
                   .doubles = true},
    };
    call c = {
        &gpu,
        kernel_from("KERNEL(k, TALLY(uint, a), TALLY(float, b)) { ADD(a, 0, 1); ADD(b, 0, 1); }"),
        {{"a", scratch(CELLS, 4), CELLS, false}, {"b", scratch(CELLS, 4), CELLS, false}}};
    lf_kernel_params params = pinned(ITEMS, pins);
    params.tuning.mode = LF_TUNE_AGAIN;
    cost_of = cost;
    lf_placement_report report = run_call(&c, params);
    device_free_spares(&gpu);
    device_unload_all(&gpu);
    CHECK(strstr(report.placement, words), "%s lacks %s", report.placement, words);
}

static double on_a_ridge(const choice *of)
{
    unsigned items = of[KNOB_ITEMS].way, group = of[KNOB_GROUP].way;
    return items * group != 256 ? 2 : 1 + group / 1024.0;
}

TEST(items_and_group_move_together)
{
    check_finds(on_a_ridge, "a=atomic,b=atomic", "items=4,group=64");
}

static double when_both_are_copied(const choice *of)
{
    return of[0].copies == 64 && of[1].copies == 64 ? 1 : 2;
}

TEST(tallies_change_together)
{
    check_finds(when_both_are_copied, "items=1,group=256", "a=copies:64,b=copies:64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(items_and_group_move_together),
        CASE(tallies_change_together),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

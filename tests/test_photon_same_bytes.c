/* One scene and one seed give one result, to the last bit. */
#include "support/results.h"

/* Uses every feature that draws a random number or rounds a sum. */
static world *busy_world(geometry kind)
{
    world *w = world_tissue(kind);
    w->def.specular = true;
    w->def.roulette_weight = 0.4;
    w->def.source.param1[0] = 6; /* Some of it misses. */
    w->params.save_reflectance = kind == VOXELS;
    return w;
}

/* Odd, so that it fills no packet or batch. */
static uint64_t some_photons(void)
{
    return recorded_photons(1e5) | 1;
}

SCENARIO(a_seed_repeats_and_another_differs)
{
    const lf_result *first = simulate(busy_world(kind), some_photons());
    check_same_bytes(simulate(busy_world(kind), some_photons()), first, "run twice");
    static const uint64_t seeds[] = {0, 2, 1 + (1ull << 32), 1 + (1ull << 48)};
    for (size_t i = 0; i < LENGTH(seeds); i++) {
        world *w = busy_world(kind);
        w->params.seed = seeds[i];
        assert_true(simulate(w, some_photons())->energy.absorbed != first->energy.absorbed);
    }
}

SCENARIO(threads_change_nothing)
{
    if (!on_native_cpu()) skip();
    static const unsigned counts[] = {1, 2, 7, 16};
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind); basis++) {
        const lf_result *results[LENGTH(counts)];
        for (size_t i = 0; i < LENGTH(counts); i++) {
            world *w = busy_world(kind);
            w->def.mesh.basis = basis;
            w->device = open_device("cpu", counts[i]);
            assert_int_equal(lf_device_describe(w->device)->units, counts[i]);
            results[i] = simulate(w, some_photons());
            check_same_bytes(results[i], results[0], "threads");
        }
    }
}

TEST(threads_do_not_move_an_early_stop)
{
    if (!on_native_cpu()) skip();
    const lf_result *results[2];
    for (int i = 0; i < 2; i++) {
        world *w = busy_world(VOXELS);
        w->device = open_device("cpu", i ? 7 : 1);
        w->params.max_records = 1000;
        w->params.stop_when_full = true;
        if (i) w->params.tuning.mode = LF_TUNE_AGAIN;
        results[i] = simulate(w, 1000000000);
    }
    check_same_bytes(results[0], results[1], "threads");
}

enum { MODULATED, RETRACED, SHARED, TARGETED, FAMILIES };

static world *featured_world(geometry kind, int family)
{
    static const float pixels[] = {1, 2, 0, 3, 4, -1, 5, 6};
    static const bool chosen[6] = {false, true};
    world *w = world_lab(kind);
    w->def.specular = w->params.save_arrivals = true;
    w->def.roulette_weight = 0.4;
    w->def.mesh.basis = (lf_basis)(family % 3);
    w->params.quantity = family == RETRACED ? LF_JACOBIAN_RF : LF_FLUX;
    w->params.omega = family == TARGETED ? 0 : 1e10;
    w->params.separate_sources = family != SHARED;
    w->params.save_errors = w->params.save_reflectance = family != RETRACED;
    if (family == RETRACED) w->params.retraced_detector = LF_EACH;
    if (family == TARGETED) w->params.target = (lf_target){.error = 0.5, .readings = chosen};
    if (family == SHARED) {
        w->def.more_source_count = 0;
        use_pattern(w, pixels, 2, 2, 2);
    }
    return w;
}

/* The second run also has another kind of tally, and slices so short that each photon is often
 * saved and restored. */
SCENARIO(no_feature_depends_on_threads_slices_or_vector_width)
{
    for (int family = 0; family < FAMILIES; family++) {
        const uint64_t n = (3000 + recorded_photons(1e3)) | 1;
        const lf_result *results[2];
        for (int i = 0; i < 2; i++) {
            world *w = featured_world(kind, family);
            if (i && !SANITIZED) setenv("LIGHTFAST_SIMD", "baseline", 1); /* Too slow otherwise. */
            if (on_native_cpu()) w->device = open_device("cpu", i ? 7 : 1);
            unsetenv("LIGHTFAST_SIMD");
            if (i)
                w->params.tuning.pins = on_native_cpu()
                                            ? "turns=3,rounds=2,field=queued"
                                            : "turns=3,rounds=2,field=window:64,group=32x2";
            results[i] = simulate(w, n);
        }
        check_same_bytes(results[0], results[1], "features");
        assert_true((results[0]->photons < n) == (family == TARGETED));
    }
}

SCENARIO(vector_width_changes_nothing)
{
    if (!on_native_cpu()) skip();
    static const char *const widths[] = {"baseline", "avx2", "avx512"};
    const lf_result *expected = simulate(busy_world(kind), some_photons());
    for (size_t i = 0; i < LENGTH(widths); i++) {
        world *w = busy_world(kind);
        setenv("LIGHTFAST_SIMD", widths[i], 1);
        lf_status status = lf_device_open("cpu", 0, &w->device, nullptr);
        unsetenv("LIGHTFAST_SIMD");
        if (status != LF_OK && i > 0) {
            print_message("This processor has no %s.\n", widths[i]);
            continue;
        }
        assert_int_equal(status, LF_OK);
        const lf_result *r = simulate(w, some_photons());
        lf_device_close(w->device);
        check_same_bytes(r, expected, widths[i]);
    }
}

/* The run is lengthened until it has time for trials. PoCL would spend minutes compiling them. */
SCENARIO(tuning_changes_nothing)
{
    if (!on_native_cpu() && !lf_device_describe(test_device())->gpu) skip();
    for (uint64_t n = some_photons();; n *= 2) {
        CHECK(n < 10000 * some_photons(), "no candidate was ever measured");
        world *w = busy_world(kind), *untuned = busy_world(kind);
        w->params.max_records = untuned->params.max_records = 10000;
        w->params.tuning.mode = LF_TUNE_AGAIN;
        const lf_result *r = simulate(w, n);
        if (r->placement.candidates < 2) continue;
        check_same_bytes(r, simulate(untuned, n), r->placement.placement);
        return;
    }
}

static void check_same_paths(world *w, const lf_result *expected, const char *name)
{
    const lf_result *r = simulate(w, expected->photons);
    CHECK(r->record_count == expected->record_count, "%s: %zu records, not %zu", name,
          r->record_count, expected->record_count);
    check_same_records(r, expected, r->record_count, name);
}

SCENARIO(output_options_change_no_path)
{
    const lf_result *expected = simulate(busy_world(kind), some_photons());
    world *w = busy_world(kind);
    w->params.quantity = LF_FLUX;
    check_same_paths(w, expected, "flux");

    w = busy_world(kind);
    w->params.save_field = false;
    check_same_paths(w, expected, "no field");

    w = busy_world(kind);
    w->params.save_reflectance = false;
    w->params.scaling = LF_SCALE_NONE;
    check_same_paths(w, expected, "raw, without reflectance");

    static const uint32_t gate_counts[] = {1, 48};
    for (size_t i = 0; i < LENGTH(gate_counts); i++) {
        w = busy_world(kind);
        w->def.gate_width_s *= (double)w->def.gate_count / gate_counts[i];
        w->def.gate_count = gate_counts[i];
        check_same_paths(w, expected, "other gates");
    }
}

TEST(the_cells_of_a_mesh_change_no_path)
{
    const lf_result *expected = simulate(busy_world(MESH), some_photons());
    for (lf_basis basis = LF_BASIS_GRID; basis <= LF_BASIS_NODES; basis++) {
        world *w = busy_world(MESH);
        w->def.mesh.basis = basis;
        w->def.mesh.grid_step = 0.7;
        check_same_paths(w, expected, "other cells");
    }
}

TEST(detection_does_not_change_the_field)
{
    const lf_result *expected = simulate(busy_world(VOXELS), some_photons());
    world *w = busy_world(VOXELS);
    w->params.detect = false;
    const lf_result *r = simulate(w, some_photons());
    assert_memory_equal(r->field, expected->field, r->field_count * sizeof(float));
    assert_memory_equal(&r->energy, &expected->energy, sizeof r->energy);
}

SCENARIO(a_long_run_starts_as_a_short_one)
{
    const lf_result *brief = simulate(busy_world(kind), 777);
    assert_true(brief->record_count > 0);
    check_same_records(simulate(busy_world(kind), some_photons()), brief, brief->record_count,
                       "the first records");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(a_seed_repeats_and_another_differs),
        BOTH(threads_change_nothing),
        CASE(threads_do_not_move_an_early_stop),
        BOTH_EXTRA(no_feature_depends_on_threads_slices_or_vector_width),
        BOTH(vector_width_changes_nothing),
        BOTH(output_options_change_no_path),
        CASE(the_cells_of_a_mesh_change_no_path),
        CASE(detection_does_not_change_the_field),
        BOTH(a_long_run_starts_as_a_short_one),
        BOTH(tuning_changes_nothing),
    };
    return RUN_ON_DEVICE(tests);
}

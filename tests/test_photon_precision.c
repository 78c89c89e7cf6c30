/* Error maps, the errors of readings, and runs that end at a target. Errors are judged by how often
 * they cover an exact value, over many seeds. */
#include "support/results.h"
#include "support/slab.h"

enum { SEEDS = 100 };

/* The values of one run are correlated, so each run gives one sample of each figure. */
typedef struct coverage {
    sample within_one, within_two, mean_square;
} coverage;

static void add_run(coverage *c, const double *scores, size_t count)
{
    double one = 0, two = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        one += fabs(scores[i]) < 1;
        two += fabs(scores[i]) < 2;
        squares += scores[i] * scores[i];
    }
    sample_add(&c->within_one, one / (double)count);
    sample_add(&c->within_two, two / (double)count);
    sample_add(&c->mean_square, squares / (double)count);
}

/* An error that is itself estimated covers a little less: Student's, with 15 degrees of freedom,
 * is at the ends of these allowances. */
static void check_coverage(const coverage *c, const char *name)
{
    check_share(sample_mean(c->within_one).value, 0.6827, SEEDS, "%s, within one", name);
    check_share(sample_mean(c->within_two).value, 0.9545, SEEDS, "%s, within two", name);
    estimate square = sample_mean(c->mean_square);
    square.error /= sqrt(square.value); /* Or errors far too small would widen their own limit. */
    check_estimate(square, 1.08, 0.08, "%s, mean square", name);
}

/* Thousands of tiny batches would spend their time starting threads. */
static world *on_one_thread(world *w)
{
    if (on_native_cpu()) w->device = open_device("cpu", 1);
    return w;
}

enum { SIDE = 4 };
constexpr double fog_mua = 0.125;
constexpr double fog_gate_mm = 3;

/* A closed box that glows evenly, so every cell has the same, known fluence. Photons visit a cell
 * many times, which an error from the single deposits would miss. */
static world *glowing_fog(geometry kind, lf_basis basis)
{
    static float ones[SIDE * SIDE * SIDE];
    for (size_t i = 0; i < LENGTH(ones); i++)
        ones[i] = 1;
    world *w = world_box(kind, (vec){SIDE, SIDE, SIDE}, (lf_medium){(float)fog_mua, 2, 0, 1});
    paint(w, (vec){}, (vec){2, 1, 2}, 2);
    set_boundaries(w, LF_BOUNDARY_MIRROR);
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN3D,
                                .direction = {0, 0, 1},
                                .focus = NAN,
                                .weight = 7,
                                .param1 = {SIDE, SIDE, SIDE},
                                .pattern = ones,
                                .pattern_count = LENGTH(ones)};
    w->def.mesh.basis = basis;
    w->def.gate_width_s = fog_gate_mm / LIGHT_MM_PER_S;
    w->def.gate_count = 2;
    w->params.quantity = LF_FLUENCE;
    return on_one_thread(w);
}

static double fog_fluence(double from_gate, double to_gate)
{
    return absorbed_between(fog_mua, from_gate * fog_gate_mm, to_gate * fog_gate_mm) / fog_mua /
           (SIDE * SIDE * SIDE);
}

SCENARIO(error_maps_cover_the_truth_at_their_rate)
{
    skip_if_the_kernel_is_sanitized();
    skip_if_emulated();
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind); basis++) {
        world *w = glowing_fog(kind, basis);
        w->params.save_errors = true;
        coverage seen = {};
        for (int run = 0; run < SEEDS; run++) {
            const lf_result *r = simulate(w, 1024);
            double *scores = scratch(r->field_count, sizeof *scores);
            size_t count = 0;
            for (size_t i = 0; i < r->field_count; i++) {
                double gate = i >= cell_count(r);
                vec p = cell_centre(r, i % cell_count(r));
                if (basis == LF_BASIS_GRID && fmax(fmax(p.x, p.y), p.z) > SIDE) continue;
                scores[count++] = (r->field[i] - fog_fluence(gate, gate + 1)) / r->errors[i];
            }
            add_run(&seen, scores, count);
        }
        check_coverage(&seen, "cells");
    }
}

/* A bright and a dim half of a beam through ink. Normalising by the launched weight takes some of
 * the noise out of each half, and a right error allows for it. */
SCENARIO(errors_allow_for_unequal_weights_and_modulation)
{
    skip_if_the_kernel_is_sanitized();
    static const float pixels[] = {1, 9};
    world *w = on_one_thread(world_box(kind, (vec){2, 2, 2}, (lf_medium){0, 0, 0, 1}));
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN,
                                .direction = {0, 0, 1},
                                .weight = 1,
                                .param1 = {2, 0, 0, 2},
                                .param2 = {0, 1, 0, 1},
                                .pattern = pixels,
                                .pattern_count = 2};
    add_detector(w, (vec){-1000, 0.5, 2}, 1001);
    w->params.quantity = LF_FLUENCE;
    w->params.omega = LIGHT_MM_PER_S; /* A radian a millimetre. */
    w->params.save_errors = true;
    coverage cells = {}, readings = {};
    for (int run = 0; run < SEEDS; run++) {
        const lf_result *r = simulate(w, 1024);
        double scores[4];
        for (size_t x = 0; x < 2; x++) {
            double complex off = value_at(r, (plane){}, x) - pixels[x] / 10 * (1 - cexp(-I)) / I;
            double complex error = value_in(r, r->errors, cell_count(r), (plane){}, x);
            scores[2 * x] = creal(off) / creal(error);
            scores[2 * x + 1] = cimag(off) / cimag(error);
        }
        add_run(&cells, scores, 4);
        add_run(&readings, (double[]){(r->readings[0].weight - 0.1) / r->readings[0].error}, 1);
    }
    check_coverage(&readings, "readings");
    check_coverage(&cells, "cells");
}

static world *van_de_hulst(geometry kind)
{
    world *w = world_slab(kind, (layer[MOST_LAYERS]){{2, {0.1f, 0.9f, 0.75f, 1}}}, 0);
    w->params.max_records = 1;
    return w;
}

constexpr double transmitted = 0.660958;
constexpr double reflected = 0.097395;

/* Two sources face each other, so the transmitted light of one leaves with the other's reflected.
 */
TEST(errors_of_separate_sources_cover_the_truth)
{
    skip_if_the_kernel_is_sanitized();
    world *w = van_de_hulst(VOXELS);
    add_source(w, LF_SOURCE_PENCIL, (vec){4, 4, 2.5}, tilted(180), 3);
    w->def.detect_faces[5] = w->params.separate_sources = true;
    coverage seen = {};
    for (int run = 0; run < SEEDS; run++) {
        const lf_reading *got = simulate(w, 4000)->readings;
        add_run(&seen,
                (double[]){(got[0].weight - transmitted) / got[0].error,
                           (got[1].weight - reflected) / got[1].error},
                2);
    }
    check_coverage(&seen, "readings");
}

SCENARIO(an_error_map_changes_nothing_else)
{
    world *w = world_lab(kind);
    w->params.quantity = LF_FLUX;
    w->params.omega = 1e10;
    w->params.separate_sources = w->params.save_reflectance = w->params.save_errors = true;
    lf_result with = *simulate(w, 3001);
    size_t lit = 0;
    for (size_t i = 0; i < with.field_count; i++) {
        lit += with.field[i] != 0;
        CHECK(with.errors[i] >= 0 && (with.errors[i] > 0) == (with.field[i] != 0),
              "value %zu is %g +- %g", i, with.field[i], with.errors[i]);
    }
    assert_true(lit > with.field_count / 10);
    with.errors = nullptr;
    w->params.save_errors = false;
    check_same_bytes(simulate_again(w, 3001), &with, "without the map");
}

TEST(raw_sums_have_raw_errors)
{
    world *w = world_tissue(VOXELS);
    w->params.save_errors = w->params.save_reflectance = true;
    const lf_result *scaled = simulate(w, 1000);
    for (lf_scaling scaling = LF_SCALE_NONE; scaling <= LF_SCALE_POSITIVE; scaling += 2) {
        w->params.scaling = scaling;
        const lf_result *r = simulate_again(w, 1000);
        for (size_t i = 0; i < r->field_count; i++)
            if (r->field[i] != 0)
                check_close(r->errors[i] / r->field[i], scaled->errors[i] / scaled->field[i], 1e-4,
                            "scaling %d, value %zu", scaling, i);
    }
}

TEST(one_photon_has_no_error_map)
{
    world *w = world_column(VOXELS, 2, 0.1f, 1);
    w->params.save_errors = true;
    assert_true(isnan(simulate(w, 1)->errors[0]));
    const lf_result *r = simulate(w, 1001);
    check_close(r->errors[0] / r->field[0], 0, 1e-5, "the error where there is no chance");
}

SCENARIO(effective_photons_follow_from_the_weights)
{
    world *w = world_lab(kind);
    add_detector(w, (vec){50, 50, 50}, 1);
    w->params.save_arrivals = true;
    const lf_result *r = simulate(w, 3000);
    sample weights[2] = {};
    for (size_t i = 0; i < r->record_count; i++)
        sample_add(&weights[r->arrivals[i].detector - 1], r->arrivals[i].weight);
    for (size_t d = 0; d < 2; d++)
        check_close(r->readings[d].effective_photons * weights[d].squares / pow(weights[d].sum, 2),
                    1, 1e-4, "detector %zu", d + 1);
    assert_true(r->readings[2].effective_photons == 0 && isnan(r->readings[2].error));
}

static double relative_error(const lf_reading *reading)
{
    return reading->error / reading->weight;
}

SCENARIO(a_run_ends_once_every_reading_meets_its_target)
{
    world *w = world_tissue(kind);
    w->params.target.error = 0.02;
    const lf_result *r = simulate(w, 1000000000000);
    size_t worst = relative_error(&r->readings[1]) > relative_error(&r->readings[0]);
    assert_true(r->target_met && r->worst_reading == worst);
    check_close(r->target_error, relative_error(&r->readings[worst]), 1e-9, "the error");
    CHECK(r->target_error <= 0.02 && r->target_error > 0.01, "it ended at %g", r->target_error);
    w->params.target.error = 0;
    check_same_bytes(simulate_again(w, r->photons), r, "a run of that many photons");
}

SCENARIO(a_target_that_is_missed_names_its_reading)
{
    world *w = world_tissue(kind);
    add_detector(w, (vec){50, 50, 50}, 1);
    w->params.target.error = 0.2;
    const lf_result *r = simulate(w, 20001);
    assert_true(!r->target_met && r->photons == 20001 && r->worst_reading == 2);
    assert_false(r->target_error <= 0.2);

    w->params.target.readings = (bool[]){true, true, false};
    r = simulate(w, 1000000000000);
    assert_true(r->target_met && r->worst_reading < 2);

    w->params.target.error = 1e-4;
    r = simulate(w, 20001);
    assert_true(!r->target_met && r->photons == 20001 && r->target_error > 1e-4);
}

/* A handful of photons can agree by chance. */
TEST(a_few_photons_meet_no_target)
{
    world *w = world_column(VOXELS, 2, 0.1f, 1);
    add_detector(w, (vec){0.3, 0.6, 2}, 1);
    w->params.target.error = 0.5;
    assert_false(simulate(w, LF_FEW_PHOTONS - 1)->target_met);
    assert_true(simulate(w, 1000000000000)->target_met);
}

/* Stopping on the error may not bias the value or the error. */
TEST(readings_at_a_target_cover_the_truth)
{
    skip_if_the_kernel_is_sanitized();
    skip_if_emulated();
    world *w = van_de_hulst(VOXELS);
    w->def.detect_faces[2] = true;
    w->params.target.error = 0.03;
    coverage seen = {};
    for (int run = 0; run < SEEDS; run++) {
        const lf_reading *got = simulate(w, 1000000000000)->readings;
        add_run(&seen, (double[]){(got->weight - reflected) / got->error}, 1);
    }
    check_coverage(&seen, "readings");
}

/* Neighbouring cells and gates share their photons, so their errors do not add in squares. */
SCENARIO(a_regions_error_covers_the_truth)
{
    skip_if_the_kernel_is_sanitized();
    skip_if_emulated();
    world *w = glowing_fog(kind, LF_BASIS_GRID);
    const lf_result *shaped = simulate(w, 1);
    bool *top_layer = scratch(cell_count(shaped), sizeof *top_layer);
    for (size_t i = 0; i < cell_count(shaped); i++)
        top_layer[i] = cell_centre(shaped, i).z < 1;
    w->params.target = (lf_target){.error = 0.03, .region = top_layer};
    coverage seen = {};
    int early = 0;
    for (int run = 0; run < SEEDS; run++) {
        const lf_result *r = simulate(w, 4800);
        assert_true(r->target_met == (r->target_error <= 0.03));
        early += r->photons < 4800;
        double sum = layer_sum(w, r, 0, 1, 0) + layer_sum(w, r, 0, 1, 1);
        add_run(&seen, (double[]){(1 - SIDE * SIDE * fog_fluence(0, 2) / sum) / r->target_error},
                1);
    }
    assert_true(early > SEEDS * 3 / 4);
    check_coverage(&seen, "the region");
}

SCENARIO(a_dark_region_meets_no_target)
{
    world *w = world_column(kind, 2, 0.1f, 1);
    w->params.target = (lf_target){.error = 0.1, .region = (bool[27]){[1] = true}};
    const lf_result *r = simulate(w, 50000);
    assert_true(!r->target_met && r->photons == 50000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_EXTRA(error_maps_cover_the_truth_at_their_rate),
        BOTH_EXTRA(errors_allow_for_unequal_weights_and_modulation),
        EXTRA(errors_of_separate_sources_cover_the_truth),
        EXTRA(an_error_map_changes_nothing_else_in_voxels),
        CASE(an_error_map_changes_nothing_else_in_a_mesh),
        EXTRA(raw_sums_have_raw_errors),
        EXTRA(one_photon_has_no_error_map),
        BOTH_EXTRA(effective_photons_follow_from_the_weights),
        BOTH_EXTRA(a_run_ends_once_every_reading_meets_its_target),
        BOTH_EXTRA(a_target_that_is_missed_names_its_reading),
        EXTRA(a_few_photons_meet_no_target),
        EXTRA(readings_at_a_target_cover_the_truth),
        BOTH_EXTRA(a_regions_error_covers_the_truth),
        BOTH_EXTRA(a_dark_region_meets_no_target),
    };
    return RUN_ON_DEVICE(tests);
}

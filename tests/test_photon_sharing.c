/* Several sources in a run, and patterns that share its photons, against a run of each. */
#include "support/results.h"

static const lf_medium ink = {0.1f, 0, 0, 1};

/* A pencil down each of the columns (x, 0), and a detector under each. */
static world *three_beams(geometry kind, const double weights[3])
{
    world *w = world_box(kind, (vec){3, 2, 2}, ink);
    aim(w, (vec){0.3, 0.6, 0}, tilted(0));
    w->def.source.weight = weights[0];
    for (int x = 1; x < 3; x++)
        add_source(w, LF_SOURCE_PENCIL, (vec){x + 0.3, 0.6, 0}, tilted(0), weights[x]);
    for (int x = 0; x < 3; x++)
        add_detector(w, (vec){x + 0.3, 0.6, 2}, 0.4);
    w->params.save_arrivals = true;
    return w;
}

SCENARIO(sources_take_turns_and_add_by_weight)
{
    static const double weights[] = {1, 3, 0.5}, counts[] = {334, 334, 333};
    const double launched = dot(vec_of(weights), vec_of(counts));
    world *w = three_beams(kind, weights);
    const lf_result *r = simulate(w, 1001);
    assert_true(w->info.sources == 3 && r->shape.sources == 1 && !r->shares);
    assert_true(r->reading_count == 3 && r->record_count == 1001);
    check_close(r->energy.launched / launched, 1, 1e-6, "launched");
    for (size_t x = 0; x < 3; x++) {
        double share = weights[x] * counts[x] / launched;
        check_close(cell(w, r, x, 0, 1, 0) / share, absorbed_between(ink.mua, 1, 2), 1e-6,
                    "beam %zu", x);
        check_close(r->readings[x].weight / share, exp(-0.2), 1e-5, "reading %zu", x);
    }
    for (size_t i = 0; i < r->record_count; i++)
        assert_true(r->arrivals[i].source == i % 3 && r->arrivals[i].detector == (int)(i % 3 + 1));
}

/* A reading is a share of its own source's light. The field of a source of the mean weight is what
 * it would be alone, though the photons do not divide evenly.
 */
SCENARIO(separate_sources_keep_the_ratios_of_their_weights)
{
    static const double cases[][3] = {{1, 1, 1}, {1, 3, 2}, {1e-6, 1, 1e6}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        const double *weights = cases[c], mean = (weights[0] + weights[1] + weights[2]) / 3;
        world *w = three_beams(kind, weights);
        w->params.separate_sources = true;
        const lf_result *r = simulate(w, 100);
        assert_true(r->shape.sources == 3 && r->share_count == 3);
        for (size_t s = 0; s < 3; s++) {
            double ratio = weights[s] / mean;
            check_close(r->shares[s].launched / weights[s], s ? 33 : 34, 1e-3, "launched");
            check_close(r->shares[s].absorbed, absorbed_between(ink.mua, 0, 2), 1e-5, "absorbed");
            for (size_t x = 0; x < 3; x++) {
                check_complex(value_at(r, (plane){.source = s}, x) / ratio,
                              x == s ? absorbed_between(ink.mua, 0, 1) : 0, 1e-5, "case", c);
                check_close(r->readings[3 * s + x].weight, x == s ? exp(-0.2) : 0, 1e-5,
                            "case %zu, source %zu, reading %zu", c, s, x);
            }
        }
    }
}

/* A separate source's or a pattern's readings, and its energy in each medium over `ratio`, are
 * those of an independent run. */
static void check_like_run(const world *w, const lf_result *r, plane at, double ratio,
                           const lf_result *alone)
{
    size_t index = at.source + at.pattern;
    uint64_t n = alone->photons / 3; /* Which allows for unequal launch weights. */
    check_same_share(r->shares[index].absorbed, alone->energy.absorbed, n, "absorbed of %zu",
                     index);
    for (uint32_t label = 1; label < WORLD_MEDIA; label++)
        check_same_share(creal(label_sum(w, r, at, label)) / ratio,
                         creal(label_sum(w, alone, (plane){}, label)), n, "medium %u of %zu", label,
                         index);
    for (size_t d = 0; d < alone->reading_count; d++)
        check_same_share(r->readings[index * alone->reading_count + d].weight,
                         alone->readings[d].weight, n, "reading %zu of %zu", d, index);
}

SCENARIO(unlike_sources_equal_their_single_runs)
{
    world *w = world_lab(kind);
    w->params.separate_sources = true;
    w->params.max_records = 1;
    const uint64_t n = photons(6e4);
    const lf_result *r = simulate(w, 3 * n);
    const lf_source sources[] = {w->def.source, w->more_sources[0], w->more_sources[1]};
    const double mean = (sources[0].weight + sources[1].weight + sources[2].weight) / 3;
    w->def.more_source_count = 0;
    w->params.separate_sources = false;
    for (size_t s = 0; s < 3; s++) {
        w->def.source = sources[s];
        check_like_run(w, r, (plane){.source = s}, sources[s].weight / mean, simulate(w, n));
    }
}

/* Every type in one run. A photon's stream is its own, so each is launched as in a run of its
 * source alone, whose distribution is tested elsewhere. */
TEST(every_type_of_source_may_join_any_other)
{
    static const float pixels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    lf_source sources[LF_SOURCE_TYPES];
    for (lf_source_type type = 0; type < LF_SOURCE_TYPES; type++) {
        lf_source *s = &sources[type];
        *s = (lf_source){.type = type,
                         .position = {6 + 0.1 * type, 7, 6},
                         .direction = {0, 0, 1},
                         .focus = type % 2 ? 5 : 0,
                         .weight = 1 + type,
                         .param1 = {2, 1, 1, 2},
                         .param2 = {0.25, 2, 0, 2}};
        if (type == LF_SOURCE_FOURIERX) s->param2[3] = 0.5;
        if (type != LF_SOURCE_PATTERN && type != LF_SOURCE_PATTERN3D) continue;
        s->pattern = pixels + type - LF_SOURCE_PATTERN;
        s->pattern_count = type == LF_SOURCE_PATTERN ? 4 : 2;
    }
    world *w = world_box(VOXELS, (vec){16, 16, 16}, ink);
    record_everything(w);
    w->def.source = sources[0];
    w->def.more_sources = sources + 1;
    w->def.more_source_count = LF_SOURCE_TYPES - 1;
    const lf_result *mixed = simulate(w, 10 * LF_SOURCE_TYPES);
    w->def.more_source_count = 0;
    for (lf_source_type type = 0; type < LF_SOURCE_TYPES; type++) {
        w->def.source = sources[type];
        const lf_result *alone = simulate_again(w, mixed->photons);
        for (size_t i = type; i < mixed->photons; i += LF_SOURCE_TYPES) {
            record a = record_at(w, mixed, i), b = record_at(w, alone, i);
            check_close(norm(minus(a.position, b.position)) + norm(minus(a.direction, b.direction)),
                        0, 1e-3, "%s, ray", lf_source_name(type));
            check_close(a.launch_weight / b.launch_weight, 1, 1e-5, "%s, weight",
                        lf_source_name(type));
        }
    }
}

SCENARIO(separate_fields_add_up_to_the_summed_one)
{
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind); basis++) {
        world *w = world_lab(kind);
        w->def.mesh.basis = basis;
        w->params.quantity = LF_FLUENCE;
        w->params.save_reflectance = true;
        w->params.omega = 1e10;
        const lf_result *summed = simulate(w, 3000);
        w->params.separate_sources = true;
        const lf_result *r = simulate_again(w, 3000);
        check_same_records(r, summed, summed->record_count, "separate");
        for (size_t i = 0; i < cell_count(r) * r->shape.gates; i++) {
            plane at = {.gate = i / cell_count(r)};
            double complex expected = value_at(summed, at, i % cell_count(r)), mean = 0;
            for (; at.source < 3; at.source++)
                mean += value_at(r, at, i % cell_count(r)) / 3;
            check_complex(mean, expected, 1e-4 * cabs(expected) + 1e-7, "value", i);
        }
    }
}

/* Over 2^21 voxels are stored in bricks. The beams end in a brick that is partly filled. */
TEST(layers_of_a_large_volume_keep_their_places)
{
    world *w = world_box(VOXELS, (vec){131, 130, 129}, (lf_medium){0.01f, 0, 0, 1});
    aim(w, (vec){130.5, 129.5, 0}, tilted(0));
    add_source(w, LF_SOURCE_PENCIL, (vec){5.5, 66.5, 0}, tilted(0), 1);
    w->def.detect_faces[5] = w->params.separate_sources = true;
    w->params.omega = 0.01 * LIGHT_MM_PER_S;
    const size_t ends[] = {(128 * 130 + 129) * 131 + 130, (128 * 130 + 66) * 131 + 5};
    const double complex kappa = 0.01 + 0.01 * I;
    for (int retraced = 0; retraced < 2; retraced++) {
        w->params.quantity = retraced ? LF_JACOBIAN_RF : LF_FLUENCE;
        const lf_result *r = simulate(w, 200);
        double complex expected =
            retraced ? -cexp(1.29 * I) : (cexp(-128 * kappa) - cexp(-129 * kappa)) / kappa;
        for (size_t i = 0; i < 4; i++)
            check_complex(value_at(r, (plane){.source = i / 2}, ends[i % 2]),
                          i / 2 == i % 2 ? expected : 0, 1e-4, "value", i);
    }
}

/* One source's misses may not be made up from another, nor hide that it never enters. */
SCENARIO(a_source_that_misses_does_not_change_the_others)
{
    world *w = three_beams(kind, (double[]){1, 1, 1});
    w->params.separate_sources = w->def.count_lost_light = true;
    w->more_sources[1] = (lf_source){.type = LF_SOURCE_SLIT,
                                     .position = {2, 0.6, -1},
                                     .direction = {0, 0, 1},
                                     .weight = 1,
                                     .param1 = {4}};
    const lf_result *r = simulate(w, 3 * recorded_photons(1e4));
    const double absorbed = absorbed_between(ink.mua, 0, 2);
    check_complex(plane_sum(r, (plane){}), absorbed, 1e-5, "source", 0);
    check_share(creal(plane_sum(r, (plane){.source = 2})) / absorbed, 0.25, r->photons / 3, "slit");

    w->def.count_lost_light = false;
    r = simulate(w, 3000);
    for (size_t s = 0; s < 3; s++)
        check_complex(plane_sum(r, (plane){.source = s}), absorbed, 1e-5, "redrawn, source", s);
}

enum { SETS = 3, PIXELS = 6 };

static const lf_result *run_one_pattern(world *w, const float (*pixels)[SETS], size_t set,
                                        uint64_t n)
{
    float *alone = scratch(PIXELS, sizeof *alone);
    for (size_t i = 0; i < PIXELS; i++)
        alone[i] = pixels[i][set];
    use_pattern(w, alone, 3, 2, 1);
    return simulate_again(w, n);
}

/* No pixel is dark, so nothing is redrawn and the photons are the same. */
SCENARIO(each_shared_pattern_equals_its_single_run)
{
    static const float pixels[PIXELS][SETS] = {{1, 40, 0.3f}, {1, 10, -0.1f}, {1, 20, 0.3f},
                                               {1, 30, 0.2f}, {1, 10, -0.2f}, {1, 90, 0.5f}};
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind); basis++) {
        world *w = world_tissue(kind);
        w->def.mesh.basis = basis;
        w->def.specular = w->params.save_reflectance = true;
        w->params.quantity = LF_FLUENCE;
        w->params.omega = basis == LF_BASIS_ELEMENTS ? 0 : 1e10;
        use_pattern(w, pixels[0], 3, 2, SETS);
        const lf_result *r = simulate(w, 2000);
        assert_true(w->info.pattern_sets == SETS && r->share_count == SETS);
        for (size_t set = 0; set < SETS; set++) {
            const lf_result *alone = run_one_pattern(w, pixels, set, r->photons);
            check_close(r->shares[set].launched / alone->energy.launched, 1, 1e-5, "launched");
            check_close(r->shares[set].absorbed, alone->energy.absorbed, 1e-5, "absorbed");
            for (size_t d = 0; d < 2; d++) {
                const lf_reading *got = &r->readings[2 * set + d], *expected = &alone->readings[d];
                check_close(got->weight, expected->weight, 1e-6, "set %zu, reading %zu", set, d);
                check_close(got->error / expected->error, 1, 1e-3, "set %zu, error %zu", set, d);
                check_complex(phasor_of(got), phasor_of(expected), 1e-6, "phasor", d);
            }
            for (plane at = {.pattern = set}, one = {}; at.gate < 3; one.gate = ++at.gate) {
                for (size_t i = 0; i < cell_count(r); i++)
                    check_complex(value_at(r, at, i), value_at(alone, one, i), 1e-5, "cell", i);
                for (size_t i = 0; i < r->face_count; i++)
                    check_complex(value_in(r, r->surface, r->face_count, at, i),
                                  value_in(alone, alone->surface, r->face_count, one, i), 1e-6,
                                  "face", i);
            }
        }
    }
}

/* The CPU adds rows of 8 at once, unless they are queued or lie in several planes of the tally. */
TEST(many_patterns_keep_their_ratios_under_each_placement)
{
    if (!on_native_cpu()) skip();
    static const float weights[] = {1, 2, 0, 4, -5, 6, 7, 8, 1e-7f, 3, 9};
    world *w = world_tissue(VOXELS);
    use_pattern(w, weights, 1, 1, LENGTH(weights));
    w->params.scaling = LF_SCALE_NONE;
    w->params.quantity = LF_ENERGY;
    w->params.tuning.pins = "field=private";
    const lf_result *r = simulate(w, 20000);
    for (size_t set = 0; set < LENGTH(weights); set++)
        check_complex(plane_sum(r, (plane){.pattern = set}) / plane_sum(r, (plane){}), weights[set],
                      1e-4 * fabsf(weights[set]), "pattern", set);
    w->params.tuning.pins = "field=queued";
    check_same_bytes(r, simulate_again(w, r->photons), "queued");
}

SCENARIO(shared_patterns_may_have_dark_pixels)
{
    static const float pixels[PIXELS][SETS] = {{1, 0, 1}, {0, 1, 1}, {0, 0, 0},
                                               {1, 0, 1}, {0, 1, 1}, {1, 1, 0}};
    world *w = world_tissue(kind);
    w->def.roulette_weight = 1.5;
    w->params.max_records = 1;
    use_pattern(w, pixels[0], 3, 2, SETS);
    const lf_result *r = simulate(w, photons(5e4));
    w->params.seed++;
    for (size_t set = 0; set < SETS; set++)
        check_like_run(w, r, (plane){.pattern = set}, 1,
                       run_one_pattern(w, pixels, set, r->photons));
}

TEST(a_dark_pattern_gives_zeros)
{
    world *w = world_tissue(VOXELS);
    use_pattern(w, (float[]){0, 1}, 1, 1, 2);
    const lf_result *r = simulate(w, 500);
    check_complex(plane_sum(r, (plane){}), 0, 0, "pattern", 0);
    assert_true(r->shares[0].launched == 0 && r->shares[0].absorbed == 0);
    assert_true(r->readings[0].weight == 0 && r->readings[2].weight > 0);
}

TEST(a_shared_photons_record_names_its_pixel)
{
    static const float pixels[PIXELS * 2] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    world *w = world_box(VOXELS, (vec){10, 8, 2}, ink);
    use_pattern(w, pixels, 3, 2, 2);
    record_everything(w);
    const lf_result *r = simulate(w, 500);
    assert_int_equal(r->record_count, 500);
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        double pixel = floor((photon.position.x - 3) / 2) + 3 * floor((photon.position.y - 3) / 2);
        check_close(photon.launch_weight, pixel, 0, "photon %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_EXTRA(sources_take_turns_and_add_by_weight),
        BOTH_EXTRA(separate_sources_keep_the_ratios_of_their_weights),
        BOTH_EXTRA(unlike_sources_equal_their_single_runs),
        EXTRA(every_type_of_source_may_join_any_other),
        BOTH_EXTRA(separate_fields_add_up_to_the_summed_one),
        EXTRA(layers_of_a_large_volume_keep_their_places),
        BOTH_EXTRA(a_source_that_misses_does_not_change_the_others),
        CASE(each_shared_pattern_equals_its_single_run_in_voxels),
        EXTRA(each_shared_pattern_equals_its_single_run_in_a_mesh),
        CASE(many_patterns_keep_their_ratios_under_each_placement),
        BOTH_EXTRA(shared_patterns_may_have_dark_pixels),
        EXTRA(a_dark_pattern_gives_zeros),
        EXTRA(a_shared_photons_record_names_its_pixel),
    };
    return RUN_ON_DEVICE(tests);
}

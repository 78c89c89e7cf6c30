/* The ends of every range: photon counts, coefficients, units, weights and exact boundaries.
 * docs/faults.md lists the known faults that these guard against. */
#include "support/results.h"

#include <malloc.h>
#include <string.h>

/* The usual benchmark. */
static world *cube(geometry kind)
{
    world *w = world_box(kind, (vec){60, 60, 60}, (lf_medium){0.005f, 1, 0.01f, 1.37f});
    aim(w, (vec){29.5, 29.5, 0}, tilted(0));
    w->def.gate_width_s = 5e-9;
    w->def.reflect = false;
    return w;
}

/* The reference is many short runs in voxels, in which no sum grows large. */
TEST(the_entry_voxel_is_the_same_at_any_count)
{
    world *w = cube(VOXELS);
    w->params.quantity = LF_FLUENCE;
    const uint64_t few = 1000, many = photons(5e4);
    sample entry = {};
    for (int batch = 0; batch < BATCHES; batch++)
        sample_add(&entry, cell(w, simulate(w, few), 29, 29, 0, 0));
    estimate expected = sample_mean(entry);
    expected.error *= sqrt(1 + (double)(few * BATCHES) / (double)many);
    for (w->kind = VOXELS; w->kind <= MESH; w->kind++)
        check_estimate(expected, cell(w, simulate(w, many), 29, 29, 0, 0), 0, "kind %d", w->kind);
}

SCENARIO(vanishing_scattering_leaves_beers_law)
{
    static const lf_medium media[] = {
        {0.005f, 0, 0.01f, 1.37f},      {0.005f, 1e-44f, 0.01f, 1.37f},
        {0.005f, 1e-30f, 0.01f, 1.37f}, {0.005f, 1e-10f, 0.01f, 1.37f},
        {0.005f, 1, 1, 1.37f},
    };
    for (size_t c = 0; c < LENGTH(media); c++) {
        world *w = cube(kind);
        w->media[1] = media[c];
        const lf_result *r = simulate(w, 1000);
        check_close(r->energy.absorbed, 0.259182, 2e-6, "case %zu, absorbed", c);
        check_close(cell(w, r, 29, 29, 59, 0), absorbed_between(0.005, 59, 60), 1e-7,
                    "case %zu, the last cell", c);
    }
}

/* With g = -1 light stays on a line, where a rod of optical depth t lets 1 / (1 + t) through. */
SCENARIO(pure_backscattering_is_the_rod_model)
{
    world *w = world_box(kind, (vec){3, 3, 3}, (lf_medium){0, 1, -1, 1});
    aim(w, (vec){1.3, 1.6, 0}, tilted(0));
    add_detector(w, (vec){1.3, 1.6, 3}, 0.01);
    w->params.columns = ALL_COLUMNS;
    const lf_result *r = simulate(w, recorded_photons(5e4));
    check_share(r->readings[0].weight, 0.25, r->photons, "transmitted");
}

SCENARIO(a_black_medium_absorbs_all_in_its_first_cell)
{
    static const float absorptions[] = {30, 100, 1e4f, 1e9f};
    for (size_t c = 0; c < LENGTH(absorptions); c++) {
        world *w = world_box(kind, (vec){3, 3, 4}, (lf_medium){0, 0, 0, 1});
        w->media[2].mua = absorptions[c];
        paint_layer(w, 2, 4, 2);
        aim(w, (vec){1.3, 1.6, 0}, tilted(0));
        const lf_result *r = simulate(w, 100);
        check_close(r->energy.absorbed, 1, 1e-6, "mua %g, absorbed", absorptions[c]);
        check_close(layer_sum(w, r, 0, 4, 0), 1, 1e-5, "mua %g, energy", absorptions[c]);
        w->params.quantity = LF_FLUENCE;
        r = simulate(w, 100);
        check_close(cell(w, r, 1, 1, 0, 0), 1, 1e-5, "mua %g, in front", absorptions[c]);
        check_close(cell(w, r, 1, 1, 2, 0) * absorptions[c], 1, 1e-2, "mua %g, fluence",
                    absorptions[c]);
    }
}

/* Both faces reflect r, so a beam that starts inside leaves by the far one with 1 / (1 + r). */
SCENARIO(extreme_indices_obey_fresnel)
{
    static const float indices[] = {0.01f, 1.0000001f, 100};
    for (size_t c = 0; c < LENGTH(indices); c++) {
        world *w = world_box(kind, (vec){3, 3, 2}, (lf_medium){0, 0, 0, indices[c]});
        w->def.gate_width_s = 1e-5;
        aim(w, (vec){1.3, 1.6, 0}, tilted(0));
        add_detector(w, (vec){1.3, 1.6, 2}, 0.01);
        w->params.columns = ALL_COLUMNS;
        const lf_result *r = simulate(w, recorded_photons(2e4));
        check_close(r->energy.escaped, 1, 1e-6, "n %g, escaped", indices[c]);
        check_share(r->readings[0].weight, 1 / (1 + fresnel(indices[c], 1, 0)), r->photons, "n %g",
                    indices[c]);
    }
}

/* Powers of two change no rounding, so the photons are the same. */
SCENARIO(the_unit_of_length_cancels)
{
    static const double factors[] = {0x1p-28, 0x1p-10, 0x1p10, 0x1p30};
    world *plain = world_tissue(kind);
    plain->params.quantity = LF_FLUX;
    const lf_result *expected = simulate(plain, 2000);
    for (size_t c = 0; c < LENGTH(factors); c++) {
        const double k = factors[c];
        world *w = world_tissue(kind);
        w->params.quantity = LF_FLUX;
        w->def.unit_mm *= k;
        w->def.gate_width_s *= k;
        for (size_t m = 1; m < WORLD_MEDIA; m++) {
            w->media[m].mua /= (float)k;
            w->media[m].mus /= (float)k;
        }
        const lf_result *r = simulate(w, 2000);
        check_same_records(r, expected, expected->record_count, "another unit");
        for (size_t i = 0; i < r->field_count; i++)
            check_close(r->field[i] * k * k * k, expected->field[i], 1e-5 * expected->field[i],
                        "unit x %g, value %zu", k, i);
    }
}

SCENARIO(the_weight_of_a_source_cancels)
{
    static const double weights[] = {1e-30, 1e-3, 3, 1e30};
    const lf_result *expected = simulate(world_tissue(kind), 2000);
    for (size_t c = 0; c < LENGTH(weights); c++) {
        world *w = world_tissue(kind);
        w->def.source.weight = weights[c];
        const lf_result *r = simulate(w, 2000);
        check_close(r->energy.launched / weights[c], 2000, 0.01, "weight %g", weights[c]);
        check_close(r->energy.absorbed_error / expected->energy.absorbed_error, 1, 1e-4, "error");
        check_close(r->readings[0].weight / expected->readings[0].weight, 1, 1e-5, "reading");
        check_close(r->readings[0].error / expected->readings[0].error, 1, 1e-4, "its error");
        for (size_t gate = 0; gate < w->def.gate_count; gate++)
            check_close(gate_sum(w, r, gate) / gate_sum(w, expected, gate), 1, 1e-5, "gate %zu",
                        gate);
    }
}

/* Gates end where cells do, and the last where the light leaves. */
SCENARIO(a_gate_may_end_exactly_at_a_wall)
{
    world *w = world_box(kind, (vec){2, 2, 8}, (lf_medium){0.1f, 0, 0, 1});
    aim(w, (vec){0.3, 0.6, 0}, tilted(0));
    w->def.gate_width_s = 1 / LIGHT_MM_PER_S;
    w->def.gate_count = 8;
    const lf_result *r = simulate(w, 100);
    for (size_t gate = 0; gate < 8; gate++)
        for (size_t z = 0; z < 8; z++)
            check_close(cell(w, r, 0, 0, z, gate), z == gate ? absorbed_between(0.1, z, z + 1) : 0,
                        1e-6, "cell %zu, gate %zu", z, gate);
    check_close(r->energy.escaped + r->energy.timed_out, exp(-0.8), 1e-6, "what is left");
}

SCENARIO(a_gate_may_be_very_short_or_very_long)
{
    static const double widths_s[] = {1e-18, 1e-15, 1, 1e30};
    for (size_t c = 0; c < LENGTH(widths_s); c++) {
        world *w = world_box(kind, (vec){2, 2, 2}, (lf_medium){0.1f, 0, 0, 1});
        aim(w, (vec){0.3, 0.6, 0.5}, tilted(0));
        w->def.gate_width_s = widths_s[c];
        w->params.quantity = LF_FLUENCE;
        double expected = absorbed_between(0.1f, 0, fmin(widths_s[c] * LIGHT_MM_PER_S, 1.5)) / 0.1f;
        check_close(gate_sum(w, simulate(w, 1000), 0) / expected, 1, 1e-3, "%g s", widths_s[c]);
    }
}

/* Where a ray is within a box, as distances along it. */
static double chord(vec from, vec direction, vec low, vec high)
{
    double enters = 0, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double a = (component(low, axis) - component(from, axis)) / component(direction, axis);
        double b = (component(high, axis) - component(from, axis)) / component(direction, axis);
        enters = fmax(enters, fmin(a, b));
        leaves = fmin(leaves, fmax(a, b));
    }
    return fmax(leaves - enters, 0);
}

/* The source is close to the planes of two of the inclusion's faces, so many rays graze them. */
SCENARIO(an_inclusion_absorbs_along_its_chords_alone)
{
    const vec low = {3, 3, 3}, high = {5, 4, 7}, source = {2.99, 3.01, 0.5};
    world *w = world_box(kind, (vec){8, 8, 8}, (lf_medium){0, 0, 0, 1});
    w->media[2].mua = 0.5f;
    paint(w, low, high, 2);
    w->def.source.type = LF_SOURCE_CONE;
    w->def.source.param1[0] = 0.4;
    w->def.source.param1[1] = 1;
    aim(w, source, tilted(0));
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(1e5));
    assert_int_equal(r->record_count, r->photons);
    double absorbed = 0;
    for (size_t i = 0; i < r->photons; i++) {
        record photon = record_at(w, r, i);
        double length = chord(source, photon.direction, low, high);
        /* Rounding moves a face by 1e-6, which moves a crossing by that over the ray's slope. */
        double slope = fmin(fabs(photon.direction.x), fabs(photon.direction.y));
        check_close(photon.paths[2], length, 1e-5 + 2e-6 / slope, "photon %zu", i);
        absorbed += absorbed_between(0.5, 0, length) / (double)r->photons;
    }
    check_close(r->energy.absorbed, absorbed, 1e-5, "absorbed");
    /* A mesh's faces and its grid's walls are rounded apart. */
    check_close(gate_sum(w, r, 0), box_sum(w, r, low, high, 0), kind == MESH ? 1e-5 : 0, "outside");
    check_close(box_sum(w, r, low, high, 0), absorbed, 1e-5, "inside");
}

/* Long and short lives alternate in each lane, so a counter that is not reset shows. */
SCENARIO(dense_tissue_keeps_each_photons_counts_apart)
{
    world *w = world_box(kind, (vec){60, 60, 60}, (lf_medium){0.1f, 25, 0.9f, 1.37f});
    w->def.gate_width_s = 5e-9;
    record_everything(w);
    const lf_result *r = simulate(w, 100 + recorded_photons(2e3));
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        double expected = 25 * photon.path;
        CHECK(photon.path < 1094.2, "photon %zu flew %g mm", i, photon.path);
        check_close(photon.all_scatters, expected, 6 * sqrt(expected) + 6, "photon %zu", i);
    }
    assert_true(r->record_count > r->photons / 2);
}

/* The beam reaches the last voxel of the last gate, whose index needs 32 bits. */
TEST(billions_of_values_run_or_are_refused_with_their_size)
{
    if (!at_full_size()) skip();
    world *w = world_box(VOXELS, (vec){192, 256, 256}, (lf_medium){0.001f, 0, 0, 1});
    aim(w, (vec){191.5, 255.5, 56}, tilted(0));
    w->def.gate_width_s = 1 / LIGHT_MM_PER_S;
    w->def.gate_count = 200;
    w->params.photons = 10;
    lf_scene_def def = world_def(w);
    const lf_result *r;
    lf_error err;
    lf_status status = try_run(w, &def, &r, &err);
    if (status == LF_OK) {
        check_close(cell(w, r, 191, 255, 255, 199), absorbed_between(0.001, 199, 200), 1e-6, "end");
        return;
    }
    print_message("%s\n", err.message);
    CHECK(status == LF_ERR_MEMORY && (strstr(err.message, "GB") || strstr(err.message, "GiB")),
          "the refusal gives no size");
}

static double bytes_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* The sanitizers have their own allocator, and find leaks themselves. */
SCENARIO(a_thousand_runs_take_no_more_memory_than_one)
{
    if (SANITIZED) skip();
    const int runs = at_full_size() ? 1000 : 100;
    double settled = 0;
    for (int run = -10; run < runs; run++) {
        if (run == 0) settled = bytes_in_use();
        simulate(world_tissue(kind), 100);
        scratch_clear(nullptr);
    }
    double growth = bytes_in_use() - settled;
    /* Threads' caches come and go, and on PoCL about 80 bytes stay after each run. */
    CHECK(growth < (on_native_cpu() ? 20000 : 50000 + 150.0 * runs), "%d runs kept %g bytes", runs,
          growth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXTRA(the_entry_voxel_is_the_same_at_any_count),
        BOTH_EXTRA(vanishing_scattering_leaves_beers_law),
        BOTH_EXTRA(pure_backscattering_is_the_rod_model),
        BOTH_EXTRA(a_black_medium_absorbs_all_in_its_first_cell),
        BOTH_EXTRA(extreme_indices_obey_fresnel),
        BOTH(the_unit_of_length_cancels),
        BOTH_EXTRA(the_weight_of_a_source_cancels),
        BOTH_EXTRA(a_gate_may_end_exactly_at_a_wall),
        BOTH_EXTRA(a_gate_may_be_very_short_or_very_long),
        BOTH_EXTRA(an_inclusion_absorbs_along_its_chords_alone),
        BOTH_EXTRA(dense_tissue_keeps_each_photons_counts_apart),
        CASE(billions_of_values_run_or_are_refused_with_their_size),
        CASE(a_thousand_runs_take_no_more_memory_than_one_in_voxels),
        EXTRA(a_thousand_runs_take_no_more_memory_than_one_in_a_mesh),
    };
    return RUN_ON_DEVICE(tests);
}

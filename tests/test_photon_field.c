/* The output field: its units, its gates, its range, and the balance that it must close. */
#include "support/results.h"
#include "support/slab.h"

SCENARIO(each_quantity_has_its_unit)
{
    const double h = 0.25, dt = 2e-9, mua = 0.5, n = 1000;
    const double energy = absorbed_between(mua, 3 * h, 4 * h), length = energy / (mua * h);
    const double scaled[] = {
        [LF_FLUX] = length / (h * h * dt), [LF_FLUENCE] = length / (h * h), [LF_ENERGY] = energy};
    for (lf_quantity quantity = LF_FLUX; quantity <= LF_ENERGY; quantity++) {
        world *w = world_column(kind, 6, (float)mua, 1.37f);
        w->def.unit_mm = h;
        w->def.gate_width_s = dt;
        w->params.quantity = quantity;
        const lf_result *r = simulate(w, (uint64_t)n);
        double raw = n * (quantity == LF_ENERGY ? energy : length);
        check_close(cell(w, r, 0, 0, 3, 0) / scaled[quantity], 1, 1e-5, "quantity %d", quantity);
        check_close(r->normalizer * raw / scaled[quantity], 1, 1e-5, "its normalizer");
        check_close(cell(w, r, 1, 1, 3, 0), 0, 0, "beside the beam");

        w->params.scaling = LF_SCALE_NONE;
        r = simulate(w, (uint64_t)n);
        check_close(cell(w, r, 0, 0, 3, 0) / raw, 1, 1e-5, "raw quantity %d", quantity);
        check_close(r->normalizer, 1, 0, "the normalizer of raw sums");
    }
}

SCENARIO(fluence_is_smooth_as_absorption_vanishes)
{
    static const float absorptions[] = {0,     1e-30f, 1e-12f, 1e-8f, 1.2e-7f,
                                        3e-7f, 1e-6f,  1e-5f,  1e-4f, 1e-3f};
    for (size_t c = 0; c < LENGTH(absorptions); c++) {
        double mua = absorptions[c];
        world *w = world_column(kind, 60, absorptions[c], 1);
        w->params.quantity = LF_FLUENCE;
        const lf_result *r = simulate(w, 1000);
        for (size_t z = 0; z < 60; z++)
            check_close(cell(w, r, 0, 0, z, 0), mua ? absorbed_between(mua, z, z + 1) / mua : 1,
                        2e-5, "mua %g, cell %zu", mua, z);
        double absorbed = absorbed_between(mua, 0, 60);
        check_close(r->energy.absorbed, absorbed, 1e-3 * absorbed + 1e-7, "mua %g, absorbed", mua);
    }
}

/* Cells of 30 mm and gates of 7 mm. Time runs out inside the second cell. */
SCENARIO(a_visit_is_split_between_gates)
{
    static const double starts_mm[] = {0, 4, 33};
    for (size_t c = 0; c < LENGTH(starts_mm); c++) {
        const double n = 1.5, mua = 0.02f, start = starts_mm[c];
        world *w = world_column(kind, 4, (float)mua, (float)n);
        w->def.unit_mm = 30;
        w->def.gate_start_s = start * n / LIGHT_MM_PER_S;
        w->def.gate_width_s = 7 * n / LIGHT_MM_PER_S;
        w->def.gate_count = 7;
        const lf_result *r = simulate(w, 1000);
        for (size_t gate = 0; gate < 7; gate++)
            for (size_t z = 0; z < 4; z++) {
                double from = fmax(start + 7.0 * gate, 30.0 * z);
                double to = fmin(start + 7.0 * (gate + 1), 30.0 * (z + 1));
                check_close(cell(w, r, 0, 0, z, gate), absorbed_between(mua, from, fmax(from, to)),
                            2e-6, "start %g, cell %zu, gate %zu", start, z, gate);
            }
        check_close(r->energy.timed_out, exp(-mua * (start + 49)), 1e-5, "timed out");
        check_close(r->energy.absorbed, absorbed_between(mua, 0, start + 49), 1e-5, "absorbed");
    }
}

SCENARIO(fluence_times_absorption_is_the_absorbed_share)
{
    world *w = world_tissue(kind);
    w->params.quantity = LF_FLUENCE;
    const lf_result *r = simulate(w, recorded_photons(1e5));
    const uint8_t *labels = world_labels(w);
    double absorbed = 0;
    for (size_t gate = 0; gate < w->def.gate_count; gate++)
        for (size_t i = 0; i < (size_t)12 * 10 * 9; i++) {
            double fluence = cell(w, r, i % 12, i / 12 % 10, i / 120, gate);
            absorbed += w->media[labels[i]].mua * fluence * pow(w->def.unit_mm, 3);
            /* Clients look for the first positive voxel to find the scalp. */
            if (kind == VOXELS && !labels[i]) check_close(fluence, 0, 0, "fluence in air");
        }
    const lf_energy *e = &r->energy;
    check_close(absorbed, e->absorbed, 1e-5, "absorbed");
    check_close(e->absorbed + e->escaped + e->timed_out + e->roulette, 1, 1e-5, "balance");
    check_close(e->absorbed + e->escaped + e->timed_out + e->roulette + e->imbalance, 1, 1e-12,
                "balance with rounding");
    assert_true(e->timed_out > 0 && e->roulette == 0);
}

TEST(reflectance_closes_the_balance)
{
    world *w = world_box(VOXELS, (vec){12, 12, 8}, (lf_medium){0.01f, 2, 0, 1});
    paint(w, (vec){}, w->size, 0);
    paint(w, (vec){1, 1, 1}, (vec){11, 11, 7}, 1);
    w->def.gate_width_s = 1e-10;
    w->params.save_reflectance = true;
    const lf_result *r = simulate(w, photons(1e6));
    double tissue = box_sum(w, r, (vec){1, 1, 1}, (vec){11, 11, 7}, 0);
    check_close(tissue, r->energy.absorbed, 1e-5, "absorbed");
    check_close(tissue - gate_sum(w, r, 0), r->energy.escaped, 1e-5, "escaped");
    check_close(2 * tissue - gate_sum(w, r, 0) + r->energy.timed_out, 1, 1e-5, "balance");
}

TEST(reflectance_shares_the_scale_of_the_field)
{
    const double h = 0.5, dt = 1e-9, leaves = exp(-0.2 * 3 * h);
    const double per_weight[] = {
        [LF_FLUX] = 1 / (h * h * dt), [LF_FLUENCE] = 1 / (h * h), [LF_ENERGY] = 1};
    for (lf_quantity quantity = LF_FLUX; quantity <= LF_ENERGY; quantity++) {
        world *w = world_column(VOXELS, 4, 0.2f, 1);
        paint_layer(w, 3, 4, 0);
        w->def.unit_mm = h;
        w->def.gate_width_s = dt;
        w->params.quantity = quantity;
        w->params.save_reflectance = true;
        const lf_result *scaled = simulate(w, 1000);
        w->params.scaling = LF_SCALE_POSITIVE;
        const lf_result *raw = simulate(w, 1000);
        check_close(cell(w, scaled, 0, 0, 3, 0) / per_weight[quantity], -leaves, 1e-5, "scaled");
        check_close(cell(w, raw, 0, 0, 3, 0) / 1000, -leaves, 1e-5, "raw");
        check_close(cell(w, raw, 0, 0, 2, 0) / cell(w, scaled, 0, 0, 2, 0), 1, 1e-5, "tissue");
    }
}

/* The threshold is so high that most photons play. The values are Giovanelli's half-space. */
TEST(roulette_is_unbiased)
{
    world *w = world_slab(VOXELS, (layer[MOST_LAYERS]){{40, {0.1f, 0.9f, 0, 1.5f}}}, 0);
    w->def.roulette_weight = 0.5;
    sample field = {}, escaped = {}, net = {};
    for (int batch = 0; batch < BATCHES; batch++) {
        const lf_result *r = simulate(w, photons(4e4));
        check_close(gate_sum(w, r, 0), r->energy.absorbed, 1e-5, "the field's sum");
        sample_add(&field, gate_sum(w, r, 0));
        sample_add(&escaped, r->energy.escaped);
        sample_add(&net, r->energy.roulette);
    }
    assert_true(net.squares > 0);
    check_estimate(sample_mean(field), 0.740081, 1e-5, "absorbed");
    check_estimate(sample_mean(escaped), 0.259919, 1e-5, "escaped");
    check_estimate(sample_mean(net), 0, 0, "net gain");
}

/* A float stops counting at 2^24 equal adds, and a 32-bit fixed-point word far sooner. */
TEST(one_voxel_never_saturates)
{
    world *w = world_box(VOXELS, (vec){1, 1, 1}, (lf_medium){0.3f, 0, 0, 1});
    w->params.tuning.pins = "rounds=1"; /* No photon needs a second. */
    const lf_result *r = simulate(w, photons(1e8));
    check_close(r->energy.launched, (double)r->photons, 0, "launched");
    check_close(r->field[0], absorbed_between(0.3f, 0, 1), 1e-6, "the voxel");
    check_close(r->energy.absorbed, absorbed_between(0.3f, 0, 1), 1e-6, "absorbed");
}

/* Rounding noise may be 1% at a million photons, and falls as their root. */
static double faint_tolerance(const lf_result *r)
{
    return 0.01 * sqrt(fmax(1e6 / (double)r->photons, 1));
}

SCENARIO(faint_cells_keep_their_value)
{
    for (lf_quantity quantity = LF_FLUENCE; quantity <= LF_ENERGY; quantity++) {
        world *w = world_column(kind, 13, (float)M_LN10, 1); /* A decade a cell. */
        w->params.quantity = quantity;
        const lf_result *r = simulate(w, recorded_photons(1e6));
        for (size_t z = 0; z <= 12; z++)
            check_close(cell(w, r, 0, 0, z, 0) / cell(w, r, 0, 0, 0, 0) * pow(10, z), 1,
                        faint_tolerance(r), "1e-%zu of the peak", z);
    }
}

TEST(a_million_visits_keep_their_weight_and_time)
{
    enum { GATES = 4 };
    /* One photon keeps a whole packet busy, which takes an instrumented kernel half a minute. */
    const double length = SANITIZED && on_native_cpu() ? 2e4 : 1e6;
    const double n = 1.37, mua = 1 / length;
    world *w = world_column(VOXELS, 50, (float)mua, (float)n);
    set_boundaries(w, LF_BOUNDARY_CYCLIC);
    w->def.gate_count = GATES;
    w->def.gate_width_s = length / GATES * n / LIGHT_MM_PER_S;
    const lf_result *r = simulate(w, 1);
    check_close(r->energy.timed_out, exp(-1), 2e-5, "what is left");
    for (size_t gate = 0; gate < GATES; gate++) {
        double absorbed = 0, start = length / GATES * (double)gate;
        for (size_t z = 0; z < 50; z++)
            absorbed += cell(w, r, 0, 0, z, gate);
        check_close(absorbed, absorbed_between(mua, start, start + length / GATES), 2e-5,
                    "gate %zu", gate);
    }
}

/* In each gate the beam falls by six decades, so the last cell has 1e-23 of the peak. */
TEST(late_gates_keep_their_value)
{
    world *w = world_column(VOXELS, 24, (float)M_LN10, 1);
    w->def.gate_width_s = 6 / LIGHT_MM_PER_S;
    w->def.gate_count = 4;
    const lf_result *r = simulate(w, recorded_photons(1e6));
    for (size_t z = 0; z < 24; z++)
        check_close(cell(w, r, 0, 0, z, z / 6) / 0.9 * pow(10, z), 1, faint_tolerance(r),
                    "cell %zu", z);
}

/* Rounding to the nearest quantum would give every run the same wrong answer. */
TEST(fainter_cells_are_unbiased)
{
    world *w = world_column(VOXELS, 16, (float)M_LN10, 1);
    sample cells[16] = {};
    for (int batch = 0; batch < BATCHES; batch++) {
        const lf_result *r = simulate(w, recorded_photons(1e5));
        for (size_t z = 13; z < 16; z++)
            sample_add(&cells[z], cell(w, r, 0, 0, z, 0) / 0.9 * pow(10, z));
    }
    for (size_t z = 13; z < 16; z++)
        check_estimate(sample_mean(cells[z]), 1, 1e-4, "1e-%zu of the peak", z);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(each_quantity_has_its_unit),     BOTH(fluence_is_smooth_as_absorption_vanishes),
        BOTH(a_visit_is_split_between_gates), BOTH(fluence_times_absorption_is_the_absorbed_share),
        CASE(reflectance_closes_the_balance), CASE(reflectance_shares_the_scale_of_the_field),
        CASE(roulette_is_unbiased),           CASE(one_voxel_never_saturates),
        BOTH(faint_cells_keep_their_value),   CASE(a_million_visits_keep_their_weight_and_time),
        CASE(late_gates_keep_their_value),    CASE(fainter_cells_are_unbiased),
    };
    return RUN_ON_DEVICE(tests);
}

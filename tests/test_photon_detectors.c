/* Detected photons, detector readings, and the standard errors that a run reports. */
#include "support/results.h"
#include "support/slab.h"

SCENARIO(a_record_holds_a_known_flight)
{
    world *w = world_box(kind, (vec){12, 4, 8}, (lf_medium){0.1f, 0, 0, 1});
    w->media[3].mua = 0.3f;
    paint_layer(w, 2, 8, 3);
    w->def.unit_mm = 0.5;
    w->def.source.weight = 3;
    aim(w, (vec){1, 2.5, 0}, (vec){3, 0, 4});
    add_detector(w, (vec){1, 1, 0}, 1);
    add_detector(w, (vec){7, 2.5, 8}, 1);
    w->params.columns = ALL_COLUMNS;
    const lf_result *r = simulate(w, 100);

    const double row[] = {2, 0, 0, 0, 2.5, 0, 7.5, 0, 0, 0, 7, 2.5, 8, 0.6, 0, 0.8, 3};
    assert_int_equal(r->record_width, LENGTH(row));
    assert_int_equal(r->record_count, 100);
    for (size_t i = 0; i < 100 * LENGTH(row); i++)
        check_close(r->records[i], row[i % LENGTH(row)], 2e-5, "column %zu", i % LENGTH(row));
    assert_int_equal(r->reading_count, 2);
    assert_true(r->readings[0].photons == 0 && r->readings[0].weight == 0);
    assert_int_equal(r->readings[1].photons, 100);
    check_close(r->readings[1].weight, exp(-0.5 * (0.1 * 2.5 + 0.3 * 7.5)), 1e-6, "reading");
}

/* Counters that survived from an earlier photon would break each of these. */
SCENARIO(scatterings_and_momentum_follow_from_paths)
{
    world *w = world_tissue(kind);
    w->def.detector_count = 0;
    w->def.gate_width_s = 1e-7; /* Cutting off long flights would bias the counts. */
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(2e5));
    sample counts[WORLD_MEDIA] = {}, momenta[WORLD_MEDIA] = {};
    for (size_t i = 0; i < r->photons; i++) {
        record photon = record_at(w, r, i);
        for (size_t m = 1; m < WORLD_MEDIA; m++) {
            double expected = w->media[m].mus * photon.paths[m] * w->def.unit_mm;
            sample_add(&counts[m], photon.scatters[m] - expected);
            sample_add(&momenta[m], photon.momentum[m] - (1 - w->media[m].g) * photon.scatters[m]);
        }
    }
    for (size_t m = 1; m < WORLD_MEDIA; m++) {
        check_estimate(sample_mean(counts[m]), 0, 0, "scatterings in medium %zu", m);
        check_estimate(sample_mean(momenta[m]), 0, 0, "momentum in medium %zu", m);
    }
}

SCENARIO(records_add_up_to_the_readings)
{
    world *w = world_tissue(kind);
    w->def.time_outside = false;
    const lf_result *r = simulate(w, recorded_photons(2e5));
    sample weights[2] = {};
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        assert_true(photon.detector == 1 || photon.detector == 2);
        const lf_detector *detector = &w->detectors[(size_t)photon.detector - 1];
        assert_true(norm(minus(photon.position, vec_of(detector->position))) <
                    detector->radius + 1e-5);
        assert_true(photon.time_s < 1.0001 * w->def.gate_count * w->def.gate_width_s);
        sample_add(&weights[(size_t)photon.detector - 1], photon.exit_weight);
    }
    assert_int_equal(r->detected, r->record_count);
    for (size_t d = 0; d < 2; d++) {
        assert_int_equal(r->readings[d].photons, (uint64_t)weights[d].count);
        weights[d].count = (double)r->photons;
        estimate expected = sample_mean(weights[d]);
        check_close(r->readings[d].weight / expected.value, 1, 1e-5, "reading %zu", d);
        check_close(r->readings[d].error / expected.error, 1, 0.01, "error %zu", d);
    }
}

TEST(each_column_can_be_had_alone)
{
    static const size_t widths[] = {1, 3, 3, 3, 3, 3, 1};
    const lf_result *all = simulate(world_tissue(VOXELS), 2000);
    assert_true(all->record_count > 0);
    for (size_t c = 0, first = 0; c < LENGTH(widths); first += widths[c++]) {
        world *w = world_tissue(VOXELS);
        w->params.columns = 1u << c;
        const lf_result *r = simulate(w, 2000);
        assert_int_equal(r->columns, 1u << c);
        assert_int_equal(r->record_width, widths[c]);
        assert_int_equal(r->record_count, all->record_count);
        for (size_t i = 0; i < r->record_count; i++)
            assert_memory_equal(&r->records[i * widths[c]],
                                &all->records[i * all->record_width + first],
                                widths[c] * sizeof(float));
    }
}

/* An even beam through a clear box, so that a detector's share is its area's. */
SCENARIO(the_first_detector_wins_and_tiny_ones_work)
{
    const double beam = 0.01;
    world *w = world_box(kind, (vec){3, 3, 3}, (lf_medium){0, 0, 0, 1});
    w->def.source.type = LF_SOURCE_DISK;
    w->def.source.param1[0] = beam;
    add_detector(w, (vec){1.5, 1.5, 3}, beam / 4);
    add_detector(w, (vec){1.5, 1.5, 3 + 0.4 * beam}, beam / 2); /* Cuts a circle of 0.3. */
    add_detector(w, (vec){1.5, 1.5, 3}, 2 * beam);
    add_detector(w, (vec){1.5, 1.5, 3}, 1);
    w->params.columns = ALL_COLUMNS;
    w->params.max_records = 1;
    const lf_result *r = simulate(w, recorded_photons(2e5));
    const double shares[] = {0.0625, 0.09 - 0.0625, 0.91, 0};
    for (size_t d = 0; d < LENGTH(shares); d++)
        check_share(r->readings[d].weight, shares[d], r->photons, "detector %zu", d + 1);
}

TEST(a_cap_keeps_the_first_records_and_all_totals)
{
    world *w = world_tissue(VOXELS);
    w->params.max_records = 100;
    const lf_result *capped = simulate(w, 20000), *all = simulate(world_tissue(VOXELS), 20000);
    assert_int_equal(capped->record_count, 100);
    assert_int_equal(capped->photons, 20000);
    assert_int_equal(capped->detected, all->record_count);
    check_same_records(capped, all, 100, "capped");
    assert_memory_equal(capped->readings, all->readings, 2 * sizeof(lf_reading));
}

TEST(a_full_run_may_stop_early)
{
    world *w = world_tissue(VOXELS);
    w->params.max_records = 500;
    w->params.stop_when_full = true;
    const lf_result *early = simulate(w, 1000000000000);
    assert_int_equal(early->record_count, 500);
    assert_true(early->photons < 100000000);

    /* It is in every way a run of that many photons. */
    w->params.seed--;
    w->params.stop_when_full = false;
    check_same_bytes(simulate(w, early->photons), early, "stopped early");
}

TEST(millions_of_records_are_all_kept)
{
    const uint64_t n = 1200000 + recorded_photons(2e6);
    world *w = world_box(VOXELS, (vec){1, 1, 1}, (lf_medium){0.5f, 0, 0, 1});
    add_detector(w, (vec){0.5, 0.5, 1}, 1);
    const lf_result *r = simulate(w, n);
    assert_int_equal(r->detected, n);
    assert_int_equal(r->record_count, n);
    for (size_t i = 0; i < n; i++)
        CHECK(r->records[i * r->record_width] == 1, "record %zu is blank", i);
    check_close(r->readings[0].weight, exp(-0.5), 1e-6, "reading");
}

TEST(detection_can_be_turned_off)
{
    world *w = world_tissue(VOXELS);
    w->params.detect = false;
    const lf_result *r = simulate(w, 1000);
    assert_true(r->reading_count == 0 && r->detected == 0 && r->record_count == 0);
}

/* Van de Hulst's slab, many times over. Errors that are off by a fifth fail. */
TEST(error_bars_cover_the_truth_at_their_rate)
{
    enum { RUNS = 500 };
    world *w = world_slab(VOXELS, (layer[MOST_LAYERS]){{2, {0.1f, 0.9f, 0.75f, 1}}}, 0);
    w->def.detect_faces[5] = true;
    double covered[2][2] = {};
    sample squares[2] = {};
    for (int run = 0; run < RUNS; run++) {
        const lf_result *r = simulate(w, 300 + recorded_photons(2000));
        const double z[2] = {(r->energy.absorbed - 0.241647) / r->energy.absorbed_error,
                             (r->readings[0].weight - 0.660958) / r->readings[0].error};
        for (int k = 0; k < 2; k++) {
            covered[k][0] += fabs(z[k]) < 1;
            covered[k][1] += fabs(z[k]) < 2;
            sample_add(&squares[k], z[k] * z[k]);
        }
    }
    for (int k = 0; k < 2; k++) {
        const char *name = k ? "reading" : "absorbed";
        check_share(covered[k][0] / RUNS, 0.6827, RUNS, "%s within one error", name);
        check_share(covered[k][1] / RUNS, 0.9545, RUNS, "%s within two errors", name);
        check_estimate(sample_mean(squares[k]), 1, 0, "%s, mean square", name);
    }
}

TEST(one_photon_has_no_error_bar)
{
    world *w = world_tissue(VOXELS);
    const lf_result *r = simulate(w, 1);
    assert_true(isnan(r->energy.absorbed_error) && isnan(r->readings[0].error));
    assert_true(r->energy.absorbed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(a_record_holds_a_known_flight),
        BOTH(scatterings_and_momentum_follow_from_paths),
        BOTH(records_add_up_to_the_readings),
        CASE(each_column_can_be_had_alone),
        BOTH(the_first_detector_wins_and_tiny_ones_work),
        CASE(a_cap_keeps_the_first_records_and_all_totals),
        CASE(a_full_run_may_stop_early),
        CASE(millions_of_records_are_all_kept),
        CASE(detection_can_be_turned_off),
        CASE(error_bars_cover_the_truth_at_their_rate),
        CASE(one_photon_has_no_error_bar),
    };
    return RUN_ON_DEVICE(tests);
}

/* The fNIRS API: placing optodes, and each figure of a channel against theory or another figure. */
#include "base/vector.h"
#include "support/device.h"
#include "support/stats.h"
#include "support/theory.h"

#include <lightfast/fnirs.h>

#include <string.h>

enum { SIDE = 40, DEPTH = 20, VOXELS = SIDE * SIDE * DEPTH, SKIN_VOXELS = 2, RING = 8 };
enum { SKIN = 7, BRAIN = 300 };

/* A slab of 80 x 80 x 40 mm whose top is z = 0, with a source in the middle of a ring. */
static struct {
    lf_head *head;
    lf_optode optodes[1 + RING];
    lf_channel channels[RING];
    lf_medium media[4];
    lf_montage montage;
    lf_fnirs_params params;
    lf_fnirs_result *results[BATCHES];
    size_t result_count;
    double map_sums[RING][2];
} probe;

static int clear_probe(void **state)
{
    lf_head_free(probe.head);
    while (probe.result_count)
        lf_fnirs_free(probe.results[--probe.result_count]);
    probe.head = nullptr;
    return scratch_clear(state);
}

static void put(size_t index, double x, double y, double z)
{
    probe.optodes[index] = (lf_optode){index ? "D" : "S", {x, y, z}, {0}};
    assert_true(lf_head_place(probe.head, &probe.optodes[index]) < 0.02);
}

static void make_slab(double distance_mm, double on_cpu)
{
    static uint16_t labels[VOXELS];
    for (size_t i = 0; i < VOXELS; i++)
        labels[i] = i / SIDE / SIDE < SKIN_VOXELS ? SKIN : BRAIN;
    const lf_volume volume = {labels, LF_VOXEL_LABEL16, {SIDE, SIDE, DEPTH}, false, {2, 2, 2}};
    const double affine[] = {2, 0, 0, -39.3, 0, 2, 0, -39.3, 0, 0, 2, 1};
    assert_int_equal(lf_head_create(&volume, affine, &probe.head, nullptr), LF_OK);
    put(0, 0, 0, 0);
    for (size_t i = 0; i < RING; i++) {
        double angle = 2 * M_PI * (double)i / RING;
        put(1 + i, distance_mm * cos(angle), distance_mm * sin(angle), 0);
        probe.channels[i] = (lf_channel){0, 1 + i, 0};
    }
    for (size_t i = 0; i < LENGTH(probe.media); i++)
        probe.media[i] = (lf_medium){0.01f, 1, 0, 1};
    probe.montage = (lf_montage){probe.optodes, 1 + RING, probe.channels, 1, probe.media, 2};
    probe.params = (lf_fnirs_params)LF_FNIRS_DEFAULTS;
    probe.params.photons = (uint64_t)fmax((double)recorded_photons(on_cpu), 1000);
    probe.params.radius_mm = 3;
    probe.params.tuning.mode = LF_TUNE_NEVER;
}

static const lf_channel_result *run_on(lf_device *device)
{
    lf_error err;
    lf_fnirs_result **out = &probe.results[probe.result_count++];
    CHECK(!lf_fnirs_run(device, probe.head, &probe.montage, &probe.params, out, &err), "%s",
          err.message);
    return (*out)->channels;
}

static const lf_channel_result *run(void)
{
    return run_on(test_device());
}

/* Kienle and Patterson's reflectance with matched indices, for a reduced scattering of 1/mm. */
static double diffuse_reflectance(double mua, double distance)
{
    double z0 = 1 / (1 + mua), diffusion = z0 / 3, mu = sqrt(mua / diffusion), sum = 0;
    for (int image = 0; image < 2; image++) {
        double z = z0 + 4 * diffusion * image, r = hypot(distance, z), decay = exp(-mu * r) / r;
        sum += decay * ((image ? -0.25 : 0.25) / diffusion + 0.5 * z * (mu + 1 / r) / r);
    }
    return sum / (4 * M_PI);
}

static double diffuse_reading(double mua, double distance, double radius)
{
    const int steps = 100;
    double step = 2 * radius / steps, sum = 0;
    for (int i = 0; i < steps * steps; i++) {
        int row = i / steps, column = i % steps;
        double x = (row + 0.5) * step - radius, y = (column + 0.5) * step - radius;
        if (hypot(x, y) < radius) sum += diffuse_reflectance(mua, hypot(distance + x, y));
    }
    return sum * step * step;
}

TEST(readings_and_paths_match_diffusion_theory)
{
    make_slab(15, 2e5);
    probe.montage.channel_count = RING;
    const lf_channel_result *channels = run();
    estimate reading = {}, path = {};
    for (const lf_channel_result *c = channels; c < channels + RING; c++) {
        check_close(c->distance_mm, 15, 0.05, "the distance");
        reading = (estimate){reading.value + c->reading.weight / RING,
                             hypot(reading.error, c->reading.error / RING)};
        path = (estimate){path.value + c->path_mm.value / RING,
                          hypot(path.error, c->path_mm.error / RING)};
    }
    double expected = diffuse_reading(0.01, 15, 3);
    double expected_path =
        log(diffuse_reading(0.0099, 15, 3) / diffuse_reading(0.0101, 15, 3)) / 2e-4;
    check_estimate(reading, expected, 0.06 * expected, "the reading");
    check_estimate(path, expected_path, 0.04 * expected_path, "the mean path");
}

TEST(times_follow_from_paths)
{
    make_slab(8, 2e4);
    probe.media[0].n = 1.2f;
    probe.media[1].n = 1.5f;
    probe.params.time_bins = 5000;
    const lf_channel_result *c = run();
    double expected =
        (1.2 * c->tissue_paths_mm[0].value + 1.5 * c->tissue_paths_mm[1].value) / LIGHT_MM_PER_S;
    double sum = 0, moment = 0;
    for (size_t i = 0; i < probe.params.time_bins; i++) {
        sum += c->bins[i].weight;
        moment += c->bins[i].weight * ((double)i + 0.5) * 1e-12;
        assert_true(c->bins[i].photons > 1 ? c->bins[i].error > 0 : isnan(c->bins[i].error));
    }
    check_close(c->time_s.value, expected, 1e-4 * expected, "the mean time");
    check_close(sum, c->reading.weight, 1e-12, "the histogram's sum");
    check_close(moment / sum, expected, 0.5e-12, "the histogram's mean");
}

/* With no roulette, one seed gives the same paths whatever the absorption. */
TEST(mean_paths_are_finite_differences_of_the_reading)
{
    make_slab(10, 2e4);
    probe.params.roulette_weight = 0;
    const lf_channel_result *c = run();
    for (size_t tissue = 0; tissue < 2; tissue++) {
        probe.media[tissue].mua = 0.0099f;
        double brighter = run()->reading.weight;
        probe.media[tissue].mua = 0.0101f;
        double slope = log(brighter / run()->reading.weight) / 2e-4;
        probe.media[tissue].mua = 0.01f;
        check_close(c->tissue_paths_mm[tissue].value, slope, 2e-3 * slope, "tissue %zu", tissue);
    }
}

static void use_two_wavelengths(void)
{
    probe.media[0].mua = 0.03f;
    probe.media[3].mua = 0.05f;
    probe.channels[1] = (lf_channel){0, 1, 1};
    probe.montage.channel_count = 2;
}

TEST(wavelengths_that_scatter_alike_share_their_photons)
{
    make_slab(10, 2e4);
    use_two_wavelengths();
    probe.params.roulette_weight = 0;
    const lf_channel_result *together = run();
    assert_true(probe.results[0]->photons == probe.params.photons);
    probe.montage.channel_count = 1;
    for (size_t i = 0; i < 2; i++) {
        probe.montage.channels = &probe.channels[i];
        double alone = run()->reading.weight;
        check_close(together[i].reading.weight, alone, 1e-4 * alone, "wavelength %zu", i);
    }
    probe.montage.channels = probe.channels;
    probe.montage.channel_count = 2;
    probe.media[3].mus = 1.1f;
    run();
    assert_true(probe.results[3]->photons == 2 * probe.params.photons);
}

static lf_status add_up_map(void *, size_t channel, const float *map, lf_error *)
{
    probe.map_sums[channel][0] = probe.map_sums[channel][1] = 0;
    for (size_t i = 0; i < VOXELS; i++)
        probe.map_sums[channel][i / SIDE / SIDE >= SKIN_VOXELS] += map[i];
    return LF_OK;
}

static const lf_channel_result *check_maps(void)
{
    probe.params.take_map = add_up_map;
    const lf_channel_result *channels = run();
    for (size_t i = 0; i < 2 * probe.montage.channel_count; i++) {
        double path = channels[i / 2].tissue_paths_mm[i % 2].value;
        check_close(probe.map_sums[i / 2][i % 2], path, 1e-3 * path, "channel %zu, tissue %zu",
                    i / 2, i % 2);
    }
    return channels;
}

TEST(a_map_adds_up_to_the_mean_path_in_each_tissue)
{
    make_slab(10, 2e4);
    use_two_wavelengths();
    probe.params.roulette_weight = 0.1;
    check_maps();
}

/* Light crosses an almost clear slab, so that a channel has more photons than one batch holds. */
TEST(a_map_of_very_many_photons_is_made_in_parts)
{
    if (SANITIZED || !on_native_cpu()) skip();
    skip_if_emulated();
    make_slab(10, 0);
    probe.params.photons = 2000000;
    put(1, 0, 0, 2 * DEPTH);
    probe.media[0] = probe.media[1] = (lf_medium){0.01f, 0.005f, 0.5f, 1};
    probe.params.radius_mm = 30;
    assert_true(check_maps()->reading.photons > 1.6e6);
}

TEST(errors_are_the_spread_between_seeds_and_roulette_has_no_bias)
{
    make_slab(8, 1e4);
    probe.params.photons += 2000;
    probe.media[0].mua = probe.media[1].mua = 0.05f;
    sample readings[2] = {}, paths[2] = {};
    double reading_squares = 0, path_squares = 0;
    for (size_t i = 0; i < BATCHES; i++) {
        probe.params.seed = i;
        probe.params.roulette_weight = i % 2 ? 0.1 : 0;
        const lf_channel_result *c = run();
        sample_add(&readings[i % 2], c->reading.weight);
        sample_add(&paths[i % 2], c->path_mm.value);
        reading_squares += pow(c->reading.error, 2);
        path_squares += pow(c->path_mm.error, 2);
    }
    for (int path = 0; path < 2; path++) {
        const sample *s = path ? paths : readings;
        double squares = path ? path_squares : reading_squares, spread = 0;
        for (int k = 0; k < 2; k++)
            spread += s[k].squares - s[k].sum * s[k].sum / s[k].count;
        double ratio = sqrt(spread / (BATCHES - 2) / (squares / BATCHES));
        check_estimate((estimate){ratio, 1 / sqrt(2 * (BATCHES - 2))}, 1, 0, "the spread");
        check_estimate((estimate){s[1].sum - s[0].sum, sqrt(squares)}, 0, 0, "roulette's effect");
    }
}

/* Far from the source, the radiance that leaves is close to 1 + 1.5 cos(angle). */
TEST(an_aperture_takes_its_share_of_diffuse_light)
{
    make_slab(10, 4e4);
    probe.montage.channel_count = RING;
    const lf_channel_result *open = run();
    probe.params.aperture = 0.5;
    const lf_channel_result *narrow = run();
    double all = 0, taken = 0;
    for (size_t i = 0; i < RING; i++) {
        all += (double)open[i].reading.photons;
        taken += (double)narrow[i].reading.photons;
    }
    check_estimate((estimate){taken / all, sqrt(0.3 * 0.7 / all)}, 0.3, 0.02, "the share");
}

TEST(a_target_ends_a_run_once_every_reading_meets_it)
{
    if (SANITIZED || !on_native_cpu()) skip();
    make_slab(8, 0);
    probe.params.photons = 10000000;
    put(2, 0, 18, 0);
    probe.montage.channel_count = 2;
    probe.params.target_error = 0.08;
    const lf_channel_result *c = run();
    double error = c[1].reading.error / c[1].reading.weight;
    assert_true(c[0].target_met && c[1].target_met && error <= 0.08 && error > 0.05);
    const lf_channel_result *again = run_on(open_device("cpu", 3));
    assert_memory_equal(&c[1].path_mm, &again[1].path_mm, sizeof c->path_mm);
    probe.params.photons = 20000;
    c = run();
    assert_true(c[0].target_met && !c[1].target_met && c[1].launched == 20000);
}

static void check_refused(const char *words)
{
    lf_error err;
    lf_fnirs_result *result;
    assert_int_equal(
        lf_fnirs_run(test_device(), probe.head, &probe.montage, &probe.params, &result, &err),
        LF_ERR_INPUT);
    CHECK(!result && strstr(err.message, words), "\"%s\" lacks \"%s\"", err.message, words);
}

TEST(bad_probes_are_refused)
{
    make_slab(8, 100);
    probe.montage.channel_count = 2;
    probe.params.radius_mm = 3.1;
    check_refused("would take the other's light");
    probe.params.radius_mm = 9;
    check_refused("covers its source");
    probe.params.radius_mm = 1;
    probe.optodes[2].position[2] = -1;
    check_refused("is not on the head");
    probe.media[3].g = 2;
    check_refused("media[3].g");
    probe.channels[1].wavelength = 2;
    check_refused("channels[1]");
    probe.params.time_bins = 0;
    check_refused("time_bins");
    probe.params.size = 0;
    check_refused("LF_FNIRS_DEFAULTS");
}

/* A ball with a cavity just under its skin and a stray voxel above it, in turned and mirrored
 * voxels that are not cubes. The ball's centre is the world's origin. */
TEST(optodes_land_on_the_outer_surface_and_face_the_centre)
{
    enum { NX = 100, NY = 80, NZ = 50 };
    static uint8_t labels[NX][NY][NZ];
    const double radius = 40, edges[] = {1, 1.25, 2}, middle[] = {49.5, 39.5, 24.5};
    const double turn[3][3] = {{0, 0.6, 0.8}, {0, 0.8, -0.6}, {1, 0, 0}};
    for (size_t i = 0; i < (size_t)NX * NY * NZ; i++) {
        const size_t x = i / NZ / NY, y = i / NZ % NY, z = i % NZ;
        double at[] = {(double)x - middle[0], ((double)y - middle[1]) * edges[1],
                       ((double)z - middle[2]) * edges[2]};
        labels[x][y][z] = dot(at, at) < radius * radius && !(x == 85 && y == 40 && z == 25);
    }
    labels[97][40][25] = 1;
    double affine[3][4];
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            affine[row][axis] = turn[row][axis] * edges[axis];
        affine[row][3] = -dot(affine[row], middle);
    }
    const lf_volume volume = {labels, LF_VOXEL_LABEL8, {NX, NY, NZ}, true, {1, 1.25, 2}};
    assert_int_equal(lf_head_create(&volume, (const double *)affine, &probe.head, nullptr), LF_OK);
    for (int i = 0; i < 60; i++) {
        int ray = i / 2;
        double z = 1 - ray / 15.0, across = sqrt(1 - z * z), height = i % 2 ? 8 : -5;
        const double out[] = {across * cos(2.4 * ray), across * sin(2.4 * ray), z};
        lf_optode o = {};
        for (int axis = 0; axis < 3; axis++)
            o.position[axis] = (radius + height) * out[axis];
        check_close(lf_head_place(probe.head, &o), fabs(height), 1.3, "move %d", i);
        check_close(dot(o.position, out), radius, 1.3, "height %d", i);
        check_close(dot(o.position, out), sqrt(dot(o.position, o.position)), 0.03, "slip %d", i);
        check_close(dot(o.inward, o.position) / sqrt(dot(o.position, o.position)), -1, 2e-3,
                    "aim %d", i);
    }
    assert_true(isnan(lf_head_place(probe.head, &(lf_optode){.position = {NAN}})));
}

#define PROBE(test) cmocka_unit_test_teardown(test, clear_probe)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROBE(readings_and_paths_match_diffusion_theory),
        PROBE(times_follow_from_paths),
        PROBE(mean_paths_are_finite_differences_of_the_reading),
        PROBE(wavelengths_that_scatter_alike_share_their_photons),
        PROBE(a_map_adds_up_to_the_mean_path_in_each_tissue),
        PROBE(a_map_of_very_many_photons_is_made_in_parts),
        PROBE(errors_are_the_spread_between_seeds_and_roulette_has_no_bias),
        PROBE(an_aperture_takes_its_share_of_diffuse_light),
        PROBE(a_target_ends_a_run_once_every_reading_meets_it),
        PROBE(bad_probes_are_refused),
        PROBE(optodes_land_on_the_outer_surface_and_face_the_centre),
    };
    return RUN_ON_DEVICE(tests);
}

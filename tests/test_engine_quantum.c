/* The tally's quantum does not show: a field is compared with a sum in doubles of the very same
 * deposits. The build replaces the voxel kernel of one vector width, SHADOWED_SIMD, with a copy
 * that calls shadow_add. */
#include "photon/cells.h"
#include "photon/pass.h"
#include "support/device.h"
#include "support/stats.h"

#include <math.h>
#include <string.h>

enum { SIDE = 24, DEPTH = 48, VOXELS = SIDE * SIDE * DEPTH, PHOTONS = 1000000 };

constexpr double finest = 0x1p-48;

/* In quanta. */
typedef struct shadow_cell {
    double sum, variance;
} shadow_cell;

static shadow_cell *shadow;

void shadow_add(unsigned slot, float amount);
void shadow_add(unsigned slot, float amount)
{
    /* Rounding at random to a step q has a variance below both q x and q^2 / 4. */
    double step = amount > 128 * finest ? amount / 128.0 : finest;
    shadow[slot].sum += amount;
    shadow[slot].variance += step * (amount < step / 4 ? amount : step / 4);
}

typedef struct value {
    double got, expected, variance; /* In quanta. */
    double unit;                    /* Of the output, for one quantum. */
} value;

static void release_scene(void *scene)
{
    lf_scene_free(scene);
}

static void release_result(void *result)
{
    lf_result_free(result);
}

static lf_device *open_shadowed(void)
{
    setenv("LIGHTFAST_SIMD", SHADOWED_SIMD, 1);
    lf_device *device;
    if (lf_device_open("cpu", 1, &device, nullptr)) {
        print_message("This processor has no " SHADOWED_SIMD ".\n");
        skip();
    }
    lf_device_close(device);
    return open_device("cpu", 1);
}

static const value *run_both(const lf_scene_def *def, lf_quantity quantity)
{
    lf_run_params params = LF_RUN_DEFAULTS;
    params.photons = PHOTONS;
    params.quantity = quantity;
    params.scaling = LF_SCALE_NONE;
    lf_scene *scene;
    lf_result *result;
    lf_error err;
    CHECK(!lf_scene_create(def, &scene, &err), "%s", err.message);
    scratch_adopt(scene, release_scene);
    world w = pass_world(scene, &params);
    shadow = scratch((size_t)w.time.cells * def->gate_count, sizeof *shadow);
    CHECK(!lf_run(open_shadowed(), scene, &params, &result, &err), "%s", err.message);
    scratch_adopt(result, release_result);

    value *values = scratch(result->field_count, sizeof *values);
    for (unsigned i = 0; i < result->field_count; i++) {
        unsigned gate = i / VOXELS, cell = cell_index(&w.grid, scene->volume.bricks, i % SIDE,
                                                      i / SIDE % SIDE, i % VOXELS / (SIDE * SIDE));
        shadow_cell s = shadow[gate * w.time.cells + cell];
        double unit = 1 / (w.length_gain + w.decay_gain / M_LN2) / gain_of_gate(&w.time, (int)gate);
        values[i] = (value){result->field[i] / unit, s.sum, s.variance, unit};
    }
    return values;
}

static double peak_of(const value *values, size_t count)
{
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, values[i].expected * values[i].unit);
    return peak;
}

/* Gives the faintest gate's peak, as a share of the peak. */
static double check_within_one_percent(const value *values, size_t gates)
{
    double peak = peak_of(values, VOXELS * gates), least_peak = peak;
    size_t at_the_limit = 0;
    for (size_t gate = 0; gate < gates; gate++, values += VOXELS) {
        double gate_peak = peak_of(values, VOXELS), limit = fmin(1e-12 * peak, 1e-6 * gate_peak);
        least_peak = fmin(least_peak, gate_peak);
        for (const value *v = values; v < values + VOXELS; v++) {
            double output = v->expected * v->unit;
            if (output < limit) continue;
            at_the_limit += output < 10 * limit;
            CHECK(fabs(v->got - v->expected) <= 0.01 * v->expected,
                  "gate %zu: a cell at %.1e of the peak and %.1e of its gate's is off by %.1f%%",
                  gate, output / peak, output / gate_peak, 100 * (v->got / v->expected - 1));
        }
    }
    CHECK(at_the_limit >= 100, "only %zu cells are near the limit", at_the_limit);
    return least_peak / peak;
}

/* Cells are pooled by size, so that bright ones cannot hide a bias in faint ones. Gives the sum, in
 * finest quanta, of those that are owed less than one. */
static double check_no_bias(const value *values, size_t gates)
{
    enum { BANDS = 32, ORDERS_PER_BAND = 4 };
    value bands[BANDS] = {};
    for (const value *v = values; v < values + VOXELS * gates; v++) {
        double orders = v->expected < finest ? 0 : 1 + log2(v->expected / finest) / ORDERS_PER_BAND;
        value *band = &bands[(int)orders];
        band->got += v->got;
        band->expected += v->expected;
        band->variance += v->variance;
    }
    for (int i = 0; i < BANDS; i++)
        check_estimate((estimate){bands[i].got, sqrt(bands[i].variance)}, bands[i].expected,
                       1e-6 * bands[i].expected + finest, "band %d", i);
    return bands[0].expected / finest;
}

/* Light falls by some twenty-five powers of ten on its way down this block. */
static lf_scene_def dark_block(uint8_t **labels)
{
    static const lf_medium media[] = {{0, 0, 1, 1}, {1.2f, 0.5f, 0.9f, 1}, {1e-7f, 0.01f, 0, 1}};
    lf_scene_def def = LF_SCENE_DEFAULTS;
    def.media = media;
    def.media_count = LENGTH(media);
    def.volume.voxels = *labels = memset(scratch(VOXELS, 1), 1, VOXELS);
    def.volume.size[0] = def.volume.size[1] = SIDE;
    def.volume.size[2] = DEPTH;
    def.source.position[0] = def.source.position[1] = 0.5 * SIDE + 0.5;
    def.source.direction[2] = 1;
    def.roulette_weight = 0;
    return def;
}

static void check_steady(const lf_scene_def *def)
{
    const value *values = run_both(def, LF_FLUENCE);
    check_within_one_percent(values, 1);
    CHECK(check_no_bias(values, 1) > 100, "too little light lies below the finest quantum");
}

TEST(under_a_narrow_source)
{
    uint8_t *labels;
    lf_scene_def def = dark_block(&labels);
    check_steady(&def);
}

/* Its peak is far lower for the same photons, and so is 1e-12 of it. */
TEST(under_a_wide_source)
{
    uint8_t *labels;
    lf_scene_def def = dark_block(&labels);
    def.source.type = LF_SOURCE_DISK;
    def.source.param1[0] = 0.5 * SIDE - 1;
    check_steady(&def);
}

/* The gates must reach down to where their peak is `depth` of the first one's. */
static void check_gated(bool inclusion, unsigned gates, double depth)
{
    uint8_t *labels;
    lf_scene_def def = dark_block(&labels);
    for (size_t z = 6; inclusion && z < 30; z++)
        for (size_t y = 2; y < 10; y++)
            memset(&labels[(z * SIDE + y) * SIDE + 6], 2, 10);
    def.gate_count = gates;
    def.gate_width_s = 2e-11;
    const value *values = run_both(&def, LF_ENERGY);
    double faintest = check_within_one_percent(values, gates);
    CHECK(faintest > 0 && faintest < depth, "the faintest gate peaks at %g", faintest);
    check_no_bias(values, gates);
}

/* Only a scale for each gate can reach these. */
TEST(in_very_late_gates)
{
    check_gated(false, 9, 1e-24);
}

/* The inclusion takes away the bound on a late photon's weight, and absorbs next to nothing.
 * These gates go down to the limit that docs/physics.md states for such a scene. */
TEST(in_late_gates_round_a_nearly_clear_inclusion)
{
    check_gated(true, 14, 1e-16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(under_a_narrow_source),
        CASE(under_a_wide_source),
        CASE(in_very_late_gates),
        CASE(in_late_gates_round_a_nearly_clear_inclusion),

    };
    select_tests();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

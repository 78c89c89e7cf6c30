/* Seeded scenes that mix features at random. Each must end, balance its light, and obey identities
 * that hold photon by photon. */
#include "support/results.h"

#include <math.h>

enum { SETS = 3, PIXELS = 6, MORE_SOURCES = 2 };

static unsigned short stream[3];

static double between(double low, double high)
{
    return low + (high - low) * erand48(stream);
}

static int one_of(int count)
{
    return (int)between(0, count);
}

static bool one_in(int count)
{
    return !one_of(count);
}

/* Now and then 0, and otherwise even in the logarithm. */
static float coefficient(double least, double most)
{
    return one_in(6) ? 0 : (float)exp(between(log(least), log(most)));
}

/* It starts in or above the box, and points down into it. Whole numbers put it on walls. */
static lf_source draw_source(const world *w, vec edges, bool shares)
{
    static const lf_source_type types[] = {LF_SOURCE_PENCIL,   LF_SOURCE_ISOTROPIC,
                                           LF_SOURCE_CONE,     LF_SOURCE_DISK,
                                           LF_SOURCE_GAUSSIAN, LF_SOURCE_PATTERN};
    static const float angles[] = {0, 0.02f, 0.1f};
    lf_source s = {shares ? LF_SOURCE_PATTERN : types[one_of(LENGTH(types))],
                   .direction = {0, 0, 1}, .weight = one_in(2) ? 1 : between(0.1, 10)};
    s.position[0] = edges.x * (2 + one_of((int)w->size.x - 3));
    s.position[1] = edges.y * (one_in(2) ? 2 : between(2, w->size.y - 2));
    s.position[2] = edges.z * (s.type == LF_SOURCE_ISOTROPIC ? 2 : one_of(3) - 1);
    if (one_in(2)) s.direction[0] = between(-0.2, 0.2);
    s.param1[0] = between(0.1, 1);
    if (one_in(5)) {
        s.angles = angles;
        s.angle_count = LENGTH(angles);
        s.angles_add = one_in(2);
    }
    if (s.type != LF_SOURCE_PATTERN) return s;
    s.pattern_sets = shares ? SETS : 1;
    s.pattern_count = PIXELS * s.pattern_sets;
    float *pattern = scratch(s.pattern_count, sizeof *pattern);
    for (size_t i = 0; i < s.pattern_count; i++)
        pattern[i] = i < SETS ? 1 : coefficient(0.1, 5);
    s.pattern = pattern;
    s.param2[1] = 1;
    s.param1[3] = 2;
    s.param2[3] = PIXELS / s.param1[3];
    return s;
}

static void draw_light(world *w, vec edges)
{
    bool shares = one_in(5);
    w->def.source = draw_source(w, edges, shares);
    if (!shares && one_in(3)) {
        lf_source *more = scratch(MORE_SOURCES, sizeof *more);
        for (int i = 0; i < MORE_SOURCES; i++)
            more[i] = draw_source(w, edges, false);
        w->def.more_sources = more;
        w->def.more_source_count = MORE_SOURCES;
    }
    w->def.specular = one_in(2);
    w->def.count_lost_light = one_in(2);
    w->def.time_outside = one_in(2);
    w->def.roulette_weight = one_in(3) ? 0.01 : 0;
    add_detector(w, (vec){}, 1e3);
    if (one_in(3)) w->detectors[0].aperture = between(0.5, 1);
}

static world *draw_world(unsigned seed)
{
    static const float cosines[] = {-0.3f, 0.4f, 0.9f, 0.99f};
    stream[0] = stream[1] = stream[2] = (unsigned short)seed;
    between(0, 1);
    vec size = {5 + one_of(8), 5 + one_of(8), 4 + one_of(8)}, edges = {1, 1, 1};
    world *w = world_box(seed % 2 ? MESH : VOXELS, size, (lf_medium){});
    for (int label = 1; label < WORLD_MEDIA; label++)
        w->media[label] = (lf_medium){coefficient(1e-4, 1), coefficient(0.05, 10),
                                      (float)between(-0.5, 0.95), (float)between(1, 1.6)};
    for (int i = one_of(4); i > 0; i--) {
        vec low = {one_of(4), one_of(4), one_of(3)};
        paint(w, low, (vec){low.x + 2, size.y - 1, low.z + 2}, (uint32_t)(1 + one_of(3)));
    }
    if (one_in(3)) paint_layer(w, 0, 1, 0);
    if (w->kind == VOXELS && one_in(3)) {
        edges = (vec){between(0.3, 2), between(0.3, 2), between(0.3, 2)};
        vec_store(w->def.volume.edges, edges);
    }
    if (w->kind == VOXELS && one_in(4))
        w->def.boundaries[0] = w->def.boundaries[3] =
            one_in(2) ? LF_BOUNDARY_CYCLIC : LF_BOUNDARY_MIRROR;
    if (one_in(4)) {
        w->def.phase_cosines = cosines;
        w->def.phase_count = LENGTH(cosines);
    }
    w->def.mesh.basis = w->kind == MESH ? (lf_basis)one_of(3) : LF_BASIS_GRID;
    w->def.mesh.grid_step = between(0.4, 3);
    w->def.unit_mm = between(0.2, 2);
    w->def.reflect = !one_in(4);
    w->def.gate_count = 1 + (uint32_t)one_of(3);
    w->def.gate_width_s = between(6e-11, 3e-10);
    w->params.columns = ALL_COLUMNS;
    draw_light(w, edges);
    return w;
}

/* Always the same photons. */
static const lf_result *run(world *w, lf_quantity quantity)
{
    w->params.quantity = quantity;
    w->params.seed = 1;
    return simulate(w, 1500);
}

static double pattern_sum(const lf_result *r, size_t set)
{
    double sum = 0;
    for (size_t i = set; i < r->field_count; i += r->shape.patterns)
        sum += r->field[i];
    return sum;
}

static void check_energy(const lf_result *r, unsigned seed)
{
    for (size_t set = 0; set < r->shape.patterns; set++) {
        double absorbed = r->shares ? r->shares[set].absorbed : r->energy.absorbed;
        check_close(pattern_sum(r, set), absorbed, 1e-4 * absorbed + 1e-9, "scene %u: energy",
                    seed);
    }
}

/* At 1 Hz, light has no time to turn. */
static void check_slow_modulation(world *w, unsigned seed)
{
    const lf_result *plain = run(w, LF_FLUENCE);
    w->params.omega = 2 * M_PI;
    const lf_result *slow = run(w, LF_FLUENCE);
    w->params.omega = 0;
    double floor = 1e-5 * pattern_sum(plain, 0);
    for (size_t i = 0; i < plain->field_count; i++)
        check_close(slow->field[i], plain->field[i], 1e-3 * plain->field[i] + floor,
                    "scene %u: value %zu", seed, i);
}

static void check_retracing(world *w, lf_quantity quantity, unsigned seed)
{
    const lf_result *r = run(w, quantity);
    if (r->shape.patterns > 1 || !r->record_count) return;
    double weight = 0, sum = 0;
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        weight += r->arrivals[i].weight;
        sum += r->arrivals[i].weight *
               (quantity == LF_JACOBIAN ? photon.path * w->def.unit_mm : photon.all_scatters);
    }
    check_close(pattern_sum(r, 0), sum / weight, 1e-4 * sum / weight, "scene %u: quantity %d", seed,
                quantity);
}

static void check_against_the_cpu(world *w, const lf_result *r, unsigned seed)
{
    w->device = open_device("cpu", 3);
    const lf_result *other = run(w, LF_ENERGY);
    if (on_native_cpu())
        check_same_bytes(r, other, "three threads");
    else
        check_estimate((estimate){r->energy.absorbed, M_SQRT2 * r->energy.absorbed_error},
                       other->energy.absorbed, 1e-5, "scene %u against the CPU", seed);
}

/* Each scene is up to four programs to compile, except on the CPU. */
TEST(random_scenes_keep_their_identities)
{
    unsigned count = on_native_cpu() ? (unsigned)photons(100) : at_full_size() ? 24 : 1;
    for (unsigned seed = 1; seed <= count; seed++) {
        world *w = draw_world(seed);
        const lf_result *r = run(w, LF_ENERGY);
        check_energy(r, seed);
        if (on_native_cpu() || at_full_size()) {
            check_slow_modulation(w, seed);
            check_retracing(w, seed % 4 < 2 ? LF_JACOBIAN : LF_SCATTERS, seed);
        }
        check_against_the_cpu(w, r, seed);
        scratch_clear(nullptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(random_scenes_keep_their_identities)};
    return RUN_ON_DEVICE(tests);
}

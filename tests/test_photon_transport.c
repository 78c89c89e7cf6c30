/* Exact results of transport theory inside a medium. docs/testing.md credits their sources. */
#include "support/results.h"
#include "support/slab.h"

SCENARIO(unscattered_light_follows_beer_lambert)
{
    static const struct {
        layer layer;
        double degrees, transmitted;
    } cases[] = {{{10, {0.1f, 0, 0, 1}}, 0, 0.3678794},
                 {{10, {0.1f, 0, 0, 1}}, 60, 0.1353353},
                 {{2, {0.1f, 0.9f, 0, 1}}, 0, 0.1353353}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        world *w = world_slab(kind, (layer[MOST_LAYERS]){cases[c].layer}, cases[c].degrees);
        record_everything(w);
        const lf_result *r = simulate(w, recorded_photons(2e5));
        sample direct = {};
        for (size_t i = 0; i < r->photons; i++) {
            record photon = record_at(w, r, i);
            sample_add(&direct, photon.all_scatters == 0 ? photon.exit_weight : 0);
        }
        check_estimate(sample_mean(direct), cases[c].transmitted, 2e-6, "case %zu", c);
    }
}

static double henyey_greenstein(double g, double mu)
{
    return (1 - g * g) / (2 * pow(1 + g * g - 2 * g * mu, 1.5));
}

/* The chance that a normal beam scatters once in a slab of optical depth 1, and that light sent
 * at cosine `mu` from there gets out. */
static double escapes_after_one_scattering(double mu)
{
    if (mu < 0) return mu * expm1(1 / mu - 1) / (1 - mu);
    return exp(-1) * mu * expm1(1 - 1 / mu) / (mu - 1);
}

TEST(single_scattering_follows_the_phase_function)
{
    enum { BINS = 40, STEPS = 200 };
    static const float anisotropies[] = {-0.5f, 0, 1e-6f, 0.9f, 0.99f};
    for (size_t c = 0; c < LENGTH(anisotropies); c++) {
        world *w = world_slab(VOXELS, (layer[MOST_LAYERS]){{2, {0, 0.5f, anisotropies[c], 1}}}, 0);
        record_everything(w);
        const lf_result *r = simulate(w, recorded_photons(3e5));

        /* Bins are even in the root of the angle, to resolve a forward peak. The last one holds
         * the photons that did not scatter exactly once. */
        double counts[BINS + 1] = {}, chances[BINS + 1] = {[BINS] = 1};
        for (size_t i = 0; i < r->photons; i++) {
            record photon = record_at(w, r, i);
            double root = sqrt(angle_between(photon.direction, tilted(0)) / M_PI);
            counts[photon.all_scatters == 1 ? (size_t)fmin(root * BINS, BINS - 1) : BINS]++;
        }
        for (int i = 0; i < BINS * STEPS; i++) {
            double root = (i + 0.5) / (BINS * STEPS), angle = M_PI * root * root, mu = cos(angle);
            double chance = henyey_greenstein(anisotropies[c], mu) *
                            escapes_after_one_scattering(mu) * sin(angle) * 2 * M_PI * root /
                            (BINS * STEPS);
            chances[i / STEPS] += chance;
            chances[BINS] -= chance;
        }
        check_histogram(counts, chances, BINS + 1, "angles after one scattering");
    }
}

/* The first deflection of each trajectory, in a box too large to reach. The table replaces g. */
SCENARIO(a_phase_table_gives_its_distribution)
{
    static const float knots[] = {-1, -0.9f, 0.2f, 0.3f, 0.8f, 1};
    world *w = world_box(kind, (vec){4, 4, 4}, (lf_medium){0, 1, 0.9f, 1});
    w->def.unit_mm = 100;
    w->def.gate_width_s = 4 / LIGHT_MM_PER_S;
    w->def.phase_cosines = knots + 1;
    w->def.phase_count = LENGTH(knots) - 2;
    aim(w, (vec){0.05, 0.06, 0.07}, tilted(0));
    lf_trajectories paths = trace(w, recorded_photons(6e4), 100000000);
    unit_square square = {};
    for (const lf_waypoint *p = paths.points; p + 2 < paths.points + paths.count; p++) {
        if ((p > paths.points && p[-1].photon == p->photon) || p[2].photon != p->photon) continue;
        vec turned = unit(minus(waypoint_place(p + 2), waypoint_place(p + 1)));
        size_t i = 0;
        while (i < 4 && turned.z > knots[i + 1])
            i++;
        square_add(&square, (i + (turned.z - knots[i]) / (knots[i + 1] - knots[i])) / 5,
                   0.5 + atan2(turned.y, turned.x) / (2 * M_PI));
    }
    check_uniform(&square, "deflections");
}

/* A fine table of Henyey and Greenstein's function gives van de Hulst's slab, whatever g is. */
SCENARIO(a_phase_table_replaces_the_anisotropy)
{
    enum { COUNT = 999 };
    const double g = 0.75;
    float cosines[COUNT];
    for (int i = 0; i < COUNT; i++) {
        double s = (1 - g * g) / (1 - g + 2 * g * (i + 1) / (COUNT + 1));
        cosines[i] = (float)((1 + g * g - s * s) / (2 * g));
    }
    world *w = world_slab(kind, (layer[MOST_LAYERS]){{2, {0.1f, 0.9f, 0, 1}}}, 0);
    w->def.phase_cosines = cosines;
    w->def.phase_count = COUNT;
    const lf_result *r = simulate(w, photons(4e5));
    check_estimate((estimate){r->energy.absorbed, r->energy.absorbed_error}, 0.241647, 2e-5,
                   "absorbed");
}

/* Light that cannot leave decays as exp(-mua c t / n), however it scatters. */
SCENARIO(absorption_depends_on_time_alone)
{
    static const lf_medium media[] = {{0.01f, 1, 0.9f, 1.4f}, {0.05f, 0.3f, 0, 1}};
    for (size_t c = 0; c < LENGTH(media); c++) {
        world *w = world_box(kind, (vec){6, 6, 6}, media[c]);
        set_boundaries(w, LF_BOUNDARY_MIRROR);
        w->def.gate_width_s = 1e-10;
        w->def.gate_count = 10;
        const lf_result *r = simulate(w, photons(1e4));
        double gate_mm = 1e-10 * LIGHT_MM_PER_S / media[c].n;
        for (uint32_t gate = 0; gate < 10; gate++) {
            double expected = absorbed_between(media[c].mua, gate * gate_mm, (gate + 1) * gate_mm);
            check_close(gate_sum(w, r, gate), expected, 1e-4 * expected, "gate %u", gate);
        }
        check_close(r->energy.timed_out, exp(-10 * gate_mm * media[c].mua), 1e-5, "timed out");
    }
}

/* A beam along +z from the middle cell of a cube. Spreading its start over that cell makes the
 * mean of the cell numbers exactly the mean displacement. */
static world *beam_in_open_space(lf_medium medium, double half_cells, double unit_mm)
{
    static const float one = 1;
    double side = 2 * half_cells + 1;
    world *w = world_box(VOXELS, (vec){side, side, side}, medium);
    w->def.unit_mm = unit_mm;
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN3D,
                                .weight = 1,
                                .param1 = {1, 1, 1},
                                .pattern = &one,
                                .pattern_count = 1};
    aim(w, (vec){half_cells, half_cells, half_cells}, tilted(0));
    return w;
}

typedef struct moments {
    estimate z, r2, z2;
} moments;

/* Every photon adds the same total to the field, so the spread of the field bounds theirs. */
static estimate moment(sample weighted, uint64_t n, double offset)
{
    double mean = weighted.sum / weighted.count;
    double variance = weighted.squares / weighted.count - mean * mean;
    return (estimate){mean - offset, sqrt(variance / (double)n)};
}

/* Cells add between 0 and h^2 / 4 to the square of each coordinate. The middle is taken off. */
static moments field_moments(const world *w, const lf_result *r)
{
    size_t side = (size_t)w->size.x;
    double h = w->def.unit_mm, half = floor(w->size.x / 2);
    sample sums[3] = {};
    for (size_t i = 0; i < r->field_count; i++) {
        size_t x = i % side, y = i / side % side, z = i / side / side;
        vec p = scale((vec){x - half, y - half, z - half}, h);
        const double values[3] = {p.z, dot(p, p), p.z * p.z};
        for (int k = 0; k < 3; k++) {
            sums[k].count += r->field[i];
            sums[k].sum += r->field[i] * values[k];
            sums[k].squares += r->field[i] * values[k] * values[k];
        }
    }
    return (moments){moment(sums[0], r->photons, 0), moment(sums[1], r->photons, 3 * h * h / 8),
                     moment(sums[2], r->photons, h * h / 8)};
}

TEST(displacement_has_its_exact_moments)
{
    static const struct {
        float mus, g;
        double path_mm, z, r2, z2;
    } cases[] = {
        {1, 0.9f, 2, 1.812692, 3.746151, 3.453238},   {1, 0.9f, 10, 6.321206, 73.57589, 51.86235},
        {1, 0.9f, 50, 9.932621, 801.3476, 336.2989},  {1, 0, 5, 0.9932621, 8.013476, 3.950588},
        {1, -0.5f, 3, 0.6592607, 3.120986, 1.988845}, {2, 0.5f, 10, 0.9999546, 18.00009, 6.888799}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        double h = cases[c].path_mm / 20, time = cases[c].path_mm / LIGHT_MM_PER_S;
        world *w = beam_in_open_space((lf_medium){0, cases[c].mus, cases[c].g, 1}, 21, h);
        w->params.quantity = LF_FLUENCE;
        w->def.gate_start_s = 0.999 * time;
        w->def.gate_width_s = 0.002 * time;
        moments got = field_moments(w, simulate(w, photons(4e5)));
        check_estimate(got.z, cases[c].z, 1e-5, "case %zu, mean z", c);
        check_estimate(got.r2, cases[c].r2, 3 * h * h / 8, "case %zu, mean r^2", c);
        check_estimate(got.z2, cases[c].z2, h * h / 8, "case %zu, mean z^2", c);
    }
}

TEST(absorbed_energy_has_its_exact_moments)
{
    static const struct {
        float g;
        double unit_mm;
    } cases[] = {{0.9f, 2.5}, {0, 1}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        const float mua = 0.05f, mus = 1;
        double h = cases[c].unit_mm, depth = 1.0 / (mua + mus * (1 - cases[c].g));
        world *w = beam_in_open_space((lf_medium){mua, mus, cases[c].g, 1}, 40, h);
        w->def.gate_width_s = 15 / mua / LIGHT_MM_PER_S;
        moments got = field_moments(w, simulate(w, photons(1e5)));
        check_estimate(got.z, depth, 1e-4, "case %zu, mean z", c);
        check_estimate(got.r2, 2 * depth / mua, 3 * h * h / 8, "case %zu, mean r^2", c);
    }
}

/* The mean fluence in one of two layers when the other glows evenly. */
static estimate fluence_across(size_t from, size_t to)
{
    static const layer layers[MOST_LAYERS] = {{2, {0.05f, 1, 0, 1}}, {3, {0.1f, 2, 0.8f, 1.5f}}};
    static const double tops[] = {0, 2, 5};
    static const float ones[] = {1, 1, 1};
    world *w = world_slab(VOXELS, layers, 0);
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN3D,
                                .weight = 1,
                                .focus = NAN,
                                .param1 = {1, 1, layers[from].thickness_mm},
                                .pattern = ones,
                                .pattern_count = (size_t)layers[from].thickness_mm};
    aim(w, (vec){1, 1, tops[from]}, tilted(0));
    w->params.quantity = LF_FLUENCE;
    sample fluence = {};
    for (int batch = 0; batch < BATCHES; batch++) {
        const lf_result *r = simulate(w, photons(2e4));
        sample_add(&fluence, layer_sum(w, r, tops[to], tops[to + 1], 0) / layers[to].thickness_mm);
    }
    return sample_mean(fluence);
}

TEST(fluence_is_reciprocal_up_to_the_squared_index)
{
    estimate down = fluence_across(0, 1), up = fluence_across(1, 0);
    double ratio = down.value / up.value;
    double error = ratio * hypot(down.error / down.value, up.error / up.value);
    check_estimate((estimate){ratio, error}, 1.5 * 1.5, 0, "ratio");
}

static double mean_at_distance(const world *w, const lf_result *r, size_t mid, size_t d)
{
    return (cell(w, r, mid - d, mid, mid, 0) + cell(w, r, mid + d, mid, mid, 0) +
            cell(w, r, mid, mid - d, mid, 0) + cell(w, r, mid, mid + d, mid, 0) +
            cell(w, r, mid, mid, mid - d, 0) + cell(w, r, mid, mid, mid + d, 0)) /
           6;
}

SCENARIO(point_source_gives_its_exact_fluence)
{
    enum { RADII = 6 };
    static const size_t radii[RADII] = {1, 2, 3, 5, 10, 15};
    static const struct {
        float mua, mus;
        size_t half_side; /* The walls change no value by 1e-3. */
        double photons, voxel_means[RADII];
    } cases[] = {
        {0.1f,
         0.9f,
         22,
         4e3,
         {0.1463884, 0.03767559, 0.01431638, 2.948955e-3, 1.061039e-4, 5.112331e-6}},
        {0.01f,
         0.99f,
         32,
         2e3,
         {0.221572, 0.08518433, 0.047001, 0.01986607, 4.190257e-3, 1.179089e-3}},
        {0.25f,
         0.25f,
         22,
         2e4,
         {0.07789065, 0.0151021, 4.976412e-3, 9.066935e-4, 3.263418e-5, 1.796483e-6}},
    };
    for (size_t c = 0; c < LENGTH(cases); c++) {
        size_t mid = cases[c].half_side;
        vec size = {2 * mid + 1, 2 * mid + 1, 2 * mid + 1};
        world *w = world_box(kind, size, (lf_medium){cases[c].mua, cases[c].mus, 0, 1});
        w->def.source.type = LF_SOURCE_ISOTROPIC;
        aim(w, scale(size, 0.5), tilted(0));
        w->params.quantity = LF_FLUENCE;
        w->def.gate_width_s = 15 / cases[c].mua / LIGHT_MM_PER_S;
        uint64_t n = photons(cases[c].photons);
        sample fluence[RADII] = {};
        for (int batch = 0; batch < BATCHES; batch++) {
            const lf_result *r = simulate(w, n);
            for (size_t i = 0; i < RADII; i++)
                sample_add(&fluence[i], mean_at_distance(w, r, mid, radii[i]));
        }
        for (size_t i = 0; i < RADII; i++) {
            /* The mean is far from normal in a cell that few photons reach at full strength. */
            double expected = cases[c].voxel_means[i];
            double arrivals =
                6 * expected * (double)n * BATCHES * exp(cases[c].mua * (double)radii[i]);
            if (arrivals < 20) break;
            check_estimate(sample_mean(fluence[i]), expected, 1e-3 * expected, "case %zu at %zu mm",
                           c, radii[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(unscattered_light_follows_beer_lambert),
        CASE(single_scattering_follows_the_phase_function),
        BOTH_EXTRA(a_phase_table_gives_its_distribution),
        BOTH_EXTRA(a_phase_table_replaces_the_anisotropy),
        BOTH(absorption_depends_on_time_alone),
        CASE(displacement_has_its_exact_moments),
        CASE(absorbed_energy_has_its_exact_moments),
        CASE(fluence_is_reciprocal_up_to_the_squared_index),
        BOTH(point_source_gives_its_exact_fluence),
    };
    return RUN_ON_DEVICE(tests);
}

/* Where light starts: on the surface, outside, in air, and exactly on the walls between cells.
 * The medium only absorbs, so the absorbed share measures the chord. */
#include "support/results.h"

static const lf_medium ink = {0.1f, 0, 0, 1};

static void check_chord(world *w, vec from, vec direction, double chord)
{
    aim(w, from, direction);
    check_close(simulate(w, 100)->energy.absorbed, absorbed_between(ink.mua, 0, chord), 2e-5,
                "from (%g, %g, %g) along (%g, %g, %g)", from.x, from.y, from.z, direction.x,
                direction.y, direction.z);
}

/* The 27 points of {-1, 0, 1}^3. Number 13 is the middle. */
static vec lattice_point(int index)
{
    int x = index % 3, y = index / 3 % 3, z = index / 9;
    return (vec){x - 1, y - 1, z - 1};
}

SCENARIO(a_beam_enters_by_any_face_edge_or_corner)
{
    static const double distances[] = {2, 3, 1000}; /* On the surface, near it and far away. */
    world *w = world_box(kind, (vec){4, 4, 4}, ink);
    for (int i = 0; i < 27; i++)
        for (size_t d = 0; d < LENGTH(distances) && i != 13; d++) {
            vec out = lattice_point(i);
            check_chord(w, along((vec){2, 2, 2}, out, distances[d]), scale(out, -1), 4 * norm(out));
        }
}

/* Far away, rounding is coarser than anything that the scene's own size suggests. */
SCENARIO(no_light_from_a_distant_source_is_lost)
{
    static const double distances[] = {10, 30, 100, 1000, 10000};
    world *w = world_box(kind, (vec){4, 4, 4}, ink);
    w->def.source.type = LF_SOURCE_DISK;
    w->def.source.param1[0] = 1;
    w->def.count_lost_light = true;
    for (size_t d = 0; d < LENGTH(distances); d++) {
        aim(w, along((vec){2, 2, 2}, tilted(10), -distances[d]), tilted(10));
        const lf_result *r = simulate(w, 10000);
        check_close(r->energy.missed, 0, 0, "missed from %g away", distances[d]);
        check_close(r->energy.absorbed, absorbed_between(ink.mua, 0, 4 / tilted(10).z), 2e-4,
                    "absorbed from %g away", distances[d]);
    }
}

SCENARIO(a_beam_may_run_along_inner_faces_and_edges)
{
    world *w = world_box(kind, (vec){4, 4, 4}, ink);
    paint(w, (vec){}, (vec){2, 2, 2}, 2); /* Puts a node of the mesh in the middle. */
    for (int i = 0; i < 27; i++)
        if (i != 13) check_chord(w, (vec){2, 2, 2}, lattice_point(i), 2 * norm(lattice_point(i)));
    check_chord(w, (vec){2, 0.5, 0}, (vec){0, 3, 4}, 5);
}

SCENARIO(the_low_faces_belong_to_the_domain)
{
    world *w = world_box(kind, (vec){4, 4, 4}, ink);
    check_chord(w, (vec){0, 0, 0}, (vec){0, 0, 1}, 4);
    check_chord(w, (vec){0, 1.5, 0}, (vec){0, 0, 1}, 4);
    check_chord(w, (vec){0, 0, 0}, (vec){1, 1, 0}, 4 * M_SQRT2);
}

SCENARIO(a_beam_crosses_air_unharmed)
{
    world *w = world_box(kind, (vec){8, 4, 9}, ink);
    w->media[0] = (lf_medium){5, 5, 0, 1}; /* Only its index counts. */
    paint_layer(w, 0, 3, 0);
    paint_layer(w, 7, 8, 0); /* Light that reaches this gap has escaped for good. */
    static const double starts[] = {-2, 0, 0.5, 2, 3};
    for (size_t i = 0; i < LENGTH(starts); i++)
        check_chord(w, (vec){2.2 + starts[i] / 3, 1.7, starts[i]}, (vec){1, 0, 3},
                    4 * sqrt(10) / 3);
    check_chord(w, (vec){2.2, 1.7, 7.5}, (vec){0, 0, 1}, 1);
    check_chord(w, (vec){2.2, 1.7, 7}, (vec){0, 0, -1}, 4);
}

SCENARIO(the_flight_outside_takes_time_if_asked)
{
    world *w = world_box(kind, (vec){4, 4, 20}, (lf_medium){0.1f, 0, 0, 1.5f});
    paint_layer(w, 0, 2, 0);
    w->def.reflect = false;
    w->def.gate_width_s = 15 / LIGHT_MM_PER_S;
    check_chord(w, (vec){1.5, 2.5, -4}, tilted(0), (15 - 6) / 1.5);
    w->def.time_outside = false;
    check_chord(w, (vec){1.5, 2.5, -4}, tilted(0), 15 / 1.5);
}

SCENARIO(light_that_misses_is_reported)
{
    world *w = world_box(kind, (vec){4, 4, 4}, ink);
    w->def.source.type = LF_SOURCE_DISK;
    w->def.source.param1[0] = 4;
    aim(w, (vec){2, 2, -1}, tilted(0));
    const double hits = 1 / M_PI, absorbed = absorbed_between(ink.mua, 0, 4);

    const lf_result *r = simulate(w, photons(1e5));
    check_share(r->energy.missed, 1 - hits, r->photons, "missed and redrawn");
    check_close(r->energy.launched / (double)r->photons, 1, 1e-6, "launched");
    check_close(r->energy.absorbed, absorbed, 1e-5, "absorbed, of the light that enters");

    w->def.count_lost_light = true;
    r = simulate(w, photons(1e5));
    check_share(r->energy.missed, 1 - hits, r->photons, "missed and counted");
    check_close(r->energy.launched / (double)r->photons, 1, 1e-6, "launched");
    check_close(r->energy.absorbed, (1 - r->energy.missed) * absorbed, 1e-5, "absorbed, of all");
    check_close(r->energy.escaped, 1 - r->energy.absorbed, 1e-5, "escaped");
}

SCENARIO(a_slit_may_overhang_both_sides)
{
    world *w = world_box(kind, (vec){6, 4, 4}, ink);
    w->def.source.type = LF_SOURCE_SLIT;
    w->def.source.param1[0] = 10;
    aim(w, (vec){-1.5, 2.5, -0.5}, tilted(0));
    const lf_result *r = simulate(w, photons(1e5));
    check_share(r->energy.missed, 0.4, r->photons, "missed");
    for (size_t x = 0; x < 6; x++)
        check_share(cell(w, r, x, 2, 0, 0) / absorbed_between(ink.mua, 0, 1), 1.0 / 6, r->photons,
                    "column %zu", x);
}

SCENARIO(every_photon_leaves_from_a_source_on_a_node_edge_or_face)
{
    static const vec places[] = {{2, 2, 2}, {2, 2, 0.7}, {2, 1.3, 0.6}, {1, 1, 1}, {1.5, 1.5, 0.4}};
    world *w = world_box(kind, (vec){4, 4, 4}, ink);
    paint(w, (vec){}, (vec){2, 2, 2}, 2);
    w->def.source.type = LF_SOURCE_ISOTROPIC;
    record_everything(w);
    for (size_t c = 0; c < LENGTH(places); c++) {
        aim(w, places[c], tilted(0));
        const lf_result *r = simulate(w, recorded_photons(1e5));
        unit_square square = {};
        for (size_t i = 0; i < r->photons; i++) {
            record photon = record_at(w, r, i);
            vec p = minus(photon.position, (vec){2, 2, 2}), d = photon.direction;
            check_close(fmax(fmax(fabs(p.x), fabs(p.y)), fabs(p.z)), 2, 1e-4, "place %zu, exit", c);
            check_close(norm(minus(launch_point(&photon), places[c])), 0, 1e-4, "place %zu", c);
            square_add(&square, (1 + d.z) / 2, 0.5 + atan2(d.y, d.x) / (2 * M_PI));
        }
        check_uniform(&square, "directions");
    }
}

static world *lit_by_pixels(const float pixels[3])
{
    world *w = world_box(VOXELS, (vec){3, 2, 2}, ink);
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN,
                                .direction = {0, 0, 1},
                                .weight = 1,
                                .param1 = {3, 0, 0, 3},
                                .param2 = {0, 1, 0, 1},
                                .pattern = pixels,
                                .pattern_count = 3};
    return w;
}

TEST(negative_pixels_subtract_and_dark_ones_are_redrawn)
{
    static const float pixels[] = {3, 0, -1};
    world *w = lit_by_pixels(pixels);
    w->params.scaling = LF_SCALE_NONE;
    const lf_result *r = simulate(w, photons(1e5));
    double n = (double)r->photons, per_photon = absorbed_between(ink.mua, 0, 1);
    double bright = cell(w, r, 0, 0, 0, 0) / (3 * per_photon * n);
    double negative = cell(w, r, 2, 0, 0, 0) / (-per_photon * n);
    check_share(bright, 0.5, r->photons, "photons of the bright pixel");
    check_close(bright + negative, 1, 1e-5, "photons of both");
    check_close(cell(w, r, 1, 0, 0, 0), 0, 0, "under the dark pixel");
    check_close(r->energy.launched / n, 3 * bright - negative, 1e-5, "launched");
    check_close(r->energy.absorbed, absorbed_between(ink.mua, 0, 2), 1e-5, "absorbed");
    check_close(r->energy.missed, 0, 0, "missed");
}

/* Millions of draws fall on dark pixels, but all of the light enters. */
TEST(dark_pixels_are_not_lost_light)
{
    static const float pixels[100] = {1};
    world *w = lit_by_pixels(pixels);
    w->def.source.pattern_count = LENGTH(pixels);
    w->def.source.param1[3] = (double)w->def.source.pattern_count;
    w->def.count_lost_light = true;
    check_close(simulate(w, 50000)->energy.absorbed, absorbed_between(ink.mua, 0, 2), 1e-5,
                "absorbed");

    aim(w, (vec){0, 0, -1}, (vec){0, 0, -1});
    w->params.photons = 100;
    lf_scene_def def = world_def(w);
    check_refused(w, &def, LF_ERR_INPUT, "source");
}

TEST(the_scale_of_the_weights_cancels)
{
    static const double weights[] = {1e-12, 1, 1e12};
    for (size_t c = 0; c < LENGTH(weights); c++) {
        const float pixels[3] = {(float)weights[c]};
        world *w = lit_by_pixels(pixels);
        w->def.source.weight = 7;
        const lf_result *r = simulate(w, 1000);
        check_close(r->energy.launched / (7000 * weights[c]), 1, 1e-5, "launched");
        check_close(cell(w, r, 0, 0, 1, 0), absorbed_between(ink.mua, 1, 2), 1e-6, "energy");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(a_beam_enters_by_any_face_edge_or_corner),
        BOTH(no_light_from_a_distant_source_is_lost),
        BOTH(a_beam_may_run_along_inner_faces_and_edges),
        BOTH(the_low_faces_belong_to_the_domain),
        BOTH(a_beam_crosses_air_unharmed),
        BOTH(the_flight_outside_takes_time_if_asked),
        BOTH(light_that_misses_is_reported),
        BOTH(a_slit_may_overhang_both_sides),
        BOTH(every_photon_leaves_from_a_source_on_a_node_edge_or_face),
        CASE(negative_pixels_subtract_and_dark_ones_are_redrawn),
        CASE(dark_pixels_are_not_lost_light),
        CASE(the_scale_of_the_weights_cancels),
    };
    return RUN_ON_DEVICE(tests);
}

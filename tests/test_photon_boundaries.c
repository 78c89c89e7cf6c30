/* The faces of the domain, and domains of two dimensions. */
#include "support/results.h"

static const vec outward[6] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/* A beam from the middle of a cube meets one face head on. The others are open. */
TEST(each_face_obeys_its_own_boundary)
{
    const double r = 0.04, half = exp(-0.2), whole = half * half;
    const struct {
        lf_boundary boundary;
        bool reflect;
        double escapes;
    } cases[] = {
        {LF_BOUNDARY_OPEN, true, half},
        {LF_BOUNDARY_DEFAULT, false, half},
        {LF_BOUNDARY_DEFAULT, true, half * (1 - r + r * whole)},
        {LF_BOUNDARY_FRESNEL, false, half * (1 - r + r * whole)},
        {LF_BOUNDARY_MIRROR, false, half * whole},
    };
    for (size_t c = 0; c < LENGTH(cases); c++)
        for (int face = 0; face < 6; face++) {
            world *w = world_box(VOXELS, (vec){4, 4, 4}, (lf_medium){0.1f, 0, 0, 1.5f});
            set_boundaries(w, LF_BOUNDARY_OPEN);
            w->def.boundaries[face] = cases[c].boundary;
            w->def.reflect = cases[c].reflect;
            aim(w, (vec){2, 2, 2}, outward[face]);
            uint64_t n = photons(2e5);
            bool by_chance = cases[c].escapes != half && cases[c].boundary != LF_BOUNDARY_MIRROR;
            double error = by_chance ? half * (1 - whole) * sqrt(r * (1 - r) / (double)n) : 0;
            check_estimate((estimate){simulate(w, n)->energy.escaped, error}, cases[c].escapes,
                           1e-5, "case %zu, face %d", c, face);
        }
}

SCENARIO(light_leaves_into_the_index_of_medium_0)
{
    for (int padded = 0; padded < 2; padded++) {
        world *w = world_box(kind, (vec){40, 2, 2 + padded}, (lf_medium){0, 0, 0, 1.5f});
        if (padded) paint_layer(w, 2, 3, 0);
        w->media[0].n = 1.33f;
        aim(w, (vec){1, 0.7, 0}, tilted(60));
        record_everything(w);
        const lf_result *r = simulate(w, recorded_photons(1e5));
        vec refracted = tilted(asin(1.5 / 1.33 * sin(radians(60))) * 180 / M_PI);
        double at_once = 0;
        for (size_t i = 0; i < r->photons; i++) {
            record photon = record_at(w, r, i);
            if (photon.path > 5) continue;
            at_once++;
            check_close(norm(minus(photon.direction, refracted)), 0, 1e-5, "direction");
        }
        check_share(at_once / (double)r->photons, 1 - fresnel(1.5, 1.33, radians(60)), r->photons,
                    "transmitted");
    }
}

TEST(cyclic_faces_wrap_a_beam_round)
{
    static const vec directions[] = {{5, 2, 1}, {-5, -2, 1}};
    static const vec exits[] = {{1.25, 1.5, 3}, {3.25, 1.5, 3}};
    for (size_t c = 0; c < LENGTH(directions); c++) {
        world *w = world_box(VOXELS, (vec){4, 3, 3}, (lf_medium){0.1f, 0, 0, 1.4f});
        set_boundaries(w, LF_BOUNDARY_CYCLIC);
        w->def.boundaries[2] = w->def.boundaries[5] = LF_BOUNDARY_OPEN;
        aim(w, (vec){2.25, 1.5, 0}, directions[c]);
        record_everything(w);
        record photon = record_at(w, simulate(w, 10), 0);
        check_close(photon.path, 3 * sqrt(30), 1e-4, "path");
        check_close(norm(minus(photon.position, exits[c])), 0, 1e-4, "exit");
        check_close(norm(minus(photon.direction, unit(directions[c]))), 0, 1e-6, "direction");
    }
}

/* The energy in blocks of 2x2x2 cells that start at the beam's axis. */
static void check_quarter_against_whole(lf_medium medium, double focus)
{
    const lf_result *results[2];
    world *worlds[2];
    for (int whole = 0; whole < 2; whole++) {
        double side = whole ? 12 : 6;
        world *w = worlds[whole] = world_box(VOXELS, (vec){side, side, 6}, medium);
        w->def.source.type = LF_SOURCE_RING;
        w->def.source.param1[0] = 4;
        w->def.source.param1[3] = whole ? 0 : M_PI / 2;
        w->def.source.focus = focus;
        aim(w, (vec){side - 6, side - 6, 0}, tilted(0));
        if (!whole) w->def.boundaries[0] = w->def.boundaries[1] = LF_BOUNDARY_MIRROR;
        w->def.gate_width_s = 1e-9;
        results[whole] = simulate(w, photons(2e5));
    }
    uint64_t n = results[0]->photons;
    check_same_share(results[0]->energy.absorbed, results[1]->energy.absorbed, n, "absorbed");
    for (int i = 0; i < 27; i++) {
        int x = i % 3, y = i / 3 % 3, z = i / 9;
        vec low = {2 * x, 2 * y, 2 * z}, high = along(low, (vec){1, 1, 1}, 2), shift = {6, 6, 0};
        double whole =
            box_sum(worlds[1], results[1], along(low, shift, 1), along(high, shift, 1), 0);
        check_same_share(box_sum(worlds[0], results[0], low, high, 0) / 4, whole, n, "block %d", i);
    }
}

TEST(a_mirrored_quarter_equals_the_whole)
{
    check_quarter_against_whole((lf_medium){0.1f, 1, 0.5f, 1.37f}, 0);
}

/* Every ray meets the edge between the two mirrors. */
TEST(a_beam_may_be_focused_on_a_mirror_edge)
{
    check_quarter_against_whole((lf_medium){0.1f, 0, 0, 1}, 3);
}

SCENARIO(a_beam_comes_back_out_of_a_mirror_corner)
{
    world *w = world_box(kind, (vec){3, 3, 3}, (lf_medium){0.01f, 0, 0, 1});
    set_boundaries(w, LF_BOUNDARY_MIRROR);
    aim(w, (vec){1.5, 1.5, 1.5}, (vec){1, 1, 1});
    w->def.gate_width_s = 100 / LIGHT_MM_PER_S;
    const lf_result *r = simulate(w, 100);
    check_close(r->energy.timed_out, exp(-1), 1e-5, "timed out");
    double diagonal = cell(w, r, 0, 0, 0, 0) + cell(w, r, 1, 1, 1, 0) + cell(w, r, 2, 2, 2, 0);
    check_close(diagonal, 1 - exp(-1), 1e-3, "absorbed on the diagonal");
}

TEST(a_detecting_face_records_all_that_leaves_by_it)
{
    for (int face = 0; face < 6; face++) {
        world *w = world_box(VOXELS, (vec){4, 4, 4}, (lf_medium){0, 0.5f, 0.5f, 1.37f});
        w->def.source.type = LF_SOURCE_ISOTROPIC;
        aim(w, (vec){2, 2, 2}, tilted(0));
        w->def.detect_faces[face] = true;
        w->params.columns = ALL_COLUMNS;
        const lf_result *r = simulate(w, recorded_photons(5e4));
        assert_int_equal(r->reading_count, 1);
        assert_int_equal(r->readings[0].photons, r->record_count);
        check_share(r->readings[0].weight, 1.0 / 6, r->photons, "face %d", face);
        for (size_t i = 0; i < r->record_count; i++) {
            record photon = record_at(w, r, i);
            check_close(photon.detector, -1, 0, "detector");
            check_close(dot(minus(photon.position, (vec){2, 2, 2}), outward[face]), 2, 1e-4,
                        "exit");
        }
    }
}

/* Turns are to either side, by the angles of the usual phase function. */
TEST(a_flat_volume_keeps_light_in_its_plane)
{
    for (int flat = 0; flat < 3; flat++) {
        vec normal = outward[3 + flat], ahead = outward[3 + (flat + 1) % 3];
        vec size = along((vec){8, 8, 8}, normal, -7);
        world *w = world_box(VOXELS, size, (lf_medium){0, 0.5f, 0.6f, 1});
        aim(w, scale(size, 0.5), ahead);
        record_everything(w);
        const lf_result *r = simulate(w, recorded_photons(1e5));
        sample excess_momentum = {}, sideways = {};
        for (size_t i = 0; i < r->photons; i++) {
            record photon = record_at(w, r, i);
            check_close(dot(photon.direction, normal), 0, 0, "direction out of the plane");
            check_close(dot(photon.position, normal), 0.5, 1e-5, "place across the plane");
            if (photon.scatters[1] == 1)
                check_close(photon.momentum[1], 1 - dot(photon.direction, ahead), 1e-5, "turn");
            sample_add(&excess_momentum, photon.momentum[1] - (1 - 0.6) * photon.scatters[1]);
            sample_add(&sideways, dot(photon.direction, cross(normal, ahead)));
        }
        check_estimate(sample_mean(excess_momentum), 0, 0, "mean cosine, axis %d", flat);
        check_estimate(sample_mean(sideways), 0, 0, "drift, axis %d", flat);
    }
}

/* MCX's two-dimensional examples put the source there. */
TEST(a_flat_volume_keeps_light_that_starts_on_its_low_face)
{
    for (int flat = 0; flat < 3; flat++) {
        vec normal = outward[3 + flat], ahead = outward[3 + (flat + 1) % 3];
        vec size = along((vec){8, 8, 8}, normal, -7);
        world *w = world_box(VOXELS, size, (lf_medium){0, 2, 0, 1});
        aim(w, along(scale(size, 0.5), normal, -0.5), ahead);
        record_everything(w);
        const lf_result *r = simulate(w, 1000);
        for (size_t i = 0; i < r->photons; i++) {
            vec p = along(minus(record_at(w, r, i).position, scale(size, 0.5)), normal, 0.5);
            check_close(fmax(fmax(fabs(p.x), fabs(p.y)), fabs(p.z)), 4, 1e-4, "exit at the rim");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_face_obeys_its_own_boundary),
        BOTH(light_leaves_into_the_index_of_medium_0),
        CASE(cyclic_faces_wrap_a_beam_round),
        CASE(a_mirrored_quarter_equals_the_whole),
        CASE(a_beam_may_be_focused_on_a_mirror_edge),
        BOTH(a_beam_comes_back_out_of_a_mirror_corner),
        CASE(a_detecting_face_records_all_that_leaves_by_it),
        CASE(a_flat_volume_keeps_light_in_its_plane),
        CASE(a_flat_volume_keeps_light_that_starts_on_its_low_face),
    };
    return RUN_ON_DEVICE(tests);
}

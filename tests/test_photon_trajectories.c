/* Trajectories against the records of the same photons, and against geometry. */
#include "support/results.h"

enum { PLENTY = 1000000 };

typedef struct path {
    const lf_waypoint *first, *last;
    double length;
} path;

/* Each photon must have a path. */
static const path *split(lf_trajectories all)
{
    path *paths = scratch(all.photons, sizeof *paths);
    const lf_waypoint *p = all.points, *end = p + all.count;
    for (uint64_t i = 0; i < all.photons; i++) {
        CHECK(p < end && p->photon == i, "photon %zu has no path", (size_t)i);
        paths[i].first = p;
        for (p++; p < end && p->photon == i; p++)
            paths[i].length += norm(minus(waypoint_place(p), waypoint_place(p - 1)));
        paths[i].last = p - 1;
    }
    assert_true(p == end);
    return paths;
}

static void check_within_element(const lf_mesh *mesh, const lf_waypoint *p)
{
    assert_true(p->element < mesh->element_count);
    vec arms[4];
    for (int i = 0; i < 4; i++)
        arms[i] =
            minus(vec_of(&mesh->nodes[3 * mesh->elements[4 * p->element + i]]), waypoint_place(p));
    double whole = 0, parts = 0;
    for (int i = 0; i < 4; i++) {
        double part = dot(arms[(i + 1) % 4], cross(arms[(i + 2) % 4], arms[(i + 3) % 4]));
        whole += i % 2 ? -part : part;
        parts += fabs(part);
    }
    check_close(parts / fabs(whole), 1, 1e-3, "a point of element %u", p->element);
}

SCENARIO(paths_match_the_records)
{
    world *w = world_lab(kind);
    w->def.detector_count = 0;
    w->detectors[0].aperture = 0;
    w->def.gate_width_s = 1e-8;
    w->def.specular = true;
    record_everything(w);
    lf_trajectories all = trace(w, 500, PLENTY);
    const path *paths = split(all);
    const lf_result *r = simulate(w, 500);
    assert_true(all.photons == 500 && r->record_count == 500);
    for (size_t i = 0; i < 500; i++) {
        record photon = record_at(w, r, i);
        const path *p = &paths[i];
        assert_true(p->first->source == i % 3 && p->last->source == i % 3);
        assert_true(p->last - p->first > photon.all_scatters);
        check_close(norm(minus(waypoint_place(p->last), photon.position)), 0, 1e-4, "exit");
        check_close(p->length, photon.path, 1e-4 * (1 + photon.path), "photon %zu, length", i);
        check_close(p->first->weight / photon.launch_weight, 1, 1e-5, "first weight");
        check_close(p->last->weight / photon.exit_weight, 1, 1e-4, "last weight");
    }
    lf_mesh mesh = world_def(w).mesh;
    for (size_t i = 0; i < all.count && kind == MESH; i++)
        check_within_element(&mesh, &all.points[i]);
}

static world *fog(geometry kind)
{
    world *w = world_box(kind, (vec){6, 5, 4}, (lf_medium){0.1f, 2, 0.5f, 1});
    w->def.unit_mm = 0.5;
    aim(w, (vec){2.3, 2.6, -4}, (vec){1, 0, 4});
    record_everything(w);
    return w;
}

SCENARIO(a_path_has_its_entry_each_scattering_and_its_exit)
{
    world *w = fog(kind);
    const path *paths = split(trace(w, 300, PLENTY));
    const lf_result *r = simulate(w, 300);
    for (size_t i = 0; i < 300; i++) {
        const lf_waypoint *p = paths[i].first;
        check_close((double)(paths[i].last - p), record_at(w, r, i).all_scatters + 1, 0, "steps");
        check_close(norm(minus(waypoint_place(p), (vec){3.3, 2.6, 0})), 0, 1e-4, "entry");
        for (double length_mm = 0; p < paths[i].last; p++) {
            length_mm += 0.5 * norm(minus(waypoint_place(p + 1), waypoint_place(p)));
            check_close(p[1].weight, exp(-0.1 * length_mm), 1e-5, "weight");
        }
    }
}

SCENARIO(a_path_ends_where_time_runs_out)
{
    world *w = fog(kind);
    set_boundaries(w, LF_BOUNDARY_MIRROR);
    aim(w, (vec){2.3, 2.6, 1}, tilted(0));
    w->def.gate_count = 4;
    w->def.gate_width_s = 5 / LIGHT_MM_PER_S;
    const path *paths = split(trace(w, 100, PLENTY));
    for (size_t i = 0; i < 100; i++) {
        check_close(paths[i].length, 40, 2e-3, "photon %zu, length", i);
        check_close(paths[i].last->weight, exp(-2), 1e-5, "photon %zu, weight", i);
    }
}

/* Between mirrors nothing else can end it, and roulette is played only below its weight. */
SCENARIO(a_path_ends_where_roulette_is_lost)
{
    world *w = fog(kind);
    set_boundaries(w, LF_BOUNDARY_MIRROR);
    aim(w, (vec){2.3, 2.6, 1}, tilted(0));
    w->def.roulette_weight = 0.5;
    const path *paths = split(trace(w, 200, PLENTY));
    for (size_t i = 0; i < 200; i++)
        CHECK(paths[i].last->weight < 0.5f, "photon %zu ends at %g", i, paths[i].last->weight);
}

static void check_same_points(const lf_waypoint *a, const lf_waypoint *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CHECK(norm(minus(waypoint_place(&a[i]), waypoint_place(&b[i]))) == 0 &&
                  a[i].weight == b[i].weight && a[i].element == b[i].element,
              "point %zu differs", i);
}

/* A vast number of photons costs only those that fit. */
SCENARIO(the_cap_keeps_whole_paths_from_the_first)
{
    world *w = fog(kind);
    lf_trajectories all = trace(w, 3000, PLENTY);
    const path *paths = split(all);
    static const size_t wanted[] = {1, 7, 2000};
    for (size_t c = 0; c < LENGTH(wanted); c++) {
        size_t exactly = (size_t)(paths[wanted[c]].first - all.points);
        for (size_t most = exactly - 1; most <= exactly + 1; most++) {
            lf_trajectories some = trace(w, LF_MAX_PHOTONS, most);
            bool short_of = most < exactly, cut = short_of && wanted[c] == 1;
            assert_int_equal(some.photons, wanted[c] - (short_of && !cut));
            assert_int_equal(some.count,
                             cut ? most : (size_t)(paths[some.photons].first - all.points));
            check_same_points(some.points, all.points, some.count);
        }
    }
}

SCENARIO(tickets_give_the_paths_of_detected_photons)
{
    world *w = world_tissue(kind);
    w->def.roulette_weight = 0.8;
    w->params.save_arrivals = true;
    const lf_result *r = simulate(w, 1000);
    use_tickets(w, r);
    lf_trajectories all = trace(w, 1, PLENTY);
    assert_int_equal(all.photons, r->record_count);
    const path *paths = split(all);
    for (size_t i = 0; i < r->record_count; i++) {
        vec exit = record_at(w, r, i).position;
        check_close(norm(minus(waypoint_place(paths[i].last), exit)), 0, 1e-4, "exit");
        check_close(paths[i].last->weight / r->arrivals[i].weight, 1, 1e-5, "weight");
    }
}

SCENARIO(threads_change_no_trajectory)
{
    if (!on_native_cpu()) skip();
    lf_trajectories runs[2];
    for (int i = 0; i < 2; i++) {
        world *w = world_lab(kind);
        w->device = open_device("cpu", i ? 7 : 1);
        runs[i] = trace(w, 5000, 20000);
    }
    assert_true(runs[0].count == runs[1].count && runs[0].photons == runs[1].photons);
    assert_in_range(runs[0].count, 19000, 20000);
    check_same_points(runs[0].points, runs[1].points, runs[0].count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXTRA(paths_match_the_records_in_voxels),
        CASE(paths_match_the_records_in_a_mesh),
        BOTH_EXTRA(a_path_has_its_entry_each_scattering_and_its_exit),
        BOTH_EXTRA(a_path_ends_where_time_runs_out),
        BOTH_EXTRA(a_path_ends_where_roulette_is_lost),
        BOTH_EXTRA(the_cap_keeps_whole_paths_from_the_first),
        BOTH_EXTRA(tickets_give_the_paths_of_detected_photons),
        BOTH(threads_change_no_trajectory),
    };
    return RUN_ON_DEVICE(tests);
}

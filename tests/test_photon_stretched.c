/* Voxels that are not cubes. */
#include "support/results.h"

static const lf_medium ink = {0.1f, 0, 0, 1};
static const vec axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static vec times(vec a, vec b)
{
    return (vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static world *stretched(world *w, vec edges)
{
    vec_store(w->def.volume.edges, edges);
    return w;
}

/* Each stretched voxel is six cubes. The source and the detectors stay where they are. */
TEST(stretched_voxels_equal_the_same_shapes_in_cubes)
{
    const vec edges = {2, 1, 3};
    world *w = stretched(world_tissue(VOXELS), edges), *cubes = world_tissue(VOXELS);
    cubes->size = times(cubes->size, edges);
    for (block *b = cubes->blocks; b < cubes->blocks + cubes->block_count; b++)
        *b = (block){times(b->low, edges), times(b->high, edges), b->label};
    w->def.specular = cubes->def.specular = true;
    w->params.max_records = cubes->params.max_records = 1;
    w->detectors[0].radius = cubes->detectors[0].radius = 4;
    w->detectors[1].radius = cubes->detectors[1].radius = 7;
    w->params.seed = 2;
    const uint64_t n = photons(2e5);
    const lf_result *a = simulate(w, n), *b = simulate(cubes, n);
    check_same_share(a->energy.timed_out, b->energy.timed_out, n, "timed out");
    check_same_share(a->energy.specular, b->energy.specular, n, "specular");
    for (size_t d = 0; d < 2; d++) {
        assert_true(a->readings[d].photons > 0);
        check_same_share(a->readings[d].weight, b->readings[d].weight, n, "detector %zu", d + 1);
    }
    for (size_t gate = 0; gate < 3; gate++)
        for (size_t i = 0; i < w->block_count; i++)
            check_same_share(box_sum(w, a, w->blocks[i].low, w->blocks[i].high, gate),
                             box_sum(cubes, b, cubes->blocks[i].low, cubes->blocks[i].high, gate),
                             n, "block %zu in gate %zu", i, gate);
}

TEST(equal_edges_are_another_unit)
{
    world *w = stretched(world_tissue(VOXELS), (vec){4, 4, 4}), *cubes = world_tissue(VOXELS);
    w->def.unit_mm /= 4;
    w->def.source.param1[0] *= 4;
    aim(w, scale(vec_of(w->def.source.position), 4), vec_of(w->def.source.direction));
    w->params.quantity = cubes->params.quantity = LF_FLUX;
    w->params.detect = cubes->params.detect = false;
    const lf_result *a = simulate(w, 300), *b = simulate(cubes, 300);
    for (size_t gate = 0; gate < 3; gate++)
        check_close(gate_sum(w, a, gate) / gate_sum(cubes, b, gate), 1, 1e-4, "gate %zu", gate);
}

/* A beam along each axis, from outside, through the middle of the voxels. */
TEST(fluence_and_paths_allow_for_each_edge)
{
    static const vec cases[] = {{0.7, 1.3, 2.5}, {1e-3, 1, 1e3}};
    for (size_t c = 0; c < 3 * LENGTH(cases); c++) {
        const vec edges = cases[c / 3], ahead = axes[c % 3];
        const double mm = 0.5, step_mm = dot(edges, ahead) * mm, mua = (float)(0.3 / step_mm);
        world *w =
            stretched(world_box(VOXELS, (vec){3, 3, 3}, (lf_medium){(float)mua, 0, 0, 1}), edges);
        w->def.unit_mm = mm;
        aim(w, times(along((vec){1.5, 1.5, 1.5}, ahead, -3), edges), ahead);
        w->def.detect_faces[3 + c % 3] = true;
        w->params.columns = ALL_COLUMNS;
        w->params.quantity = LF_FLUENCE;
        const lf_result *r = simulate(w, 1000);
        double volume_mm3 = edges.x * edges.y * edges.z * pow(mm, 3);
        double length_mm = absorbed_between(mua, step_mm, 2 * step_mm) / mua;
        check_close(cell(w, r, 1, 1, 1, 0) * volume_mm3 / length_mm, 1, 1e-4, "case %zu", c);
        record photon = record_at(w, r, 0);
        check_close(photon.path * mm / step_mm, 3, 1e-4, "case %zu, path", c);
        for (int axis = 0; axis < 3; axis++)
            check_close(component(photon.position, axis) / component(edges, axis),
                        1.5 + 1.5 * component(ahead, axis), 1e-4, "case %zu, exit", c);

        w->params.quantity = LF_JACOBIAN;
        check_close(cell(w, simulate(w, 1000), 1, 1, 1, 0) / step_mm, 1, 1e-4, "case %zu, map", c);
    }
}

TEST(reflectance_is_per_area_of_the_face_that_light_leaves_by)
{
    const vec edges = {0.5, 2, 3};
    for (int axis = 0; axis < 3; axis++) {
        const vec ahead = axes[axis];
        const double step = component(edges, axis), leaves = exp(-ink.mua * 2 * step);
        world *w = stretched(world_box(VOXELS, (vec){3, 3, 3}, ink), edges);
        paint(w, scale(ahead, 2), w->size, 0);
        aim(w, times(along((vec){0.5, 0.5, 0.5}, ahead, -1), edges), ahead);
        w->params.save_reflectance = true;
        for (lf_quantity quantity = LF_FLUENCE; quantity <= LF_LENGTH; quantity++) {
            w->params.quantity = quantity;
            vec air = scale(ahead, 2);
            double area = quantity == LF_FLUENCE ? edges.x * edges.y * edges.z / step : 1;
            check_close(cell(w, simulate(w, 1000), (size_t)air.x, (size_t)air.y, (size_t)air.z, 0) *
                            area,
                        -leaves, 1e-5, "axis %d, quantity %d", axis, quantity);
        }
    }
}

/* It scatters in true space, so it spreads evenly from an isotropic source. */
TEST(a_flat_volume_may_be_stretched)
{
    world *w = stretched(world_box(VOXELS, (vec){16, 1, 4}, (lf_medium){0.1f, 1, 0.5f, 1}),
                         (vec){0.5, 3, 2});
    w->def.source.type = LF_SOURCE_ISOTROPIC;
    aim(w, (vec){4, 1.5, 4}, tilted(0));
    const lf_result *r = simulate(w, photons(1e5));
    check_same_share(box_sum(w, r, (vec){}, (vec){4, 1, 4}, 0), layer_sum(w, r, 0, 1, 0),
                     r->photons, "the outer quarters");
}

TEST(an_oblique_beam_is_wrapped_and_mirrored_in_true_space)
{
    for (int mirror = 0; mirror < 2; mirror++) {
        world *w = stretched(world_box(VOXELS, (vec){8, 2, 4}, ink), (vec){0.5, 1.5, 0.75});
        set_boundaries(w, mirror ? LF_BOUNDARY_MIRROR : LF_BOUNDARY_CYCLIC);
        w->def.boundaries[2] = w->def.boundaries[5] = LF_BOUNDARY_OPEN;
        aim(w, (vec){2.25, 1.25, 0}, (vec){4, 1, 1});
        record_everything(w);
        record photon = record_at(w, simulate(w, 10), 0);
        vec exit = mirror ? (vec){1.75, 1.75, 3} : (vec){2.25, 1.25, 3};
        check_close(photon.path, 3 * sqrt(18), 1e-4, "path");
        check_close(norm(minus(photon.position, exit)), 0, 1e-4, "exit");
    }
}

TEST(a_stretched_scene_is_described_in_scene_units)
{
    const vec edges = {2, 0.5, 3};
    lf_scene_def def = world_def(stretched(world_tissue(VOXELS), edges));
    lf_scene *scene;
    assert_int_equal(lf_scene_create(&def, &scene, nullptr), LF_OK);
    lf_place dark = lf_scene_locate(scene, (double[]){13, 1.6, 14.7});
    lf_place beyond = lf_scene_locate(scene, (double[]){6.5, 5.1, 4.9});
    lf_scene_info info = *lf_scene_describe(scene);
    lf_scene_free(scene);
    assert_true(dark.in_tissue && dark.label == 2 && !beyond.in_domain);
    check_close(norm(minus(vec_of(info.high), (vec){24, 5, 27})), 0, 0, "the far corner");
    check_close(norm(minus(vec_of(info.cell_edges), edges)), 0, 0, "edges");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXTRA(stretched_voxels_equal_the_same_shapes_in_cubes),
        EXTRA(equal_edges_are_another_unit),
        EXTRA(fluence_and_paths_allow_for_each_edge),
        EXTRA(reflectance_is_per_area_of_the_face_that_light_leaves_by),
        EXTRA(a_flat_volume_may_be_stretched),
        EXTRA(an_oblique_beam_is_wrapped_and_mirrored_in_true_space),
        CASE(a_stretched_scene_is_described_in_scene_units),
    };
    return RUN_ON_DEVICE(tests);
}

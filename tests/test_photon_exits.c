/* Where light leaves: a mesh's surface, wide-field detectors, and detectors with an aperture. */
#include "support/results.h"

static const lf_medium ink = {0.1f, 0, 0, 1};

typedef struct triangle {
    vec corners[3];
} triangle;

static triangle triangle_of(const lf_mesh *mesh, lf_face face)
{
    triangle t;
    assert_true(face.element < mesh->element_count && face.corner < 4);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t node = mesh->elements[4 * face.element + (face.corner + 1 + i) % 4];
        t.corners[i] = vec_of(&mesh->nodes[3 * node]);
    }
    return t;
}

static double area(vec a, vec b, vec c)
{
    return norm(cross(minus(b, a), minus(c, a))) / 2;
}

/* 0 for a point of the triangle. */
static double distance_from(const triangle *t, vec p)
{
    const vec *c = t->corners;
    return area(p, c[0], c[1]) + area(p, c[1], c[2]) + area(p, c[2], c[0]) - area(c[0], c[1], c[2]);
}

/* The top of world_tissue lies against label 0, and the rest against nothing. */
TEST(each_face_holds_the_light_that_left_by_it)
{
    for (lf_basis basis = LF_BASIS_GRID; basis <= LF_BASIS_NODES; basis++) {
        world *w = world_tissue(MESH);
        w->def.mesh.basis = basis;
        w->def.source.weight = 5;
        w->def.detector_count = 0;
        record_everything(w);
        w->params.quantity = (lf_quantity)basis;
        w->params.save_reflectance = w->params.save_arrivals = true;
        const lf_result *r = simulate(w, 1000);
        const lf_mesh mesh = world_def(w).mesh;

        triangle *faces = scratch(r->face_count, sizeof *faces);
        double whole = 0;
        for (size_t f = 0; f < r->face_count; f++) {
            faces[f] = triangle_of(&mesh, r->faces[f]);
            whole += area(faces[f].corners[0], faces[f].corners[1], faces[f].corners[2]);
            assert_true(mesh.labels[r->faces[f].element] != 0);
            assert_true(f == 0 || r->faces[f].element >= r->faces[f - 1].element);
        }
        check_close(whole, 2 * (12 * 10 + 12 * 8 + 10 * 8), 1e-9, "the surface's area");

        double *expected = scratch(r->face_count * w->def.gate_count, sizeof *expected), sum = 0;
        for (size_t i = 0; i < r->record_count; i++) {
            vec exit = record_at(w, r, i).position;
            size_t nearest = 0, gate = (size_t)(r->arrivals[i].time_s / w->def.gate_width_s);
            for (size_t f = 1; f < r->face_count; f++)
                if (distance_from(&faces[f], exit) < distance_from(&faces[nearest], exit))
                    nearest = f;
            expected[gate * r->face_count + nearest] += r->arrivals[i].weight / r->energy.launched;
        }
        for (size_t i = 0; i < r->face_count * w->def.gate_count; i++) {
            check_close(r->surface[i], expected[i], 1e-6, "basis %d, value %zu", basis, i);
            sum += r->surface[i];
        }
        check_close(sum, r->energy.escaped, 1e-5, "escaped");
    }
}

TEST(a_meshs_surface_equals_the_reflectance_of_voxels)
{
    world *meshed = world_tissue(MESH), *voxels = world_tissue(VOXELS);
    meshed->params.save_reflectance = voxels->params.save_reflectance = true;
    meshed->params.detect = voxels->params.detect = false;
    meshed->params.seed = 2;
    const lf_result *a = simulate(meshed, photons(2e5)), *b = simulate(voxels, photons(2e5));
    const lf_mesh mesh = world_def(meshed).mesh;
    for (size_t gate = 0; gate < 3; gate++) {
        double halves[2] = {};
        for (size_t f = 0; f < a->face_count; f++) {
            const triangle t = triangle_of(&mesh, a->faces[f]);
            vec sum = along(along(t.corners[0], t.corners[1], 1), t.corners[2], 1);
            if (sum.z == 3) halves[sum.x > 15] += a->surface[gate * a->face_count + f];
        }
        check_same_share(halves[0], -box_sum(voxels, b, (vec){}, (vec){5, 10, 1}, gate), a->photons,
                         "left, gate %zu", gate);
        check_same_share(halves[1], -box_sum(voxels, b, (vec){5, 0, 0}, (vec){12, 10, 1}, gate),
                         a->photons, "right, gate %zu", gate);
    }
}

/* Light that never entered has not left by a face. */
TEST(the_surface_leaves_out_lost_light_and_does_not_change_the_field)
{
    world *w = world_tissue(MESH);
    w->def.source.param1[0] = 6;
    w->def.specular = w->def.count_lost_light = true;
    const lf_result *plain = simulate(w, 3000);
    w->params.save_reflectance = true;
    const lf_result *r = simulate_again(w, 3000);
    double sum = 0;
    for (size_t i = 0; i < 3 * r->face_count; i++)
        sum += r->surface[i];
    check_close(sum, r->energy.escaped - r->energy.missed - r->energy.specular, 1e-5, "the sum");
    assert_true(!plain->surface && r->field_count == plain->field_count);
    for (size_t i = 0; i < r->field_count; i++)
        check_close(r->field[i], plain->field[i], 1e-4 * plain->field[i] + 1e-9, "value %zu", i);
}

/* From the top: tissue, a gap, tissue, a gap, and a detector under the part with x below 9. */
static world *camera(lf_medium medium)
{
    world *w = world_box(MESH, (vec){16, 4, 7}, medium);
    w->media[0] = (lf_medium){5, 5, 0, 1};
    paint_layer(w, 2, 3, 0);
    paint_layer(w, 4, 7, 0);
    paint(w, (vec){0, 0, 6}, (vec){9, 4, 7}, LF_LABEL_DETECTOR);
    w->def.mesh.basis = LF_BASIS_ELEMENTS;
    w->params.columns = ALL_COLUMNS;
    w->params.save_arrivals = true;
    return w;
}

TEST(a_wide_field_detector_sees_light_across_gaps)
{
    world *w = camera(ink);
    w->def.source = (lf_source){
        .type = LF_SOURCE_PLANAR, .weight = 1, .param1 = {12, 0, 0}, .param2 = {0, 2, 0}};
    aim(w, (vec){1, 1, 0}, tilted(0));
    const lf_result *r = simulate(w, recorded_photons(2e4));
    assert_true(w->info.detects && r->reading_count == 1 && r->readings[0].photons == r->detected);
    check_close(r->energy.absorbed, absorbed_between(ink.mua, 0, 3), 1e-5, "absorbed");
    check_share(r->readings[0].weight / exp(-0.3), 8.0 / 12, r->photons, "reading");
    const lf_mesh mesh = world_def(w).mesh;
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        uint32_t element = (uint32_t)photon.detector - 1;
        double distance = INFINITY;
        for (uint32_t corner = 0; corner < 4; corner++) {
            triangle t = triangle_of(&mesh, (lf_face){element, corner});
            distance = fmin(distance, distance_from(&t, photon.position));
        }
        assert_true(mesh.labels[element] == LF_LABEL_DETECTOR);
        assert_true(r->arrivals[i].detector == -1);
        check_close(distance, 0, 1e-3, "distance from its element");
        check_close(photon.position.z, 7, 1e-4, "exit");
        check_close(photon.path, 3, 1e-4, "path in tissue");
    }
}

/* The first to arrive cross three interfaces and are never reflected. */
TEST(the_gaps_have_the_index_of_medium_0)
{
    const double n = 1.5, outside = 1.2f, angle = radians(25),
                 bent = asin(n / outside * sin(angle));
    world *w = camera((lf_medium){0, 0, 0, (float)n});
    w->media[0].n = (float)outside;
    aim(w, (vec){1, 1.3, 0}, tilted(25));
    const lf_result *r = simulate(w, recorded_photons(4e4));
    const double time_s = (3 * n / cos(angle) + 4 * outside / cos(bent)) / LIGHT_MM_PER_S;
    const vec exit = {1 + 3 * tan(angle) + 4 * tan(bent), 1.3, 7};
    double direct = 0;
    for (size_t i = 0; i < r->record_count; i++) {
        if (r->arrivals[i].time_s > 1.01 * time_s) continue;
        direct++;
        check_close(r->arrivals[i].time_s / time_s, 1, 1e-5, "time");
        check_close(norm(minus(record_at(w, r, i).position, exit)), 0, 1e-4, "exit");
    }
    check_share(direct / (double)r->photons, pow(1 - fresnel(n, outside, angle), 3), r->photons,
                "direct light");
}

TEST(a_wide_field_detector_has_a_jacobian)
{
    world *w = camera((lf_medium){0.1f, 1, 0.5f, 1.4f});
    w->params.quantity = LF_JACOBIAN;
    w->params.retraced_detector = LF_EACH;
    const lf_result *r = simulate(w, 3000);
    assert_true(r->shape.detectors == 1 && r->retraced == r->detected && r->detected > 100);
    double weight = 0, path = 0;
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        weight += photon.exit_weight;
        path += photon.exit_weight * photon.path;
    }
    check_complex(label_sum(w, r, (plane){}, 1), path / weight, 1e-3, "path in medium", 1);
}

/* An isotropic source in a clear cube. Each face holds the whole of its cone. */
SCENARIO(an_aperture_takes_the_cone_about_each_faces_normal)
{
    static const struct {
        float inside, outside;
        double aperture;
    } cases[] = {{1, 1, 0.22}, {1.33f, 1.33f, 0.8}, {1.5f, 1, 0.5}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        /* It absorbs nothing, so the gate must end before a reflection can cross the cube. */
        world *w = world_box(kind, (vec){4, 4, 4}, (lf_medium){0, 0, 0, cases[c].inside});
        w->media[0].n = cases[c].outside;
        w->def.gate_width_s = 4 * cases[c].inside / LIGHT_MM_PER_S;
        w->def.source.type = LF_SOURCE_ISOTROPIC;
        aim(w, (vec){2, 2, 2}, tilted(0));
        record_everything(w);
        w->detectors[0].aperture = cases[c].aperture;
        const lf_result *r = simulate(w, photons(1e5));
        const double step = asin(cases[c].aperture / cases[c].inside) / 100;
        double expected = 0;
        for (int i = 0; i < 100; i++)
            expected += 3 * sin((i + 0.5) * step) * step *
                        (1 - fresnel(cases[c].inside, cases[c].outside, (i + 0.5) * step));
        check_share(r->readings[0].weight, expected, r->photons, "case %zu", c);
    }
}

/* What the first detector turns down goes to the second. No aperture takes light from behind. */
SCENARIO(an_aperture_may_have_any_axis)
{
    static const double apertures[] = {0.3, 0.9, 1, 5};
    const vec axis = {1, -2, 2};
    for (size_t c = 0; c < LENGTH(apertures); c++) {
        world *w = world_box(kind, (vec){4, 4, 4}, (lf_medium){0, 0, 0, 1});
        w->def.source.type = LF_SOURCE_ISOTROPIC;
        aim(w, (vec){2, 2, 2}, tilted(0));
        record_everything(w);
        record_everything(w);
        w->detectors[0].aperture = apertures[c];
        vec_store(w->detectors[0].direction, axis);
        const lf_result *r = simulate(w, recorded_photons(2e4));
        assert_int_equal(r->record_count, r->photons);
        const double limit = asin(fmin(apertures[c], 1));
        for (size_t i = 0; i < r->photons; i++) {
            record photon = record_at(w, r, i);
            double beyond = angle_between(photon.direction, scale(axis, -1)) - limit;
            CHECK(fabs(beyond) < 1e-5 || photon.detector == 1 + (beyond > 0),
                  "aperture %g: detector %g took light %g beyond it", apertures[c], photon.detector,
                  beyond);
        }
    }
}

/* Its cosine is within rounding of 1. */
SCENARIO(a_tiny_aperture_keeps_its_precision)
{
    world *w = world_box(kind, (vec){4, 4, 4}, (lf_medium){0, 0, 0, 1});
    w->def.source.type = LF_SOURCE_CONE;
    w->def.source.param1[0] = 0.0004;
    record_everything(w);
    w->detectors[0].aperture = 0.0002;
    const lf_result *r = simulate(w, photons(1e5));
    check_share(r->readings[0].weight, 0.25, r->photons, "reading");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXTRA(each_face_holds_the_light_that_left_by_it),
        EXTRA(a_meshs_surface_equals_the_reflectance_of_voxels),
        EXTRA(the_surface_leaves_out_lost_light_and_does_not_change_the_field),
        EXTRA(a_wide_field_detector_sees_light_across_gaps),
        EXTRA(the_gaps_have_the_index_of_medium_0),
        EXTRA(a_wide_field_detector_has_a_jacobian),
        BOTH_EXTRA(an_aperture_takes_the_cone_about_each_faces_normal),
        BOTH_EXTRA(an_aperture_may_have_any_axis),
        BOTH_EXTRA(a_tiny_aperture_keeps_its_precision),
    };
    return RUN_ON_DEVICE(tests);
}

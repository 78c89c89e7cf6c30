/* The tables that mesh_prepare makes, on meshes small enough to work out on paper. */
#include "photon/mesh.h"
#include "support/unit.h"

#include <math.h>
#include <sched.h>
#include <string.h>

#define CHECK_NEAR(value, expected, tolerance) \
    CHECK(fabs((value) - (double)(expected)) <= (tolerance), "%s is %.9g", #value, (double)(value))

static const lf_medium media[] = {{0, 0, 1, 1}, {0.01F, 1, 0.9F, 1.37F}, {0.02F, 2, 0.9F, 1}};

typedef struct sample {
    double (*nodes)[3];
    uint32_t (*elements)[4];
    uint32_t *labels;
    lf_scene_def def;
    mesh_tables tables;
    lf_error err;
} sample;

static sample sample_new(size_t room)
{
    sample s = {calloc(room, sizeof *s.nodes), calloc(room, sizeof *s.elements),
                calloc(room, sizeof *s.labels), .def = LF_SCENE_DEFAULTS};
    CHECK(s.nodes && s.elements && s.labels, "no memory");
    s.def.media = media;
    s.def.media_count = LENGTH(media);
    s.def.mesh.nodes = (double *)s.nodes;
    s.def.mesh.elements = (uint32_t *)s.elements;
    s.def.mesh.labels = s.labels;
    return s;
}

static void sample_free(sample *s)
{
    mesh_free(&s->tables);
    free(s->nodes);
    free(s->elements);
    free(s->labels);
}

static uint32_t add_node(sample *s, double x, double y, double z)
{
    memcpy(s->nodes[s->def.mesh.node_count], (double[]){x, y, z}, sizeof *s->nodes);
    return (uint32_t)s->def.mesh.node_count++;
}

static void add_element(sample *s, uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t label)
{
    memcpy(s->elements[s->def.mesh.element_count], (uint32_t[]){a, b, c, d}, sizeof *s->elements);
    s->labels[s->def.mesh.element_count++] = label;
}

/* A cube of `side` cells from (x, 0, 0), each cut into six, half of which are inverted. */
static void add_cube(sample *s, uint32_t side, double cell, double x, uint32_t label)
{
    uint32_t first = (uint32_t)s->def.mesh.node_count, row = side + 1;
    const uint32_t steps[3] = {1, row, row * row};
    for (uint32_t i = 0; i < row * row * row; i++) {
        uint32_t at[3] = {i % row, i / row % row, i / row / row};
        uint32_t node = add_node(s, x + cell * at[0], cell * at[1], cell * at[2]);
        if (at[0] == side || at[1] == side || at[2] == side) continue;
        for (int k = 0; k < 6; k++) {
            uint32_t one = node + steps[k / 2], two = one + steps[(k / 2 + 1 + k % 2) % 3];
            add_element(s, first + i, one, two, node + 1 + row + row * row, label);
        }
    }
}

/* Moves every node by up to 0.15 along each axis. */
static void jitter(sample *s)
{
    for (size_t i = 0; i < 3 * s->def.mesh.node_count; i++)
        s->nodes[i / 3][i % 3] += 0.15 * sin(1000.0 * (double)(i * i));
}

/* Two corners of a cube, on either side of the face (0, 1, 2) in z = 0. */
static sample two_elements(uint32_t upper_label, uint32_t lower_label)
{
    sample s = sample_new(16);
    add_node(&s, 0, 0, 0);
    add_node(&s, 2, 0, 0);
    add_node(&s, 0, 2, 0);
    add_node(&s, 0, 0, 2);
    add_node(&s, 0, 0, -1);
    add_element(&s, 0, 1, 2, 3, upper_label);
    add_element(&s, 2, 4, 0, 1, lower_label);
    return s;
}

static void prepare(sample *s)
{
    mesh_free(&s->tables);
    CHECK(mesh_prepare(&s->def, &s->tables, &s->err) == LF_OK, "%s", s->err.message);
}

static void check_refused(sample *s, const char *start)
{
    assert_int_equal(mesh_prepare(&s->def, &s->tables, &s->err), LF_ERR_INPUT);
    CHECK(!strncmp(s->err.message, start, strlen(start)), "%s", s->err.message);
    assert_null(s->tables.planes);
    sample_free(s);
}

static size_t count_links(const sample *s, uint32_t kind)
{
    size_t count = 0;
    for (size_t i = 0; i < s->tables.leaf_element_count; i++)
        for (int f = 0; f < 4; f++)
            count += s->tables.links[s->tables.leaf_elements[i]][f] >> LINK_SHIFT == kind;
    return count;
}

static long locate(const sample *s, double x, double y, double z)
{
    uint32_t element;
    return mesh_locate(&s->tables, (double[]){x, y, z}, &element) ? (long)element : -1;
}

TEST(planes_face_outward_from_the_centre)
{
    sample s = two_elements(1, 2);
    prepare(&s);
    assert_memory_equal(s.tables.centre, ((double[]){1, 1, 0.5}), sizeof s.tables.centre);
    const double r = sqrt(1.0 / 3);
    const double expected[4][4] = {
        {r, r, r, -r / 2}, {-1, 0, 0, 1}, {0, -1, 0, 1}, {0, 0, -1, 0.5}};
    for (int i = 0; i < 16; i++)
        CHECK_NEAR(s.tables.planes[0][i / 4][i % 4], expected[i / 4][i % 4], 1e-7);
    sample_free(&s);
}

TEST(links_name_what_is_behind)
{
    static const uint32_t cases[][4] = {
        {1, 1, LINK_SAME, LINK_SAME},
        {1, 2, LINK_OTHER, LINK_OTHER},
        {1, 0, LINK_FILLER, LINK_OTHER},
        {0, 0, LINK_FILLER, LINK_FILLER},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        sample s = two_elements(cases[i][0], cases[i][1]);
        prepare(&s);
        assert_int_equal(s.tables.links[0][3], cases[i][2] << LINK_SHIFT | 1);
        assert_int_equal(s.tables.links[1][1], cases[i][3] << LINK_SHIFT | 0);
        assert_int_equal(count_links(&s, LINK_SURFACE), 6);
        sample_free(&s);
    }
}

TEST(neighbours_hold_exact_negatives_far_from_the_origin)
{
    sample s = sample_new(6000);
    add_cube(&s, 10, 1, 1e8, 1);
    jitter(&s);
    prepare(&s);
    assert_int_equal(s.tables.left_out, 0);
    assert_int_equal(count_links(&s, LINK_SURFACE), 1200);
    assert_int_equal(count_links(&s, LINK_SAME), 24000 - 1200);
    for (uint32_t face = 0; face < 24000; face++) {
        uint32_t other = s.tables.links[face / 4][face % 4];
        if (other >> LINK_SHIFT != LINK_SAME) continue;
        int back = 0;
        while (back < 4 && s.tables.links[other][back] != face / 4)
            back++;
        CHECK(back < 4, "no link leads back to element %u", face / 4);
        for (int i = 0; i < 4; i++)
            assert_true(s.tables.planes[face / 4][face % 4][i] == -s.tables.planes[other][back][i]);
    }
    sample_free(&s);
}

TEST(every_element_is_found_at_its_centroid)
{
    sample s = sample_new(6000);
    add_cube(&s, 10, 1, -500, 1);
    jitter(&s);
    prepare(&s);
    for (long element = 0; element < 6000; element++) {
        double p[3] = {};
        for (int i = 0; i < 12; i++)
            p[i % 3] += s.nodes[s.elements[element][i / 3]][i % 3] / 4;
        assert_int_equal(locate(&s, p[0], p[1], p[2]), element);
    }
    for (size_t node = 0; node < s.def.mesh.node_count; node++)
        assert_true(locate(&s, s.nodes[node][0], s.nodes[node][1], s.nodes[node][2]) >= 0);
    assert_int_equal(s.tables.boxes[0].skip, s.tables.box_count);
    assert_in_range(s.tables.box_count, 2000, 4000);
    sample_free(&s);
}

TEST(tissue_wins_on_a_face_and_outside_is_nowhere)
{
    sample s = two_elements(0, 1);
    prepare(&s);
    assert_int_equal(locate(&s, 0.5, 0.5, 0), 1);
    assert_int_equal(locate(&s, 0.5, 0.5, 1e-4), 0);
    assert_int_equal(locate(&s, -1e-4, 0.5, 0.5), -1);
    assert_int_equal(locate(&s, 1.5, 1.5, 0), -1);
    assert_int_equal(locate(&s, NAN, 0.5, 0), -1);
    sample_free(&s);
}

TEST(flat_and_repeated_elements_are_left_out)
{
    sample s = two_elements(1, 2);
    add_element(&s, 3, 1, 0, 2, 1);
    add_element(&s, 0, 1, 2, 2, 1);
    add_element(&s, 0, 1, 2, add_node(&s, 0.5, 0.5, 1e-8), 1);
    uint32_t line = add_node(&s, 0.1, 0.2, 0.3);
    add_node(&s, 0.3, 0.6, 0.9);
    add_node(&s, 0.7, 1.4, 2.1);
    add_element(&s, 0, line, line + 1, line + 2, 1);
    prepare(&s);
    assert_int_equal(s.tables.left_out, 4);
    assert_int_equal(s.tables.links[1][1], LINK_OTHER << LINK_SHIFT | 0);
    assert_int_equal(locate(&s, 0.1, 0.1, 0.1), 0);
    sample_free(&s);
}

/* Two elements over one diagonal of a square and two under the other, with a sliver between. */
static sample sliver_between_pyramids(double thickness)
{
    sample s = sample_new(16);
    add_node(&s, -1, 0, thickness);
    add_node(&s, 1, 0, thickness);
    add_node(&s, 0, -1, 0);
    add_node(&s, 0, 1, 0);
    uint32_t top = add_node(&s, 0, 0, 1), bottom = add_node(&s, 0, 0, -1);
    add_element(&s, 0, 1, 2, 3, 1);
    for (uint32_t i = 0; i < 2; i++) {
        add_element(&s, 0, 1, 2 + i, top, 1);
        add_element(&s, 2, 3, i, bottom, 1);
    }
    return s;
}

TEST(a_sliver_stays_and_a_flat_one_leaves_seams)
{
    static const struct {
        double thickness;
        size_t left_out, seams;
    } cases[] = {{1e-6, 0, 0}, {1e-7, 1, 4}, {0, 1, 4}, {-1e-7, 1, 4}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        sample s = sliver_between_pyramids(cases[i].thickness);
        prepare(&s);
        assert_int_equal(s.tables.left_out, cases[i].left_out);
        assert_int_equal(count_links(&s, LINK_SEAM), cases[i].seams);
        assert_int_equal(count_links(&s, LINK_SURFACE), 8);
        sample_free(&s);
    }
}

TEST(unmerged_and_hanging_nodes_make_seams)
{
    static const struct {
        uint32_t side, label;
        double cell, x;
        size_t seams;
    } cases[] = {
        {1, 1, 1, 1, 2 + 2},    {4, 2, 0.25, 1, 2 + 32},
        {1, 1, 0.05, 1, 2 + 2}, /* It touches a small corner of the large faces. */
        {1, 0, 1, 1, 2},        /* Only the filler has tissue behind it. */
        {1, 1, 1, 1.001, 0},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        sample s = sample_new(400);
        add_cube(&s, 1, 1, 0, 1);
        add_cube(&s, cases[i].side, cases[i].cell, cases[i].x, cases[i].label);
        prepare(&s);
        assert_int_equal(count_links(&s, LINK_SEAM), cases[i].seams);
        sample_free(&s);
    }
}

TEST(overlaps_are_refused_by_number)
{
    sample s = two_elements(1, 1);
    add_element(&s, 4, 2, 1, 0, 2);
    check_refused(&s, "mesh.elements: elements 2 and 3 have the same nodes but different labels");

    s = two_elements(1, 1);
    add_element(&s, 0, 1, 2, add_node(&s, 1, 1, 1), 1);
    check_refused(&s, "mesh.elements: elements 1 and 3 overlap: they share a face with element 2");

    s = two_elements(1, 1);
    s.nodes[4][2] = 1;
    check_refused(&s, "mesh.elements: elements 1 and 2 overlap: they lie on the same side");
}

TEST(bad_arrays_are_refused_by_field)
{
    sample s = two_elements(1, 1);
    s.elements[1][2] = 98;
    check_refused(&s, "mesh.elements: element 2 names node 99, but there are 5 nodes");

    s = two_elements(1, 3);
    check_refused(&s, "mesh.labels: element 2 has label 3, but the last medium is 2");

    s = two_elements(1, 1);
    s.nodes[3][1] = INFINITY;
    check_refused(&s, "mesh.nodes: node 4 has y = inf");

    s = two_elements(1, 1);
    s.nodes[3][1] = 1e300;
    check_refused(&s, "mesh.nodes: the mesh spans 1e+300 units");

    s = two_elements(1, 1);
    s.def.mesh.element_count = 0;
    check_refused(&s, "mesh.elements: there are no elements");

    s = two_elements(1, 1);
    s.def.mesh.node_count = LF_MAX_ELEMENTS + 1;
    check_refused(&s, "mesh.nodes: there are 200000001 nodes");

    s = two_elements(1, 1);
    s.nodes[3][2] = s.nodes[4][2] = 0;
    check_refused(&s, "mesh.elements: the whole mesh");

    s = two_elements(1, 1);
    add_node(&s, 5e6, 0, 0); /* A stray node makes the smaller element too fine to resolve. */
    s.nodes[4][2] = -0.1;
    check_refused(&s, "mesh.elements: too much of the mesh");
}

TEST(cells_have_their_volumes)
{
    sample s = two_elements(1, 0);
    s.def.mesh.basis = LF_BASIS_ELEMENTS;
    prepare(&s);
    CHECK_NEAR(s.tables.inverse_volumes[0], 0.75, 1e-7);
    CHECK_NEAR(s.tables.inverse_volumes[1], 0, 0);

    s.def.mesh.basis = LF_BASIS_NODES;
    prepare(&s);
    CHECK_NEAR(s.tables.inverse_volumes[0], 3, 1e-6);
    CHECK_NEAR(s.tables.inverse_volumes[4], 0, 0);

    s.def.mesh.labels = nullptr;
    prepare(&s);
    CHECK_NEAR(s.tables.inverse_volumes[0], 2, 1e-6);
    CHECK_NEAR(s.tables.inverse_volumes[4], 6, 1e-6);
    assert_memory_equal(s.tables.corners, s.elements, 2 * sizeof *s.elements);
    CHECK_NEAR(s.tables.slopes[0][0], sqrt(3) / 2, 1e-7);
    CHECK_NEAR(s.tables.slopes[1][1], 1, 1e-7);
    sample_free(&s);
}

/* Reff is 0.468 for an index of 1.37 against air. */
TEST(the_surface_factor_spares_inner_nodes)
{
    sample s = sample_new(48);
    add_cube(&s, 2, 1, 0, 1);
    s.def.mesh.basis = LF_BASIS_NODES;
    s.def.mesh.surface_factor = true;
    prepare(&s);
    CHECK_NEAR(s.tables.inverse_volumes[13], 1, 1e-6);
    CHECK_NEAR(s.tables.inverse_volumes[0], 4 * (1 + 0.468) / 2, 1e-3);
    s.def.reflect = false;
    prepare(&s);
    CHECK_NEAR(s.tables.inverse_volumes[0], 2, 1e-6);
    sample_free(&s);
}

TEST(a_fan_about_one_edge_is_linked)
{
    enum { BLADES = 20000 };
    sample s = sample_new(BLADES + 2);
    add_node(&s, 0, 0, 0);
    add_node(&s, 0, 0, 1);
    for (uint32_t i = 0; i < BLADES; i++) {
        add_node(&s, cos(2 * M_PI * i / BLADES), sin(2 * M_PI * i / BLADES), 0);
        add_element(&s, 0, 1, 2 + i, 2 + (i + 1) % BLADES, 1);
    }
    prepare(&s);
    assert_int_equal(count_links(&s, LINK_SAME), 2 * BLADES);
    assert_int_equal(s.tables.links[0][3], BLADES - 1);
    sample_free(&s);
}

TEST(one_thread_makes_the_same_bytes)
{
    const size_t count = 48000;
    sample s = sample_new(count);
    add_cube(&s, 20, 1, 0, 1);
    jitter(&s);
    s.def.mesh.basis = LF_BASIS_NODES;
    prepare(&s);
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    mesh_tables t;
    lf_status status = mesh_prepare(&s.def, &t, nullptr);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(status, LF_OK);
    assert_memory_equal(t.planes, s.tables.planes, count * sizeof *t.planes);
    assert_memory_equal(t.links, s.tables.links, count * sizeof *t.links);
    assert_memory_equal(t.boxes, s.tables.boxes, t.box_count * sizeof *t.boxes);
    assert_memory_equal(t.leaf_elements, s.tables.leaf_elements, count * sizeof *t.leaf_elements);
    assert_memory_equal(t.inverse_volumes, s.tables.inverse_volumes, t.node_count * sizeof(float));
    mesh_free(&t);
    sample_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_face_outward_from_the_centre),
        cmocka_unit_test(links_name_what_is_behind),
        cmocka_unit_test(neighbours_hold_exact_negatives_far_from_the_origin),
        cmocka_unit_test(every_element_is_found_at_its_centroid),
        cmocka_unit_test(tissue_wins_on_a_face_and_outside_is_nowhere),
        cmocka_unit_test(flat_and_repeated_elements_are_left_out),
        cmocka_unit_test(a_sliver_stays_and_a_flat_one_leaves_seams),
        cmocka_unit_test(unmerged_and_hanging_nodes_make_seams),
        cmocka_unit_test(overlaps_are_refused_by_number),
        cmocka_unit_test(bad_arrays_are_refused_by_field),
        cmocka_unit_test(cells_have_their_volumes),
        cmocka_unit_test(the_surface_factor_spares_inner_nodes),
        cmocka_unit_test(a_fan_about_one_edge_is_linked),
        cmocka_unit_test(one_thread_makes_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

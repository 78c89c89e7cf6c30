/* What only a mesh can get wrong. The other test_photon files run their scenarios in meshes too. */
#include "support/results.h"

#include <string.h>

static const lf_medium ink = {0.1f, 0, 0, 1};

static world *in_mesh(const tets *mesh, double side, lf_medium medium)
{
    world *w = world_box(MESH, (vec){side, side, side}, medium);
    use_mesh(w, mesh);
    return w;
}

/* Cell by cell as well as in total. Gates and layers are summed, so that cells are not faint. */
TEST(a_meshed_box_equals_the_box_in_voxels)
{
    world *meshed = world_tissue(MESH), *voxels = world_tissue(VOXELS);
    meshed->params.max_records = voxels->params.max_records = 1;
    meshed->def.specular = voxels->def.specular = true;
    meshed->params.seed = 1000;
    sample differences[12][9] = {};
    for (int batch = 0; batch < BATCHES; batch++) {
        const lf_result *a = simulate(meshed, photons(2e4)), *b = simulate(voxels, photons(2e4));
        if (batch == 0) check_same_tissue(meshed, a, voxels, b);
        for (size_t x = 0; x < 12; x++)
            for (size_t z = 1; z < 9; z++) {
                vec low = {x, 0, z}, high = {x + 1, 10, z + 1};
                double difference = 0;
                for (size_t gate = 0; gate < 3; gate++)
                    difference +=
                        box_sum(meshed, a, low, high, gate) - box_sum(voxels, b, low, high, gate);
                sample_add(&differences[x][z], difference);
            }
    }
    for (size_t x = 0; x < 12; x++)
        for (size_t z = 1; z < 9; z++)
            check_estimate(sample_mean(differences[x][z]), 0, 0, "x %zu, z %zu", x, z);
}

/* Rays that cross once are turned by twice the angle of refraction, to within the facets' size. */
TEST(a_clear_ball_refracts_as_a_lens)
{
    enum { RINGS = 96, STEPS = 1000 };
    const double n = 1.5, radius = 10, aperture = 0.9;
    tets ball = tets_ball(radius, RINGS);
    world *w = in_mesh(&ball, 2 * radius, (lf_medium){0, 0, 0, (float)n});
    w->def.mesh.basis = LF_BASIS_ELEMENTS;
    w->def.specular = w->def.count_lost_light = true;
    w->def.source.type = LF_SOURCE_DISK;
    w->def.source.param1[0] = aperture * radius;
    aim(w, (vec){0, 0, -2 * radius}, tilted(0));
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(5e4));

    sample weight = {}, turn = {};
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        bool once = photon.path < 2.2 * radius;
        check_close(norm(photon.position), radius, 3e-3, "distance of the exit");
        sample_add(&weight, once * photon.exit_weight);
        sample_add(&turn, once * photon.exit_weight * angle_between(photon.direction, tilted(0)));
    }
    weight.count = turn.count = (double)r->photons;
    double expected_weight = 0, expected_turn = 0;
    for (int i = 0; i < STEPS; i++) {
        double height = aperture * sqrt((i + 0.5) / STEPS), incidence = asin(height);
        double share = pow(1 - fresnel(1, n, incidence), 2) / STEPS;
        expected_weight += share;
        expected_turn += share * 2 * (incidence - asin(height / n));
    }
    check_estimate(sample_mean(weight), expected_weight, 5e-4, "light that crosses once");
    check_estimate(sample_mean(turn), expected_turn, 1e-3, "its mean turn");
}

/* Hundreds of elements meet at the source. */
TEST(light_leaves_the_centre_of_a_ball)
{
    tets ball = tets_ball(1, 16);
    world *w = in_mesh(&ball, 2, ink);
    w->def.source.type = LF_SOURCE_ISOTROPIC;
    aim(w, (vec){}, tilted(0));
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(5e4));
    for (size_t i = 0; i < r->photons; i++) {
        record photon = record_at(w, r, i);
        check_close(norm(photon.position), 0.995, 0.0051, "distance of the exit");
        check_close(norm(launch_point(&photon)), 0, 1e-5, "start");
    }
}

/* Within mirrors, every photon must still be in flight when time runs out. */
TEST(slivers_lose_no_photon)
{
    static const float scatterings[] = {0, 2};
    tets mesh = tets_cube(8, 8);
    tets_make_slivers(&mesh, 8);
    for (size_t c = 0; c < LENGTH(scatterings); c++) {
        world *w = in_mesh(&mesh, 8, (lf_medium){0, scatterings[c], 0.5f, 1});
        set_boundaries(w, LF_BOUNDARY_MIRROR);
        w->def.source.type = LF_SOURCE_ISOTROPIC;
        aim(w, tets_corner(&mesh, 1234, 1), tilted(0));
        w->def.gate_width_s = 10 / LIGHT_MM_PER_S;
        w->params.quantity = LF_FLUENCE;
        const lf_result *r =
            simulate(w, lf_device_describe(w->device)->gpu ? 100000000 : photons(3e5));
        check_close(r->energy.escaped, 0, 0, "escaped");
        check_close(r->energy.timed_out, 1, 0.1 / (double)r->photons, "timed out");
        check_close(gate_sum(w, r, 0), 10, 1e-4, "mean path");
    }
}

TEST(slivers_keep_rays_straight)
{
    tets mesh = tets_cube(8, 8);
    tets_make_slivers(&mesh, 8);
    world *w = in_mesh(&mesh, 8, ink);
    w->def.source.type = LF_SOURCE_ISOTROPIC;
    vec source = tets_corner(&mesh, 1234, 1);
    aim(w, source, tilted(0));
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(2e5));
    for (size_t i = 0; i < r->photons; i++) {
        record photon = record_at(w, r, i);
        vec p = minus(photon.position, (vec){4, 4, 4});
        check_close(fmax(fmax(fabs(p.x), fabs(p.y)), fabs(p.z)), 4, 1e-3, "exit");
        check_close(norm(minus(launch_point(&photon), source)), 0, 1e-3, "start");
    }
}

/* An even beam straight down a cube of 4 units: what is absorbed shows every hole and overlap.
 * It keeps a hair from the sides, where rounding may put a ray in or out. */
static world *flooded(const tets *mesh, vec corner, lf_basis basis)
{
    const double hair = 2e-5, side = 4 - 2 * hair;
    world *w = in_mesh(mesh, 4, ink);
    w->def.source = (lf_source){
        .type = LF_SOURCE_PLANAR, .weight = 1, .param1 = {side, 0, 0}, .param2 = {0, side, 0}};
    aim(w, along(corner, (vec){hair, hair, -1}, 1), tilted(0));
    w->def.mesh.basis = basis;
    return w;
}

static void check_whole_cube(const tets *mesh, vec corner, size_t repaired)
{
    world *w = flooded(mesh, corner, LF_BASIS_GRID);
    const lf_result *r = simulate(w, photons(1e5));
    assert_int_equal(w->info.repaired_elements, repaired);
    check_close(r->energy.missed, 0, 0, "missed");
    for (int z = 0; z < 4; z++)
        check_close(layer_sum(w, r, z, z + 1, 0), absorbed_between(ink.mua, z, z + 1), 5e-7,
                    "layer %d", z);
    check_share(box_sum(w, r, (vec){}, (vec){1, 2, 4}, 0) / r->energy.absorbed, 0.125, r->photons,
                "an eighth of the beam");
}

/* At this distance a float steps by half a unit. */
TEST(a_mesh_may_lie_far_from_the_origin)
{
    const vec corner = {5e6 + 0.1, -7e6 + 0.2, 6e6 + 0.3};
    tets mesh = tets_cube(4, 3);
    for (size_t i = 0; i < mesh.node_count; i++)
        vec_store(mesh.nodes[i], along(vec_of(mesh.nodes[i]), corner, 1));
    check_whole_cube(&mesh, corner, 0);
}

TEST(the_order_of_an_elements_nodes_is_free)
{
    tets mesh = tets_cube(4, 3);
    for (size_t e = 0; e < mesh.element_count; e++) {
        uint32_t *nodes = mesh.elements[e], moved = nodes[e % 4];
        nodes[e % 4] = nodes[e / 4 % 4];
        nodes[e / 4 % 4] = moved;
    }
    check_whole_cube(&mesh, (vec){}, 0);
}

TEST(flat_and_repeated_elements_are_left_out)
{
    tets mesh = tets_cube(4, 3);
    const uint32_t *old = mesh.elements[80];
    const uint32_t extra[][4] = {{old[2], old[0], old[3], old[1]}, {0, 1, 4, 5}, {21, 22, 22, 42}};
    for (size_t i = 0; i < LENGTH(extra); i++) {
        memcpy(mesh.elements[mesh.element_count], extra[i], sizeof extra[i]);
        mesh.labels[mesh.element_count++] = 1;
    }
    check_whole_cube(&mesh, (vec){}, LENGTH(extra));
}

TEST(nodes_at_one_place_are_one_node)
{
    tets merged = tets_cube(4, 3), mesh = tets_unmerge(&merged);
    check_whole_cube(&mesh, (vec){}, 0);
}

TEST(a_node_that_does_not_exist_is_refused)
{
    tets mesh = tets_cube(4, 1);
    mesh.elements[4][2] = mesh.node_count;
    world *w = in_mesh(&mesh, 4, ink);
    check_refused(w, &w->def, LF_ERR_INPUT, "mesh");
}

/* The same body and beam, bare and with label-0 elements that reach round the source. */
TEST(filler_elements_change_nothing)
{
    const lf_result *results[2];
    for (int filled = 0; filled < 2; filled++) {
        const vec low = scale((vec){5, 5, 5}, filled), body = {4, 4, 4};
        world *w = world_box(MESH, along(body, low, 2), (lf_medium){0.1f, 1, 0.5f, 1.4f});
        paint(w, (vec){}, w->size, 0);
        paint(w, low, along(low, body, 1), 1);
        w->def.specular = w->def.count_lost_light = true;
        w->def.source.type = LF_SOURCE_DISK;
        w->def.source.param1[0] = 3;
        aim(w, along(low, (vec){0, 1, -2}, 1), (vec){1, 0.5, 2});
        w->params.seed += filled;
        results[filled] = simulate(w, photons(2e5));
    }
    const lf_energy *bare = &results[0]->energy, *filled = &results[1]->energy;
    assert_true(bare->missed > 0.05 && bare->specular > 0.02);
    check_same_share(bare->missed, filled->missed, results[0]->photons, "missed");
    check_same_share(bare->specular, filled->specular, results[0]->photons, "specular");
    check_same_share(bare->absorbed, filled->absorbed, results[0]->photons, "absorbed");
}

TEST(a_grid_of_any_step_is_traversed_exactly)
{
    static const double steps[] = {0.3, 0.5, 1, 1.7, 10};
    tets mesh = tets_cube(4, 4);
    tets_make_slivers(&mesh, 4);
    for (size_t c = 0; c < LENGTH(steps); c++) {
        const double step = steps[c], mm = 2.5;
        world *w = in_mesh(&mesh, 4, ink);
        w->def.mesh.grid_step = step;
        w->def.unit_mm = mm;
        w->params.quantity = LF_FLUENCE;
        aim(w, (vec){1.35, 2.2, 0}, tilted(0));
        const lf_result *r = simulate(w, 1000);
        check_close(w->info.cell_edges[0], step, 0, "cell size");
        for (size_t z = 0; z < w->info.cells[2]; z++) {
            double top = fmin(z * step, 4), bottom = fmin(top + step, 4);
            double length_mm = absorbed_between(ink.mua, top * mm, bottom * mm) / ink.mua;
            double fluence = cell(w, r, (size_t)(1.35 / step), (size_t)(2.2 / step), z, 0);
            check_close(fluence * pow(step * mm, 3), length_mm, 1e-4, "step %g, cell %zu", step, z);
        }
    }
}

/* The mean of exp(-a z) over an element, weighted for one of its nodes if `corner` is not -1.
 * The series is in the complete symmetric polynomials of the corners' depths. */
static double mean_decay(const tets *mesh, size_t element, int corner, double a)
{
    enum { TERMS = 30 };
    double polynomials[TERMS] = {1}, sum = 0, factor = 1;
    int depths = corner < 0 ? 4 : 5;
    for (int i = 0; i < depths; i++)
        for (int k = 1; k < TERMS; k++)
            polynomials[k] += tets_corner(mesh, element, i < 4 ? i : corner).z * polynomials[k - 1];
    for (int k = 0; k < TERMS; k++) {
        sum += factor * polynomials[k];
        factor *= -a / (k + depths);
    }
    return sum;
}

static void check_flooded_cells(const tets *mesh, lf_basis basis, const double *decays)
{
    const double mm = 0.5, area_mm2 = 16 * mm * mm;
    size_t cells = basis == LF_BASIS_NODES ? mesh->node_count : mesh->element_count;
    world *w = flooded(mesh, (vec){}, basis);
    w->def.unit_mm = mm;
    w->params.quantity = LF_FLUENCE;
    sample *fluence = scratch(cells, sizeof *fluence);
    for (int batch = 0; batch < BATCHES; batch++) {
        const lf_result *r = simulate(w, photons(4e4));
        assert_int_equal(r->field_count, cells);
        for (size_t i = 0; i < cells; i++)
            sample_add(&fluence[i], r->field[i] * area_mm2);
    }
    /* A segment is shared among nodes by its midpoint, which ignores the decay along it. */
    double accuracy = basis == LF_BASIS_NODES ? 0.01 : 1e-5;
    for (size_t i = 0; i < cells; i++)
        check_estimate(sample_mean(fluence[i]), decays[i], accuracy, "cell %zu", i);
}

TEST(elements_and_nodes_hold_the_mean_fluence_round_them)
{
    tets mesh = tets_lattice((cuts[]){{{0, 1.5, 4}, 3}, {{0, 4}, 2}, {{0, 1, 2.5, 4}, 4}});
    const double a = ink.mua * 0.5;
    double *elements = scratch(mesh.element_count, sizeof(double));
    double *nodes = scratch(mesh.node_count, sizeof(double));
    double *volumes = scratch(mesh.node_count, sizeof(double));
    for (size_t e = 0; e < mesh.element_count; e++) {
        double volume = fabs(tets_signed_volume(&mesh, e));
        elements[e] = mean_decay(&mesh, e, -1, a);
        for (int corner = 0; corner < 4; corner++) {
            nodes[mesh.elements[e][corner]] += volume * mean_decay(&mesh, e, corner, a);
            volumes[mesh.elements[e][corner]] += volume;
        }
    }
    for (size_t i = 0; i < mesh.node_count; i++)
        nodes[i] /= volumes[i];
    check_flooded_cells(&mesh, LF_BASIS_ELEMENTS, elements);
    check_flooded_cells(&mesh, LF_BASIS_NODES, nodes);
}

/* The photons are the same each time, so the sums differ by rounding alone. */
TEST(every_basis_holds_the_same_light)
{
    double first_gate[3];
    for (lf_basis basis = LF_BASIS_GRID; basis <= LF_BASIS_NODES; basis++) {
        world *w = world_tissue(MESH);
        w->def.mesh.basis = basis;
        w->def.mesh.grid_step = 0.7;
        const lf_result *r = simulate(w, recorded_photons(5e4));
        first_gate[basis] = gate_sum(w, r, 0);
        check_close(first_gate[basis], first_gate[0], 1e-5, "basis %d, first gate", basis);
        check_close(gate_sum(w, r, 0) + gate_sum(w, r, 1) + gate_sum(w, r, 2), r->energy.absorbed,
                    1e-5, "basis %d, all gates", basis);
    }
}

/* Barycentric weights reproduce a position, so light that went to a wrong node or gate shows in
 * the centre of what the nodes hold. The beam ends inside, with light that it has yet to add. */
TEST(nodes_hold_the_centre_of_each_gates_light)
{
    enum { GATES = 3 };
    const double mua = ink.mua, reach = 2.3;
    const vec start = {0.7, 1.1, 0.4}, direction = {0.48, 0.6, 0.64};
    tets mesh = tets_cube(8, 8);
    world *w = in_mesh(&mesh, 8, ink);
    aim(w, start, direction);
    w->def.mesh.basis = LF_BASIS_NODES;
    w->def.gate_count = GATES;
    w->def.gate_width_s = reach / LIGHT_MM_PER_S;
    const lf_result *r = simulate(w, 1000);
    for (size_t gate = 0; gate < GATES; gate++) {
        double held = 0;
        vec moment = {};
        for (size_t i = 0; i < mesh.node_count; i++) {
            double light = r->field[gate * mesh.node_count + i];
            held += light;
            moment =
                along(moment, (vec){mesh.nodes[i][0], mesh.nodes[i][1], mesh.nodes[i][2]}, light);
        }
        double from = (double)gate * reach, mean = from + 1 / mua - reach / expm1(mua * reach);
        check_close(held, absorbed_between(mua, from, from + reach), 1e-6, "gate %zu", gate);
        vec centre = along((vec){}, moment, 1 / held);
        check_close(norm(minus(centre, along(start, direction, mean))), 0, 1e-4,
                    "the centre in gate %zu", gate);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_meshed_box_equals_the_box_in_voxels),
        CASE(a_clear_ball_refracts_as_a_lens),
        CASE(light_leaves_the_centre_of_a_ball),
        CASE(slivers_lose_no_photon),
        CASE(slivers_keep_rays_straight),
        CASE(a_mesh_may_lie_far_from_the_origin),
        CASE(the_order_of_an_elements_nodes_is_free),
        CASE(flat_and_repeated_elements_are_left_out),
        CASE(nodes_at_one_place_are_one_node),
        CASE(a_node_that_does_not_exist_is_refused),
        CASE(filler_elements_change_nothing),
        CASE(a_grid_of_any_step_is_traversed_exactly),
        CASE(elements_and_nodes_hold_the_mean_fluence_round_them),
        CASE(every_basis_holds_the_same_light),
        CASE(nodes_hold_the_centre_of_each_gates_light),
    };
    return RUN_ON_DEVICE(tests);
}

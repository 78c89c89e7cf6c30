#include "support/tets.h"

#include "support/scratch.h"
#include "support/unit.h"

#include <string.h>

static tets allocate(size_t nodes, size_t most_elements)
{
    return (tets){.nodes = scratch(nodes, sizeof(double[3])),
                  .elements = scratch(most_elements + SPARE_ELEMENTS, sizeof(uint32_t[4])),
                  .labels = scratch(most_elements + SPARE_ELEMENTS, sizeof(uint32_t)),
                  .node_count = nodes};
}

static void append(tets *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    memcpy(mesh->elements[mesh->element_count], (uint32_t[]){a, b, c, d}, sizeof(uint32_t[4]));
    mesh->labels[mesh->element_count++] = 1;
}

tets tets_lattice(const cuts axes[3])
{
    uint32_t nx = axes[0].count, ny = axes[1].count, nz = axes[2].count;
    const uint32_t strides[3] = {1, nx, nx * ny};
    tets mesh = allocate(nx * ny * nz, 6 * nx * ny * nz);
    for (uint32_t node = 0; node < mesh.node_count; node++) {
        uint32_t x = node % nx, y = node / nx % ny, z = node / nx / ny;
        vec_store(mesh.nodes[node], (vec){axes[0].at[x], axes[1].at[y], axes[2].at[z]});
        if (x + 1 == nx || y + 1 == ny || z + 1 == nz) continue;
        /* One element for each way along three edges to the opposite corner. */
        for (int first = 0; first < 3; first++)
            for (int second = 0; second < 3; second++)
                if (first != second)
                    append(&mesh, node, node + strides[first],
                           node + strides[first] + strides[second], node + 1 + nx + nx * ny);
    }
    return mesh;
}

tets tets_cube(double side, size_t cells)
{
    cuts even = {.count = cells + 1};
    CHECK(even.count <= LENGTH(even.at), "too many cells");
    for (size_t i = 0; i <= cells; i++)
        even.at[i] = side * (double)i / (double)cells;
    return tets_lattice((cuts[]){even, even, even});
}

/* The poles lie on the x axis, so that a beam along z meets well-shaped facets. */
static uint32_t ball_node(uint32_t rings, uint32_t ring, uint32_t sector)
{
    if (ring == 0) return 1;
    if (ring == rings) return 2;
    return 3 + (ring - 1) * 2 * rings + sector % (2 * rings);
}

tets tets_ball(double radius, uint32_t rings)
{
    tets mesh = allocate(3 + (rings - 1) * 2 * rings, 4 * rings * rings);
    mesh.nodes[1][0] = radius;
    mesh.nodes[2][0] = -radius;
    for (uint32_t ring = 1; ring < rings; ring++)
        for (uint32_t sector = 0; sector < 2 * rings; sector++) {
            double polar = M_PI * ring / rings, azimuth = M_PI * sector / rings;
            vec normal = {cos(polar), sin(polar) * cos(azimuth), sin(polar) * sin(azimuth)};
            uint32_t here = ball_node(rings, ring, sector);
            uint32_t next = ball_node(rings, ring, sector + 1);
            vec_store(mesh.nodes[here], scale(normal, radius));
            append(&mesh, 0, here, next, ball_node(rings, ring - 1, sector));
            append(&mesh, 0, here, next, ball_node(rings, ring + 1, sector + 1));
        }
    return mesh;
}

static bool on_cube_surface(const double node[3], double side)
{
    for (int axis = 0; axis < 3; axis++)
        if (node[axis] == 0 || node[axis] == side) return true;
    return false;
}

/* An element's volume is linear in the place of one node, so the step that would flatten it
 * follows from the volumes before and after a trial step. */
static void push_towards_flat(tets *mesh, uint32_t node, vec step, double least_volume)
{
    vec start = vec_of(mesh->nodes[node]);
    double distance = INFINITY;
    for (size_t e = 0; e < mesh->element_count; e++) {
        const uint32_t *n = mesh->elements[e];
        if (n[0] != node && n[1] != node && n[2] != node && n[3] != node) continue;
        double before = tets_signed_volume(mesh, e);
        vec_store(mesh->nodes[node], along(start, step, 1));
        double shrinkage = (before - tets_signed_volume(mesh, e)) * copysign(1, before);
        vec_store(mesh->nodes[node], start);
        if (shrinkage > 0) distance = fmin(distance, (fabs(before) - least_volume) / shrinkage);
    }
    vec_store(mesh->nodes[node], along(start, step, fmax(distance, 0)));
}

void tets_make_slivers(tets *mesh, double side)
{
    double least_volume = 1e-3 * fabs(tets_signed_volume(mesh, 0));
    unsigned short stream[3] = {1, 2, 3};
    for (uint32_t node = 0; node < mesh->node_count; node++) {
        if (on_cube_surface(mesh->nodes[node], side)) continue;
        double step[3];
        for (int axis = 0; axis < 3; axis++)
            step[axis] = erand48(stream) - 0.5;
        push_towards_flat(mesh, node, vec_of(step), least_volume);
    }
}

tets tets_unmerge(const tets *mesh)
{
    tets apart = allocate(4 * mesh->element_count, mesh->element_count);
    for (uint32_t e = 0; e < mesh->element_count; e++) {
        for (int corner = 0; corner < 4; corner++)
            vec_store(apart.nodes[4 * e + corner], tets_corner(mesh, e, corner));
        append(&apart, 4 * e, 4 * e + 1, 4 * e + 2, 4 * e + 3);
        apart.labels[e] = mesh->labels[e];
    }
    return apart;
}

vec tets_corner(const tets *mesh, size_t element, int corner)
{
    return vec_of(mesh->nodes[mesh->elements[element][corner]]);
}

vec tets_centroid(const tets *mesh, size_t element)
{
    vec centroid = {};
    for (int corner = 0; corner < 4; corner++)
        centroid = along(centroid, tets_corner(mesh, element, corner), 0.25);
    return centroid;
}

double tets_signed_volume(const tets *mesh, size_t element)
{
    vec edges[3];
    for (int i = 0; i < 3; i++)
        edges[i] = minus(tets_corner(mesh, element, i + 1), tets_corner(mesh, element, 0));
    return dot(edges[0], cross(edges[1], edges[2])) / 6;
}

/* Which elements have a volume, which way they turn, and the planes of their faces. */
#include "base/error.h"
#include "photon/mesh_shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Flat elements leave gaps that are too thin to matter. If they hold more of the volume than
 * this, they are not accidents of meshing but detail that would be lost. */
constexpr double most_flat_volume = 1e-3;

typedef struct volume_sums {
    double kept, flat;
} volume_sums;

typedef struct orienting {
    mesh_work *work;
    volume_sums *sums; /* For each range. */
} orienting;

/* At right angles to the face opposite corner k, and twice as long as its area. */
static inline vector face_vector(const vector p[4], int k)
{
    vector a = p[face_corner(k, 0)], b = p[face_corner(k, 1)], c = p[face_corner(k, 2)];
    return vector_cross(vector_subtract(b, a), vector_subtract(c, a));
}

/* Whether the least height, which stands on the largest face, is within `resolution`. */
static bool is_flat(const vector p[4], double six_volumes, double resolution)
{
    double squared = resolution * resolution, base = 0;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        /* With all corners in a line, areas and volume are both rounding noise. So a base counts
         * as no less than a strip along an edge, as wide as the resolution. */
        vector face = face_vector(p, k), edge = vector_subtract(p[k], p[0]);
        base = greater(base, greater(vector_dot(face, face), squared * vector_dot(edge, edge)));
    }
    return six_volumes * six_volumes <= squared * base;
}

static void orient_range(void *shared, size_t first, size_t end)
{
    const orienting *o = shared;
    const mesh_work *work = o->work;
    volume_sums sums = {};
    for (size_t element = first; element < end; element++) {
        prefetch_points(work, element + MESH_LOOK_AHEAD);
        sorted_nodes sorted = sort_nodes(element_nodes(work, element));
        vector p[4];
        gather_points(work, sorted.nodes, p);
        double six_volumes = determinant(p);
        if (is_flat(p, six_volumes, work->resolution)) {
            work->states[element] = ELEMENT_LEFT_OUT;
            sums.flat += fabs(six_volumes);
        } else {
            work->states[element] = six_volumes > 0 ? ELEMENT_RIGHT_HANDED : ELEMENT_LEFT_HANDED;
            sums.kept += fabs(six_volumes);
        }
        work->tables->labels[element] = (uint16_t)element_label(work->mesh, element);
    }
    o->sums[first / MESH_RANGE] = sums;
}

lf_status mesh_orient(mesh_work *work, lf_error *err)
{
    size_t count = work->mesh->element_count, ranges = count / MESH_RANGE + 1;
    orienting o = {work, calloc(ranges, sizeof *o.sums)};
    if (!o.sums) return mesh_out_of_memory(work, err);
    mesh_for_ranges(count, orient_range, &o);
    volume_sums total = {};
    for (size_t i = 0; i < ranges; i++) {
        total.kept += o.sums[i].kept;
        total.flat += o.sums[i].flat;
    }
    free(o.sums);
    if (total.flat < most_flat_volume * total.kept) return LF_OK;
    const uint8_t *flat = memchr(work->states, ELEMENT_LEFT_OUT, count);
    return FAIL(err, LF_ERR_INPUT,
                "mesh.elements: %s, element %td first, is flat: thinner than %.2g, the least that "
                "can be resolved between nodes this far apart",
                total.kept > 0 ? "too much of the mesh" : "the whole mesh", flat - work->states + 1,
                work->resolution);
}

static void fill_element(const mesh_work *work, size_t element)
{
    mesh_tables *tables = work->tables;
    sorted_nodes sorted = sort_nodes(element_nodes(work, element));
    vector p[4];
    gather_points(work, sorted.nodes, p);
    element_state state = work->states[element];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        vector face = face_vector(p, k);
        double length = sqrt(vector_dot(face, face));
        vector unit = vector_scale(face, (1 - 2 * face_turns_inward(state, k)) / length);
        float plane[4] = {(float)unit.x, (float)unit.y, (float)unit.z};
        /* The rounded normal turns about the face's middle, where that does the least harm. */
        vector sum = vector_add(vector_add(p[face_corner(k, 0)], p[face_corner(k, 1)]),
                                p[face_corner(k, 2)]);
        plane[3] = (float)(vector_dot(plane_normal(plane), sum) * (1.0 / 3));
        memcpy(tables->planes[element][sorted.places[k]], plane, sizeof plane);
        if (tables->slopes)
            tables->slopes[element][sorted.places[k]] = (float)(length / fabs(determinant(p)));
    }
}

static void fill_range(void *shared, size_t first, size_t end)
{
    static const float nowhere[4][4] = {{0, 0, 0, -1}, {0, 0, 0, -1}, {0, 0, 0, -1}, {0, 0, 0, -1}};
    const mesh_work *work = shared;
    mesh_tables *tables = work->tables;
    for (size_t element = first; element < end; element++) {
        prefetch_points(work, element + MESH_LOOK_AHEAD);
        if (work->states[element] == ELEMENT_LEFT_OUT)
            memcpy(tables->planes[element], nowhere, sizeof nowhere);
        else
            fill_element(work, element);
    }
    if (tables->corners)
        memcpy(tables->corners + first, element_nodes(work, first),
               (end - first) * sizeof *tables->corners);
}

void mesh_fill_planes(mesh_work *work)
{
    mesh_for_ranges(work->mesh->element_count, fill_range, work);
}

/* The geometry of one tetrahedron, in double precision and relative to the mesh's centre. */
#ifndef PHOTON_MESH_SHAPE_H
#define PHOTON_MESH_SHAPE_H

#include "photon/mesh_work.h"

/* fmin and fmax are calls, because of their rules for NaN. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

/* The box about some points, with no links. Its sides are rounded to the nearest float. */
static inline tree_box box_about(const vector *points, int count, double pad)
{
    vector low = points[0], high = points[0];
    for (int i = 1; i < count; i++) {
        vector p = points[i];
        low = (vector){lesser(low.x, p.x), lesser(low.y, p.y), lesser(low.z, p.z)};
        high = (vector){greater(high.x, p.x), greater(high.y, p.y), greater(high.z, p.z)};
    }
    return (tree_box){
        .low = {(float)(low.x - pad), (float)(low.y - pad), (float)(low.z - pad)},
        .high = {(float)(high.x + pad), (float)(high.y + pad), (float)(high.z + pad)}};
}

static inline vector plane_normal(const float plane[4])
{
    return (vector){plane[0], plane[1], plane[2]};
}

/* How far `point` lies outside a face. */
static inline double plane_excess(const float plane[4], vector point)
{
    return vector_dot(plane_normal(plane), point) - plane[3];
}

static inline vector from_centre(const mesh_tables *tables, const double point[3])
{
    const double *centre = tables->centre;
    return (vector){point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
}

static inline const uint32_t *element_nodes(const mesh_work *work, size_t element)
{
    return work->mesh->elements + 4 * element;
}

static inline vector node_point(const mesh_work *work, size_t node)
{
    return work->points[node].at;
}

/* An element's nodes in rising order, in which both elements at a face see that face alike. */
typedef struct sorted_nodes {
    uint32_t nodes[4];
    uint32_t places[4]; /* Of each in the user's list, which is also its opposite face's number. */
} sorted_nodes;

static inline void order_pair(uint32_t *a, uint32_t *b)
{
    uint32_t low = *a < *b ? *a : *b, high = *a < *b ? *b : *a;
    *a = low;
    *b = high;
}

static inline sorted_nodes sort_nodes(const uint32_t nodes[4])
{
    static_assert(LF_MAX_ELEMENTS <= UINT32_MAX >> 2, "a node and its place share a word");
    uint32_t a = nodes[0] << 2, b = nodes[1] << 2 | 1, c = nodes[2] << 2 | 2, d = nodes[3] << 2 | 3;
    order_pair(&a, &b);
    order_pair(&c, &d);
    order_pair(&a, &c);
    order_pair(&b, &d);
    order_pair(&b, &c);
    return (sorted_nodes){{a >> 2, b >> 2, c >> 2, d >> 2}, {a & 3, b & 3, c & 3, d & 3}};
}

/* Corner i of the three that are not corner `opposite`. */
static inline int face_corner(int opposite, int i)
{
    return i + (i >= opposite);
}

/* Whether the face opposite sorted node k, its nodes in rising order, turns about the inward
 * normal. The two elements at a face differ in this unless they overlap. */
static inline bool face_turns_inward(element_state state, int k)
{
    return (state == ELEMENT_RIGHT_HANDED) == (k & 1);
}

/* Six times the volume, negative if the corners are left-handed. */
static inline double determinant(const vector p[4])
{
    vector base = vector_cross(vector_subtract(p[1], p[0]), vector_subtract(p[2], p[0]));
    return vector_dot(base, vector_subtract(p[3], p[0]));
}

static inline void gather_points(const mesh_work *work, const uint32_t nodes[4], vector points[4])
{
    for (int k = 0; k < 4; k++)
        points[k] = node_point(work, nodes[k]);
}

/* In a shuffled mesh every node is a cache miss, unless it is asked for some elements ahead. */
enum { MESH_LOOK_AHEAD = 16 };
[[gnu::always_inline]] static inline void prefetch_points(const mesh_work *work, size_t element)
{
    if (element >= work->mesh->element_count) return;
    for (int k = 0; k < 4; k++)
        __builtin_prefetch(&work->points[element_nodes(work, element)[k]]);
}

#endif

/* Marks the unshared faces that may have tissue behind them. */
#include "photon/mesh_walk.h"

/* The probe is the face itself, lifted this many resolutions: past a few flat elements in a row. */
constexpr double probe_lift = 8;
/* It is also shrunk by this part, or it would touch the next face in every crease. */
constexpr double probe_shrink = 1.0 / 256;
/* Where long elements fan out from a node, most boxes overlap and a full search of every face
 * would be quadratic. Past this many steps a face is taken for a seam, which is always safe. */
enum { PROBE_STEPS = 1000 };

/* Each plane adds one corner to a convex polygon. The rest is room for what rounding may add. */
typedef struct polygon {
    vector corners[16];
    int count;
} polygon;

static void clip(const polygon *whole, const float plane[4], polygon *inside)
{
    inside->count = 0;
    vector previous = whole->corners[whole->count - 1];
    double before = plane_excess(plane, previous);
    for (int i = 0; i < whole->count; i++) {
        vector corner = whole->corners[i];
        double excess = plane_excess(plane, corner);
        if ((before > 0) != (excess > 0))
            inside->corners[inside->count++] =
                vector_between(previous, corner, before / (before - excess));
        if (excess <= 0) inside->corners[inside->count++] = corner;
        previous = corner;
        before = excess;
    }
}

/* Whether a triangle lies wholly outside one face. That settles nearly every element, so it is
 * done in floats, four faces at a time and without a branch. */
static bool is_apart(float corners[3][3], float planes[4][4])
{
    int apart[4];
#pragma GCC unroll 1 /* Unrolled, it is not vectorised. */
    for (int f = 0; f < 4; f++) {
        const float *n = planes[f];
        apart[f] = 1;
        for (int i = 0; i < 3; i++)
            apart[f] &= n[0] * corners[i][0] + n[1] * corners[i][1] + n[2] * corners[i][2] > n[3];
    }
    return apart[0] | apart[1] | apart[2] | apart[3];
}

static bool probe_meets(const polygon *probe, float planes[4][4])
{
    polygon parts[2];
    for (int f = 0; f < 4 && probe->count; f++) {
        clip(probe, planes[f], &parts[f & 1]);
        probe = &parts[f & 1];
    }
    return probe->count > 0;
}

static bool may_have_tissue_behind(const mesh_work *work, uint32_t element, int face)
{
    const mesh_tables *tables = work->tables;
    polygon probe = {.count = 3};
    vector *p = probe.corners;
    for (int i = 0; i < 3; i++)
        p[i] = node_point(work, element_nodes(work, element)[face_corner(face, i)]);
    vector middle = vector_scale(vector_add(vector_add(p[0], p[1]), p[2]), 1.0 / 3);
    vector lift =
        vector_scale(plane_normal(tables->planes[element][face]), probe_lift * work->resolution);
    float corners[3][3];
    for (int i = 0; i < 3; i++) {
        p[i] = vector_add(vector_between(p[i], middle, probe_shrink), lift);
        corners[i][0] = (float)p[i].x;
        corners[i][1] = (float)p[i].y;
        corners[i][2] = (float)p[i].z;
    }

    tree_walk walk = {tables, box_about(p, 3, 0), .box = 0};
    for (uint32_t other; walk_next(&walk, &other);) {
        if (walk.steps > PROBE_STEPS) return true;
        if (is_apart(corners, tables->planes[other])) continue;
        if (tables->labels[other] && probe_meets(&probe, tables->planes[other])) return true;
    }
    return false;
}

/* Goes in the order of the leaves, so that one search warms the cache for the next. */
static void mark_range(void *shared, size_t first, size_t end)
{
    const mesh_work *work = shared;
    const mesh_tables *tables = work->tables;
    for (size_t i = first; i < end; i++) {
        if (i + 16 < end) __builtin_prefetch(tables->links[tables->leaf_elements[i + 16]]);
        uint32_t element = tables->leaf_elements[i], *links = tables->links[element];
        for (int f = 0; f < 4; f++)
            if (links[f] == link_to(LINK_SURFACE, 0) && may_have_tissue_behind(work, element, f))
                links[f] = link_to(LINK_SEAM, 0);
    }
}

void mesh_mark_seams(mesh_work *work)
{
    mesh_for_ranges(work->tables->leaf_element_count, mark_range, work);
}

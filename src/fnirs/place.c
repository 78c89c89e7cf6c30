/* Moves an optode onto the scalp: the faces between the body's voxels and the open air. */
#include "base/vector.h"
#include "fnirs/head.h"

#include <math.h>
#include <string.h>

constexpr double smoothing_mm = 10;
constexpr double smoothing_voxels = 5;
constexpr double margin = 1.0 / 256; /* Of a voxel: how far inside it an optode is kept. */
enum { PROBE_VOXELS = 2, PROBE_STEPS_PER_VOXEL = 64 };

typedef struct face {
    long voxel[3];
    int axis, side; /* The side is -1 or 1. */
    double centre[3];
} face;

typedef struct search {
    const lf_head *head;
    double point[3], reach;
    face nearest;
    double least_square; /* Of the distance to it. */
    double inward[3];
} search;

typedef void face_visitor(search *s, const face *f, double square);

static region region_of(const lf_head *head, const long voxel[3])
{
    const uint32_t *size = head->info.size;
    for (int axis = 0; axis < 3; axis++)
        if (voxel[axis] < 0 || voxel[axis] >= size[axis]) return OPEN_AIR;
    return head->regions[(voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0]];
}

static void visit_voxel(search *s, const long voxel[3], face_visitor *visit)
{
    for (int i = 0; i < 6; i++) {
        face f = {.voxel = {voxel[0], voxel[1], voxel[2]}, .axis = i / 2, .side = i % 2 ? 1 : -1};
        long beyond[3] = {voxel[0], voxel[1], voxel[2]};
        beyond[f.axis] += f.side;
        if (region_of(s->head, beyond) != OPEN_AIR) continue;
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            f.centre[axis] =
                (double)(voxel[axis] + beyond[axis] + 1) / 2 * s->head->info.edges_mm[axis];
            square += pow(f.centre[axis] - s->point[axis], 2);
        }
        if (square < s->reach * s->reach) visit(s, &f, square);
    }
}

/* Those whose centres are within reach of the point. */
static void visit_faces(search *s, face_visitor *visit)
{
    const lf_head_info *info = &s->head->info;
    long low[3], high[3], at[3];
    for (int axis = 0; axis < 3; axis++) {
        double edge = info->edges_mm[axis], size = info->size[axis];
        low[axis] = (long)fmin(fmax((s->point[axis] - s->reach) / edge - 1, 0), size);
        high[axis] = (long)fmin(fmax((s->point[axis] + s->reach) / edge + 2, 0), size);
    }
    for (at[2] = low[2]; at[2] < high[2]; at[2]++)
        for (at[1] = low[1]; at[1] < high[1]; at[1]++)
            for (at[0] = low[0]; at[0] < high[0]; at[0]++)
                if (region_of(s->head, at) == BODY) visit_voxel(s, at, visit);
}

static void keep_nearest(search *s, const face *f, double square)
{
    if (square >= s->least_square) return;
    s->least_square = square;
    s->nearest = *f;
}

/* The staircase's faces, added by area, give the normal of the surface that it stands for. */
static void add_normal(search *s, const face *f, double square)
{
    double nearness = 1 - square / (s->reach * s->reach);
    s->inward[f->axis] -= f->side * nearness * nearness / s->head->info.edges_mm[f->axis];
}

static double longest_edge(const lf_head *head)
{
    const double *edges = head->info.edges_mm;
    return fmax(edges[0], fmax(edges[1], edges[2]));
}

/* Leaves `inward` alone where the faces cancel. */
static void smooth_normal(const lf_head *head, const double at[3], double inward[3])
{
    search s = {.head = head,
                .point = {at[0], at[1], at[2]},
                .reach = fmax(smoothing_mm, smoothing_voxels * longest_edge(head))};
    visit_faces(&s, add_normal);
    double length = sqrt(dot(s.inward, s.inward));
    for (int axis = 0; length > 1e-6 && axis < 3; axis++)
        inward[axis] = s.inward[axis] / length;
}

static void keep_in_voxel(const lf_head *head, const long voxel[3], double at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double edge = head->info.edges_mm[axis], low = (double)voxel[axis];
        at[axis] = fmin(fmax(at[axis], (low + margin) * edge), (low + 1 - margin) * edge);
    }
}

/* The nearest face tends to be a corner of the staircase, off to one side. So this follows the
 * normal through the given point instead, and takes the place near that face where it comes out. */
static void follow_normal(const lf_head *head, const double given[3], const double inward[3],
                          double at[3])
{
    const double step = longest_edge(head) / PROBE_STEPS_PER_VOXEL;
    const double depth = dot(at, inward) - dot(given, inward);
    long inner_voxel[3] = {-1};
    for (int i = PROBE_VOXELS * PROBE_STEPS_PER_VOXEL; i >= -PROBE_VOXELS * PROBE_STEPS_PER_VOXEL;
         i--) {
        double outer[3];
        long voxel[3];
        for (int axis = 0; axis < 3; axis++) {
            outer[axis] = given[axis] + (depth + (i + 0.125) * step) * inward[axis];
            voxel[axis] = (long)fmin(fmax(floor(outer[axis] / head->info.edges_mm[axis]), -1),
                                     head->info.size[axis]);
        }
        if (region_of(head, voxel) == OPEN_AIR && region_of(head, inner_voxel) == BODY) {
            memcpy(at, outer, sizeof outer);
            keep_in_voxel(head, inner_voxel, at);
            return;
        }
        memcpy(inner_voxel, voxel, sizeof voxel);
    }
}

double lf_head_place(const lf_head *head, lf_optode *optode)
{
    search s = {.head = head, .reach = 2 * longest_edge(head), .least_square = INFINITY};
    head_point(head, optode->position, s.point);
    if (!isfinite(dot(s.point, s.point))) return NAN;
    const uint32_t *size = head->info.size;
    double farthest =
        sqrt(dot(s.point, s.point)) + longest_edge(head) * ((double)size[0] + size[1] + size[2]);
    while (isinf(s.least_square) && s.reach < 4 * farthest) {
        visit_faces(&s, keep_nearest);
        s.reach *= 2;
    }
    if (isinf(s.least_square)) return NAN;

    double *at = s.nearest.centre, inward[3] = {}, given[3];
    inward[s.nearest.axis] = -s.nearest.side;
    smooth_normal(head, at, inward);
    keep_in_voxel(head, s.nearest.voxel, at);
    follow_normal(head, s.point, inward, at);
    smooth_normal(head, at, inward);

    memcpy(given, optode->position, sizeof given);
    head_turn(head->to_world, at, optode->position);
    head_turn(head->to_world, inward, optode->inward);
    double length = sqrt(dot(optode->inward, optode->inward));
    for (int axis = 0; axis < 3; axis++) {
        optode->position[axis] += head->corner[axis];
        optode->inward[axis] /= length;
    }
    return lf_head_distance_mm(head, given, optode->position);
}

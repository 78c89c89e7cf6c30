/* The volumes of the output's cells, when those are elements or nodes. */
#include "photon/mesh_shape.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static bool is_tissue(const mesh_work *work, size_t element)
{
    return work->states[element] != ELEMENT_LEFT_OUT && work->tables->labels[element];
}

static double tissue_volume(const mesh_work *work, size_t element)
{
    prefetch_points(work, element + MESH_LOOK_AHEAD);
    if (!is_tissue(work, element)) return 0;
    vector p[4];
    gather_points(work, element_nodes(work, element), p);
    return fabs(determinant(p)) / 6;
}

static float inverse(double volume)
{
    return volume > 0 ? (float)lesser(1 / volume, FLT_MAX) : 0;
}

static void invert_elements(void *shared, size_t first, size_t end)
{
    const mesh_work *work = shared;
    for (size_t element = first; element < end; element++)
        work->tables->inverse_volumes[element] = inverse(tissue_volume(work, element));
}

/* Reff of diffusion theory, from the first two moments of the Fresnel reflectance over the cosine
 * of incidence. `ratio` is the index inside over that outside. */
static double effective_reflectance(double ratio)
{
    enum { STEPS = 512 };
    double critical = sqrt(greater(0, 1 - 1 / (ratio * ratio))); /* All is reflected below it. */
    double fluence = critical * critical, current = fluence * critical;
    for (int i = 0; i < STEPS; i++) {
        /* The reflectance falls like a square root from the critical angle; in t it is smooth. */
        double t = (i + 0.5) / STEPS, in = critical + (1 - critical) * t * t;
        double out = sqrt(greater(0, 1 - ratio * ratio * (1 - in * in)));
        double s = (ratio * in - out) / (ratio * in + out);
        double p = (in - ratio * out) / (in + ratio * out);
        double reflected = (s * s + p * p) * (1 - critical) * t / STEPS;
        fluence += 2 * in * reflected;
        current += 3 * in * in * reflected;
    }
    return (fluence + current) / (2 - fluence + current);
}

/* A node takes the factor of the first element that has it on the surface. */
static bool apply_surface_factor(const mesh_work *work, double *volumes)
{
    const lf_scene_def *def = work->def;
    bool *done = calloc(def->mesh.node_count, sizeof *done);
    double *factors = calloc(def->media_count, sizeof *factors); /* 0 until it is needed. */
    bool allocated = done && factors;
    for (size_t face = 0; allocated && face < 4 * def->mesh.element_count; face++) {
        size_t element = face / 4;
        int f = (int)(face % 4);
        if (work->tables->links[element][f] != link_to(LINK_SURFACE, 0)) continue;
        if (!is_tissue(work, element)) continue;
        uint16_t label = work->tables->labels[element];
        if (factors[label] == 0) {
            double ratio = (double)def->media[label].n / def->media[0].n;
            factors[label] = 2 / (1 + (def->reflect ? effective_reflectance(ratio) : 0));
        }
        for (int i = 0; i < 3; i++) {
            uint32_t node = element_nodes(work, element)[face_corner(f, i)];
            if (!done[node]) volumes[node] *= factors[label];
            done[node] = true;
        }
    }
    free(factors);
    free(done);
    return allocated;
}

/* On one thread, because the order of a sum shows in its last bit. */
static lf_status invert_nodes(const mesh_work *work, lf_error *err)
{
    const lf_mesh *mesh = work->mesh;
    double *volumes = calloc(mesh->node_count, sizeof *volumes);
    if (!volumes) return mesh_out_of_memory(work, err);
    for (size_t element = 0; element < mesh->element_count; element++) {
        double share = tissue_volume(work, element) / 4;
        for (int k = 0; k < 4; k++)
            volumes[element_nodes(work, element)[k]] += share;
    }
    bool complete = !mesh->surface_factor || apply_surface_factor(work, volumes);
    for (size_t node = 0; node < mesh->node_count; node++)
        work->tables->inverse_volumes[node] = inverse(volumes[node]);
    free(volumes);
    return complete ? LF_OK : mesh_out_of_memory(work, err);
}

lf_status mesh_fill_volumes(mesh_work *work, lf_error *err)
{
    if (work->mesh->basis == LF_BASIS_NODES) return invert_nodes(work, err);
    if (work->mesh->basis == LF_BASIS_ELEMENTS)
        mesh_for_ranges(work->mesh->element_count, invert_elements, work);
    return LF_OK;
}

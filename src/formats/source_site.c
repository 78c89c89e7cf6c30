#include "formats/source_site.h"

#include "base/vector.h"

#include <math.h>

enum { SEARCH_STEPS = 4096, REFINEMENTS = 16 };

/* The diagonal from the source's position to the far corner of its area. */
static double source_span(const lf_source *source, const double direction[3], int axis)
{
    const double *a = source->param1, *b = source->param2;
    switch (source->type) {
    case LF_SOURCE_PLANAR:
    case LF_SOURCE_PATTERN:
    case LF_SOURCE_FOURIER: return a[axis] + b[axis];
    case LF_SOURCE_PENCILARRAY: return (a[3] >= 2 ? a[axis] : 0) + (b[3] >= 2 ? b[axis] : 0);
    case LF_SOURCE_PATTERN3D:
    case LF_SOURCE_LINE:
    case LF_SOURCE_SLIT: return a[axis];
    case LF_SOURCE_FOURIERX:
    case LF_SOURCE_FOURIERX2D: {
        double across[3];
        cross(direction, a, across);
        return norm(a) > 0 ? a[axis] + a[3] * across[axis] / norm(a) : 0;
    }
    default: return 0;
    }
}

/* Moves the site's entry to `distance` along its ray, and says whether tissue is there. */
static bool probe(const lf_scene *scene, source_site *site, double distance)
{
    site->distance = distance;
    for (int axis = 0; axis < 3; axis++)
        site->entry[axis] = site->centre[axis] + distance * site->direction[axis];
    site->met = lf_scene_locate(scene, site->entry);
    return site->met.in_tissue;
}

/* Steps along the part of the ray that crosses the sphere round the scene. */
static void find_entry(const lf_scene *scene, source_site *site, double middle, double radius)
{
    double outside = fmax(0, middle - radius), step = 2 * radius / SEARCH_STEPS;
    for (int i = 0; !probe(scene, site, outside + step); i++) {
        if (i == SEARCH_STEPS) return;
        outside += step;
    }
    double inside = outside + step;
    for (int i = 0; i < REFINEMENTS; i++) {
        double between = (outside + inside) / 2;
        *(probe(scene, site, between) ? &inside : &outside) = between;
    }
    probe(scene, site, inside);
}

source_site source_site_find(const lf_scene *scene, const lf_source *source)
{
    const lf_scene_info *info = lf_scene_describe(scene);
    source_site site = {.directed = source->type != LF_SOURCE_ISOTROPIC &&
                                    source->type != LF_SOURCE_ARCSINE &&
                                    source->type != LF_SOURCE_LINE && !isnan(source->focus)};
    double half[3], middle = 0;
    for (int axis = 0; axis < 3; axis++)
        site.direction[axis] = source->direction[axis] / norm(source->direction);
    for (int axis = 0; axis < 3; axis++) {
        site.centre[axis] = source->position[axis] + source_span(source, site.direction, axis) / 2;
        half[axis] = (info->high[axis] - info->low[axis]) / 2;
        middle += (info->low[axis] + half[axis] - site.centre[axis]) * site.direction[axis];
    }
    /* A source on an interface belongs to the side that it shines into. */
    site.in_tissue = probe(scene, &site, 1e-6 * norm(half)) || probe(scene, &site, 0);
    if (site.in_tissue)
        site.distance = 0;
    else
        find_entry(scene, &site, middle, norm(half));
    return site;
}

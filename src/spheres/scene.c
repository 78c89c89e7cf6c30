/* From a caller's particles to the kernel's tables. */
#include "spheres/scene.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "base/vector.h"
#include "spheres/engine.h"
#include "spheres/tree.h"

#include <math.h>
#include <stdlib.h>

constexpr double longest = 1e30;

typedef struct building {
    const lf_particles *particles;
    lf_spheres *scene;
    ball *unsorted;
    curve_stop *stops;
} building;

static lf_status check_arrays(const lf_particles *p, lf_error *err)
{
    if (p->count > LF_MAX_SPHERES)
        return FAIL(err, LF_ERR_INPUT, "count: %zu spheres are past the limit of %d", p->count,
                    LF_MAX_SPHERES);
    if (p->count && !(p->positions && p->radii && p->colours))
        return FAIL(err, LF_ERR_INPUT, "positions, radii and colours: none may be NULL");
    return LF_OK;
}

/* The tables are floats about the scene's own middle, so a distant origin costs no digits. */
static lf_status choose_unit(const lf_particles *p, lf_spheres *scene, lf_error *err)
{
    double low[3] = {longest, longest, longest}, high[3] = {-longest, -longest, -longest};
    for (size_t i = 0; i < p->count; i++) {
        double radius = p->radii[i];
        if (!(radius >= 0 && radius <= longest))
            return FAIL(err, LF_ERR_INPUT, "radii[%zu]: must be from 0 to %g, not %g", i, longest,
                        radius);
        for (int a = 0; a < 3; a++) {
            double at = p->positions[3 * i + a];
            if (!(fabs(at) <= longest))
                return FAIL(err, LF_ERR_INPUT, "positions[%zu]: must be within %g of 0, not %g",
                            3 * i + a, longest, at);
            low[a] = LESSER(low[a], at - radius);
            high[a] = GREATER(high[a], at + radius);
        }
    }
    for (int a = 0; a < 3; a++)
        scene->origin[a] = (low[a] + high[a]) / 2;
    double diagonal = norm((double[]){high[0] - low[0], high[1] - low[1], high[2] - low[2]});
    scene->scale = p->count && diagonal > 1 / longest ? 2 / diagonal : 1;
    return LF_OK;
}

static void convert_chunk(void *shared, size_t first, size_t end)
{
    const building *b = shared;
    const lf_spheres *scene = b->scene;
    for (size_t i = first; i < end; i++) {
        const double *at = b->particles->positions + 3 * i;
        for (int a = 0; a < 3; a++)
            b->unsorted[i].centre[a] = (float)((at[a] - scene->origin[a]) * scene->scale);
        b->unsorted[i].radius = (float)(b->particles->radii[i] * scene->scale);
        b->stops[i].sphere = (uint32_t)i;
    }
}

static void gather_chunk(void *shared, size_t first, size_t end)
{
    const building *b = shared;
    for (size_t i = first; i < end; i++) {
        size_t from = b->stops[i].sphere;
        const uint8_t *colour = b->particles->colours + 3 * from;
        b->scene->spheres[i] = b->unsorted[from];
        b->scene->colours[i] = colour[0] | colour[1] << 8 | colour[2] << 16;
    }
}

/* Even an empty scene has a root. Faults on small pages would double the build's time.
 */
static size_t array_size(const lf_spheres *scene, size_t item_size)
{
    return (scene->count + 2) * item_size;
}

static void *new_array(const lf_spheres *scene, size_t item_size)
{
    void *pages = pages_new(array_size(scene, item_size));
    if (pages) pages_expect_dense(pages, array_size(scene, item_size));
    return pages;
}

static bool build(const lf_particles *particles, lf_spheres *scene)
{
    unsigned threads = device_threads(scene->device);
    building b = {particles, scene, new_array(scene, sizeof(ball)),
                  new_array(scene, sizeof(curve_stop))};
    scene->spheres = new_array(scene, sizeof(ball));
    scene->colours = new_array(scene, sizeof(uint32_t));
    scene->boxes = new_array(scene, BOX_BYTES_PER_SPHERE);
    bool good = b.unsorted && b.stops && scene->boxes && scene->spheres && scene->colours;
    if (good) parallel_ranges(scene->count, CHUNK_SPHERES, threads, convert_chunk, &b);
    /* Until they are gathered, the spheres lend their room to the sort. */
    good = good && tree_link(scene, b.unsorted, b.stops, (curve_stop *)scene->spheres, threads);
    if (good) parallel_ranges(scene->count, CHUNK_SPHERES, threads, gather_chunk, &b);
    if (good) tree_fit(scene, threads);
    pages_free(b.unsorted, array_size(scene, sizeof(ball)));
    pages_free(b.stops, array_size(scene, sizeof(curve_stop)));
    return good;
}

lf_status lf_spheres_create(lf_device *device, const lf_particles *particles, lf_spheres **out,
                            lf_error *err)
{
    *out = nullptr;
    lf_status status = check_arrays(particles, err);
    if (status) return status;
    lf_spheres *scene = malloc(sizeof *scene);
    if (!scene) return FAIL(err, LF_ERR_MEMORY, "no memory for a scene");
    *scene = (lf_spheres){.device = device, .count = particles->count};
    status = choose_unit(particles, scene, err);
    if (!status && !build(particles, scene))
        status = FAIL(err, LF_ERR_MEMORY, "no memory for a scene of %zu spheres", scene->count);
    if (!status) status = engine_share(scene, err);
    if (status)
        lf_spheres_free(scene);
    else
        *out = scene;
    return status;
}

void lf_spheres_free(lf_spheres *scene)
{
    if (!scene) return;
    engine_release(scene);
    pages_free(scene->spheres, array_size(scene, sizeof(ball)));
    pages_free(scene->colours, array_size(scene, sizeof(uint32_t)));
    pages_free(scene->boxes, array_size(scene, BOX_BYTES_PER_SPHERE));
    free(scene);
}

size_t lf_spheres_bytes(const lf_spheres *scene)
{
    return scene->count * (sizeof(ball) + sizeof(uint32_t)) + scene->box_count * sizeof(tree_box);
}

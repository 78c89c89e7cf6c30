/* Follows the first photons of a run in growing batches, until their waypoints fill the room.
 * Each batch is sorted by itself, which needs little memory beyond the result's. */
#include "base/error.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/pool.h"
#include "base/system.h"
#include "photon/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CPU_PHOTONS = 16, FIRST_GPU_PHOTONS = 1024, MOST_GROWTH = 16, BATCH_POINTS = 1 << 20 };

typedef struct collection {
    const pass *pass;
    lf_trajectories *out; /* With the points of earlier batches, which are in order. */
    size_t most;
    lf_waypoint *batch;
    uint64_t *photons; /* Of the batch's points. */
    size_t count, capacity;
    const uint32_t *records; /* That are being collected. */
    uint64_t cut_from;       /* This photon's path and later ones do not fit. */
} collection;

static lf_status out_of_memory(const collection *c, lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY, "most_points: no memory for %zu points",
                c->out->count + c->count);
}

static bool grow(lf_waypoint **points, size_t count)
{
    size_t bytes = (count + 1) * sizeof **points;
    lf_waypoint *grown =
        bytes < system_memory_bytes() / 2 ? dense_realloc(*points, bytes) : nullptr;
    if (grown) *points = grown;
    return grown;
}

/* Keeps the batch's whole paths that fit, and writes them in order after the earlier points. */
static lf_status sort_and_cut(collection *c, lf_error *err)
{
    lf_trajectories *t = c->out;
    if (!c->count) return LF_OK;
    size_t *order = order_by_key(c->photons, c->count, c->pass->threads);
    if (order && t->count + c->count > c->most) {
        c->cut_from = c->photons[c->count = c->most - t->count];
        while (c->cut_from && c->count && c->photons[c->count - 1] == c->cut_from)
            c->count--;
    }
    bool has_memory = order && grow(&t->points, t->count + c->count);
    if (has_memory)
        order_gather_to(t->points + t->count, c->batch, sizeof *c->batch, order, c->count,
                        c->pass->threads);
    free(order);
    return has_memory ? LF_OK : out_of_memory(c, err);
}

static lf_status make_room(collection *c, size_t more, lf_error *err)
{
    const lf_trajectories *t = c->out;
    if ((t->count + c->count) / 2 > c->most) {
        lf_status status = sort_and_cut(c, err);
        if (status) return status;
        memcpy(c->batch, t->points + t->count, c->count * sizeof *c->batch);
    }
    if (c->count + more <= c->capacity) return LF_OK;
    c->capacity = (c->count + more) / 2 * 3 + 1;
    uint64_t *photons = grow(&c->batch, c->capacity)
                            ? dense_realloc(c->photons, c->capacity * sizeof *photons)
                            : nullptr;
    if (photons) c->photons = photons;
    return photons ? LF_OK : out_of_memory(c, err);
}

static bool has_room(const void *shared, size_t index)
{
    const collection *c = shared;
    return record_number(c->records + index * WAYPOINT_WORDS) < c->cut_from;
}

static void keep_point(void *shared, size_t index, size_t place)
{
    const collection *c = shared;
    const lf_scene *scene = c->pass->scene;
    const uint32_t *words = c->records + index * WAYPOINT_WORDS;
    lf_waypoint point = {.photon = record_number(words),
                         .source = scene->info.sources > 1 ? words[RECORD_ORIGIN] : 0,
                         .element = words[RECORD_ELEMENT]};
    memcpy(point.position, words + RECORD_POSITION, sizeof point.position);
    memcpy(&point.weight, words + RECORD_WEIGHT, sizeof point.weight);
    for (int axis = 0; axis < 3; axis++)
        point.position[axis] = (float)(point.position[axis] + scene->centre[axis]);
    point.weight = (float)(point.weight * scene->source.weight);
    c->batch[c->count + place] = point;
    c->photons[c->count + place] = point.photon;
}

/* Cancels the run once the first path has been cut, since no other can be kept. */
static lf_status collect(void *user, const uint32_t *records, size_t count, lf_error *err)
{
    collection *c = user;
    lf_status status = make_room(c, count, err);
    if (status || !c->cut_from) return status ? status : FAIL(err, LF_ERR_CANCELLED, "no room");
    c->records = records;
    c->count += parallel_select(count, c->pass->threads, has_room, keep_point, c);
    return LF_OK;
}

static lf_status follow(simulation *sim, collection *c, lf_error *err)
{
    lf_trajectories *t = c->out;
    const uint64_t all = sim->pass->photons;
    const unsigned first = sim->launch.device->info.gpu ? FIRST_GPU_PHOTONS : FIRST_CPU_PHOTONS;
    lf_status status = LF_OK;
    while (!status && t->photons < all && t->photons < c->cut_from && t->count <= c->most) {
        double growth = fmin(MOST_GROWTH, 1.05 * (double)c->most / (double)(t->count + 1));
        growth = fmin(growth, 1 + (double)BATCH_POINTS / (double)(t->count + 1));
        uint64_t end = (uint64_t)(fmax(growth, 1) * (double)t->photons) + first;
        t->photons = end < all ? end : all;
        status = simulation_run(sim, t->photons, err);
        if (!status || (status == LF_ERR_CANCELLED && !c->cut_from)) status = sort_and_cut(c, err);
        t->count += c->count;
        c->count = 0;
    }
    if (t->photons > c->cut_from) t->photons = c->cut_from ? c->cut_from : 1;
    return status;
}

lf_status lf_trace(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                   size_t most_points, lf_trajectories *out, lf_error *err)
{
    *out = (lf_trajectories){};
    lf_run_params bare = *run_params_or_defaults(params);
    lf_status status = pass_check(scene, &bare, err);
    if (status) return status;
    if (!most_points) return FAIL(err, LF_ERR_INPUT, "most_points: it must be above 0");
    bare.save_field = false;
    bare.tuning = (lf_tuning){.mode = LF_TUNE_NEVER};

    KEEP_THREADS;
    pass p;
    collection c = {&p, out, most_points, .cut_from = UINT64_MAX};
    simulation sim = {&p, collect, .sink_user = &c};
    status = pass_begin(&p, device, scene, &bare, err);
    p.extras = (p.extras & ~EXTRA_SHARES) | EXTRA_WAYPOINTS;
    p.tally_cells = 0;
    p.record_words = WAYPOINT_WORDS;
    if (!status) status = simulation_begin(&sim, device, err);
    if (!status) status = follow(&sim, &c, err);
    simulation_end(&sim);
    pass_free(&p);
    free(c.batch);
    free(c.photons);
    if (!status) return LF_OK;
    free(out->points);
    *out = (lf_trajectories){};
    return status;
}

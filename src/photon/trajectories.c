/* Follows the first photons of a run in growing batches, until their waypoints fill the room.
 * Each batch is sorted by itself, which needs little memory beyond the result's. */
#include "base/error.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CPU_PHOTONS = 16, FIRST_GPU_PHOTONS = 1024, MOST_GROWTH = 16, BATCH_POINTS = 1 << 20 };

typedef struct collection {
    const lf_scene *scene;
    lf_trajectories *out;
    size_t most, capacity;
    size_t settled; /* Points of earlier batches, which are in order. */
    unsigned threads;
    const uint32_t *records; /* That are being collected. */
    uint64_t cut_from;       /* This photon's path and later ones do not fit. */
} collection;

static lf_status out_of_memory(const collection *c, lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY, "most_points: no memory for %zu points", c->out->count);
}

typedef struct sorting {
    lf_waypoint *batch, *sorted;
    uint64_t *photons;
} sorting;

static void list_photons(void *shared, size_t first, size_t end)
{
    const sorting *s = shared;
    for (size_t i = first; i < end; i++)
        s->photons[i] = s->batch[i].photon;
}

static void put_back(void *shared, size_t first, size_t end)
{
    const sorting *s = shared;
    memcpy(s->batch + first, s->sorted + first, (end - first) * sizeof *s->batch);
}

/* Puts the batch's points in order, and keeps the whole paths that fit. */
static lf_status sort_and_cut(collection *c, lf_error *err)
{
    lf_trajectories *t = c->out;
    size_t count = t->count - c->settled, kept = count;
    if (!count) return LF_OK;
    lf_waypoint *batch = t->points + c->settled;
    uint64_t *photons = dense_realloc(nullptr, count * sizeof *photons);
    if (photons)
        parallel_ranges(count, PARALLEL_ITEMS, c->threads, list_photons,
                        &(sorting){batch, .photons = photons});
    size_t *order = photons ? order_by_key(photons, count, c->threads) : nullptr;
    if (order && t->count > c->most) {
        c->cut_from = photons[kept = c->most - c->settled];
        while (c->cut_from && kept && photons[kept - 1] == c->cut_from)
            kept--;
    }
    lf_waypoint *sorted =
        order ? order_gather(batch, sizeof *sorted, order, kept, c->threads) : nullptr;
    free(photons);
    free(order);
    if (!sorted) return out_of_memory(c, err);
    parallel_ranges(kept, PARALLEL_ITEMS, c->threads, put_back,
                    &(sorting){batch, .sorted = sorted});
    free(sorted);
    t->count = c->settled + kept;
    return LF_OK;
}

static bool has_room(const void *shared, size_t index)
{
    const collection *c = shared;
    return record_number(c->records + index * WAYPOINT_WORDS) < c->cut_from;
}

static void keep_point(void *shared, size_t index, size_t place)
{
    const collection *c = shared;
    const lf_scene *scene = c->scene;
    const uint32_t *words = c->records + index * WAYPOINT_WORDS;
    lf_waypoint point = {.photon = record_number(words),
                         .source = scene->info.sources > 1 ? words[RECORD_ORIGIN] : 0,
                         .element = words[RECORD_ELEMENT]};
    memcpy(point.position, words + RECORD_POSITION, sizeof point.position);
    memcpy(&point.weight, words + RECORD_WEIGHT, sizeof point.weight);
    for (int axis = 0; axis < 3; axis++)
        point.position[axis] = (float)(point.position[axis] + scene->centre[axis]);
    point.weight = (float)(point.weight * scene->source.weight);
    c->out->points[c->out->count + place] = point;
}

/* Cancels the run once the first path has been cut, since no other can be kept. */
static lf_status collect(void *user, const uint32_t *records, size_t count, lf_error *err)
{
    collection *c = user;
    lf_trajectories *t = c->out;
    lf_status status = t->count / 2 > c->most ? sort_and_cut(c, err) : LF_OK;
    if (status || !c->cut_from) return status ? status : FAIL(err, LF_ERR_CANCELLED, "no room");
    if (t->count + count > c->capacity) {
        size_t capacity = (t->count + count) / 2 * 3 + 1, bytes = capacity * sizeof *t->points;
        lf_waypoint *grown =
            bytes < system_memory_bytes() / 2 ? dense_realloc(t->points, bytes) : nullptr;
        if (!grown) return out_of_memory(c, err);
        t->points = grown;
        c->capacity = capacity;
    }
    c->records = records;
    t->count += parallel_select(count, c->threads, has_room, keep_point, c);
    return LF_OK;
}

static lf_status follow(simulation *sim, collection *c, lf_error *err)
{
    lf_trajectories *t = c->out;
    const uint64_t all = sim->pass->photons;
    const unsigned first = sim->launch.device->info.gpu ? FIRST_GPU_PHOTONS : FIRST_CPU_PHOTONS;
    c->threads = launch_threads(&sim->launch);
    lf_status status = LF_OK;
    while (!status && t->photons < all && t->photons < c->cut_from && t->count <= c->most) {
        double growth = fmin(MOST_GROWTH, 1.05 * (double)c->most / (double)(t->count + 1));
        growth = fmin(growth, 1 + (double)BATCH_POINTS / (double)(t->count + 1));
        uint64_t end = (uint64_t)(fmax(growth, 1) * (double)t->photons) + first;
        t->photons = end < all ? end : all;
        status = simulation_run(sim, t->photons, err);
        if (!status || !c->cut_from) status = sort_and_cut(c, err);
        c->settled = t->count;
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

    pass p;
    collection c = {scene, out, most_points, .cut_from = UINT64_MAX};
    simulation sim = {&p, collect, .sink_user = &c};
    status = pass_begin(&p, scene, &bare, err);
    p.extras = (p.extras & ~EXTRA_SHARES) | EXTRA_WAYPOINTS;
    p.tally_cells = 0;
    p.record_words = WAYPOINT_WORDS;
    if (!status) status = simulation_begin(&sim, device, err);
    if (!status) status = follow(&sim, &c, err);
    simulation_end(&sim);
    pass_free(&p);
    if (!status) return LF_OK;
    free(out->points);
    *out = (lf_trajectories){};
    return status;
}

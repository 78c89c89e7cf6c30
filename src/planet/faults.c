#include "planet/faults.h"

#include "place/run.h"

extern const kernel_source planet_brute_kernel, planet_cull_kernel, planet_leaves_kernel;

enum { PLANE_BYTES = 4 * sizeof(float) };

static size_t point_count(const sites *s)
{
    return (size_t)s->width * s->height;
}

static void give_sites(launch *l, const sites *s)
{
    launch_table(l, "xs", s->xs, s->columns, sizeof *s->xs);
    launch_table(l, "ys", s->ys, s->columns, sizeof *s->ys);
    launch_table(l, "zs", s->zs, s->rings ? s->height : s->columns, sizeof *s->zs);
    launch_table(l, "rings", s->rings, s->height, sizeof *s->rings);
    launch_value(l, "width", &s->width, sizeof s->width);
}

lf_status faults_by_brute_force(const faults *f)
{
    const lf_planet_params *params = f->params;
    run_options options = {.tuning = params->tuning,
                           .safe_items = (1ul << (f->device->info.gpu ? 33 : 27)) / params->planes,
                           .progress = params->progress,
                           .progress_user = params->progress_user};
    launch l;
    launch_begin(&l, f->device, &planet_brute_kernel, f->err);
    launch_table(&l, "planes", f->planes, params->planes, PLANE_BYTES);
    give_sites(&l, f->sites);
    launch_output(&l, "heights", f->heights, point_count(f->sites), sizeof *f->heights);
    lf_status status = launch_run(&l, point_count(f->sites), &options, f->report);
    launch_end(&l);
    return status;
}

/* The arrays stay on the device from the first span of planes to the last. */
typedef struct descent {
    const faults *faults;
    const tree *tree;
    plane_span span;
    device_buffer planes, heights, tiles[MOST_LEVELS], lists[MOST_LEVELS];
    launch cull, leaves;
} descent;

static size_t tile_count(const tree_level *level)
{
    return (size_t)level->across * level->down;
}

static lf_status make_arrays(descent *d)
{
    const faults *f = d->faults;
    lf_status status = device_share(f->device, f->planes, (size_t)f->params->planes * PLANE_BYTES,
                                    &d->planes, f->err);
    for (unsigned i = 0; !status && i < d->tree->depth; i++) {
        const tree_level *level = &d->tree->levels[i];
        size_t list_bytes = sizeof(uint16_t) * level->stride * d->tree->span_batches;
        status = device_share(f->device, level->tiles, tile_count(level) * sizeof *level->tiles,
                              &d->tiles[i], f->err);
        if (!status) status = device_allocate(f->device, list_bytes, &d->lists[i], f->err);
    }
    size_t bytes = point_count(f->sites) * sizeof *f->heights;
    if (status) return status;
    return f->device->kind == DEVICE_CPU
               ? device_share(f->device, f->heights, bytes, &d->heights, f->err)
               : device_allocate(f->device, bytes, &d->heights, f->err);
}

static void free_arrays(descent *d)
{
    lf_device *device = d->faults->device;
    device_release(device, &d->planes);
    device_release(device, &d->heights);
    for (unsigned i = 0; i < d->tree->depth; i++) {
        device_release(device, &d->tiles[i]);
        device_release(device, &d->lists[i]);
    }
}

static void lend(launch *l, const char *name, device_buffer buffer, size_t item_size)
{
    launch_bind(l, (lf_argument){name, buffer.handle, buffer.bytes / item_size, true}, item_size);
}

static void give_level(descent *d, launch *l, unsigned i)
{
    lend(l, "planes", d->planes, PLANE_BYTES);
    lend(l, "tiles", d->tiles[i], sizeof(tile_ball));
    lend(l, "lists", d->lists[i], sizeof(uint16_t));
    launch_value(l, "stride", &d->tree->levels[i].stride, sizeof(uint32_t));
    launch_value(l, "span", &d->span, sizeof d->span);
}

static void add_times(lf_placement_report *to, const lf_placement_report *from)
{
    to->tune_ms += from->tune_ms;
    to->compile_ms += from->compile_ms;
    to->run_ms += from->run_ms;
}

static lf_status cull_level(descent *d, unsigned i, lf_placement_report *times)
{
    static const uint32_t no_stride;
    const tree_level *level = &d->tree->levels[i];
    bool top = i + 1 == d->tree->depth;
    give_level(d, &d->cull, i);
    launch_lend(&d->cull, "parents", top ? (device_buffer){} : d->lists[i + 1],
                (array_shape){.length = top ? 0 : d->lists[i + 1].bytes / sizeof(uint16_t)});
    launch_value(&d->cull, "parent_stride", top ? &no_stride : &level[1].stride, sizeof no_stride);

    /* The items are few and long, and small groups spread them over a whole GPU. */
    run_options options = {
        .tuning = {LF_TUNE_NEVER, d->cull.device->info.gpu ? "group=64" : nullptr, nullptr}};
    uint32_t batches = (d->span.end - d->span.first + d->span.batch - 1) / d->span.batch;
    lf_placement_report report = {};
    lf_status status = launch_run(&d->cull, batches * tile_count(level), &options, &report);
    add_times(times, &report);
    return status;
}

static bool tell_progress(void *user, uint64_t done, uint64_t all)
{
    const descent *d = user;
    const lf_planet_params *params = d->faults->params;
    uint64_t planes = d->span.first + (d->span.end - d->span.first) * done / all;
    return !params->progress || params->progress(params->progress_user, planes, params->planes);
}

/* The first span chooses the placement for them all. */
static lf_status run_span(descent *d)
{
    lf_placement_report *report = d->faults->report, times = {}, later = {};
    for (unsigned i = d->tree->depth; i--;)
        if (cull_level(d, i, &times)) return d->cull.status;
    run_options options = {
        .tuning = d->faults->params->tuning, .progress = tell_progress, .progress_user = d};
    if (d->span.first) options.tuning = (lf_tuning){LF_TUNE_NEVER, report->placement, nullptr};
    lf_status status = launch_run(&d->leaves, tile_count(d->tree->levels) * LEAF_STRIPS, &options,
                                  d->span.first ? &later : report);
    if (d->span.first) add_times(report, &later);
    add_times(report, &times);
    return status;
}

lf_status faults_by_tree(const faults *f, const tree *t)
{
    descent d = {.faults = f, .tree = t};
    launch_begin(&d.cull, f->device, &planet_cull_kernel, f->err);
    launch_begin(&d.leaves, f->device, &planet_leaves_kernel, f->err);
    lf_status status = make_arrays(&d);
    if (!status) {
        give_level(&d, &d.leaves, 0);
        give_sites(&d.leaves, f->sites);
        launch_table(&d.leaves, "places", f->sites->places, f->sites->width, sizeof(uint32_t));
        lend(&d.leaves, "heights", d.heights, sizeof *f->heights);
    }
    while (!status && d.span.end < f->params->planes) {
        uint32_t end = d.span.end + t->span_batches * t->batch;
        d.span =
            (plane_span){d.span.end, end < f->params->planes ? end : f->params->planes, t->batch};
        status = run_span(&d);
    }
    if (!status) status = launch_read(&d.leaves, "heights", f->heights, d.heights.bytes);
    launch_end(&d.cull);
    launch_end(&d.leaves);
    free_arrays(&d);
    return status;
}

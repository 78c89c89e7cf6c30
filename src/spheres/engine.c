#include "spheres/engine.h"

#include "place/options.h"
#include "place/run.h"
#include "spheres/shot.h"

#include <stdio.h>

extern const kernel_source spheres_render_kernel;

enum { SMALL_GROUP = 64 };

typedef struct table {
    const char *name;
    const void *data;
    size_t length, entry_size;
} table;

static table table_of(const lf_spheres *scene, scene_table which)
{
    const table tables[SCENE_TABLES] = {
        [SCENE_BOXES] = {"boxes", scene->boxes, 2 * scene->box_count, sizeof(tree_box) / 2},
        [SCENE_SPHERES] = {"spheres", scene->spheres, scene->count, sizeof(ball)},
        [SCENE_COLOURS] = {"colours", scene->colours, scene->count, sizeof(uint32_t)}};
    return tables[which];
}

lf_status engine_share(lf_spheres *scene, lf_error *err)
{
    lf_status status = LF_OK;
    for (scene_table i = 0; !status && i < SCENE_TABLES; i++) {
        table t = table_of(scene, i);
        status =
            device_share(scene->device, t.data, t.length * t.entry_size, &scene->on_device[i], err);
    }
    return status;
}

void engine_release(lf_spheres *scene)
{
    for (scene_table i = 0; i < SCENE_TABLES; i++)
        device_release(scene->device, &scene->on_device[i]);
}

/* A group holds its registers until its slowest pixel is done, so small groups waste least. */
static placement first_guess(const launch *l, uint64_t items)
{
    placement p = placement_default(l, items);
    p.of[KNOB_GROUP].way = LESSER(p.of[KNOB_GROUP].way, SMALL_GROUP);
    return p;
}

lf_status engine_draw(const lf_spheres *scene, const shot *s, const lf_render_params *params,
                      void *pixels, lf_placement_report *report, lf_error *err)
{
    launch l;
    launch_begin(&l, scene->device, &spheres_render_kernel, err);
    launch_value(&l, "shot", s, sizeof *s);
    launch_constant(&l, "brute_force", params->brute_force);
    for (scene_table i = 0; i < SCENE_TABLES; i++) {
        table t = table_of(scene, i);
        launch_bind(&l, (lf_argument){t.name, scene->on_device[i].handle, t.length, true},
                    t.entry_size);
    }
    launch_output(&l, "pixels", pixels, (size_t)s->width * s->height, sizeof(uint32_t));
    char traits[48];
    snprintf(traits, sizeof traits, "%u samples of %u rays", s->samples, s->rings * s->sectors);
    placement start = first_guess(&l, shot_items(s));
    run_options options = {.tuning = params->tuning,
                           .traits = traits,
                           .start = &start,
                           .progress = params->progress,
                           .progress_user = params->progress_user};
    lf_status status = launch_run(&l, shot_items(s), &options, report);
    launch_end(&l);
    return status;
}

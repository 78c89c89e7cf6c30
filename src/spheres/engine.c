#include "spheres/engine.h"

#include "base/system.h"
#include "place/options.h"
#include "spheres/shot.h"

extern const kernel_source spheres_render_kernel;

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

lf_status engine_draw(const lf_spheres *scene, const shot *s, const lf_render_params *params,
                      void *pixels, lf_placement_report *report, lf_error *err)
{
    size_t count = (size_t)s->width * s->height;
    launch l;
    launch_begin(&l, scene->device, &spheres_render_kernel, err);
    launch_value(&l, "shot", s, sizeof *s);
    launch_constant(&l, "brute_force", params->brute_force);
    for (scene_table i = 0; i < SCENE_TABLES; i++) {
        table t = table_of(scene, i);
        launch_lend(&l, t.name, scene->on_device[i], (array_shape){.length = t.length});
    }
    launch_array(&l, "pixels", 4 * count, (array_shape){.length = count});
    placement plain = placement_plain(&l);
    launch_build(&l, &plain);
    slice_outcome outcome;
    double start = system_now_ms();
    launch_slice(&l, (slice){.items = shot_items(s)}, &outcome);
    if (report) *report = (lf_placement_report){.run_ms = system_now_ms() - start};
    lf_status status = launch_read(&l, "pixels", pixels, 4 * count);
    launch_end(&l);
    return status;
}

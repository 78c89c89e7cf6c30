#include "photon/transport.h"

#include <math.h>

extern const kernel_source voxel_kernel, mesh_kernel;

enum {
    /* A full weight over one cell is 2^22 quanta, so a word carries once in some hundred adds. */
    QUANTUM_BITS = 22,
    MOST_ENERGY_DOUBLINGS = 12,
    MOST_ABSORBED_DOUBLINGS = 40,
    SPARE_RECORD_BYTES = 16 << 20,
    LANE_BUDGET_BYTES = 512 << 20,
};

/* The largest power of two, within 1 and 2^most, that does not take `value` above 1. */
static float gain_for(double value, int most)
{
    return (float)exp2(fmax(0, fmin(most, floor(-log2(value)))));
}

world transport_world(const lf_scene *scene, const lf_run_params *params)
{
    const lf_scene_info *info = &scene->info;
    world w = scene->world;
    double cell = info->cell_size ? info->cell_size : scene_step_length(scene);
    double most_mua = scene->survey.most_decay * M_LN2, quanta = exp2(QUANTUM_BITS);
    if (params->quantity == LF_ENERGY) {
        quanta *= gain_for(most_mua * cell, MOST_ENERGY_DOUBLINGS);
        w.decay_gain = (float)(quanta * M_LN2);
    } else {
        quanta /= exp2(round(log2(cell)));
        w.length_gain = (float)quanta;
    }
    w.escape_gain = params->save_field && params->save_reflectance ? (float)quanta : 0;
    w.absorbed_gain = gain_for(most_mua * w.time.end, MOST_ABSORBED_DOUBLINGS);
    return w;
}

void transport_begin(launch *l, lf_device *device, const lf_scene *scene,
                     const lf_run_params *params, const detections *found, lf_error *err)
{
    _Static_assert((int)LF_BASIS_GRID == BASIS_GRID && (int)LF_BASIS_NODES == BASIS_NODES,
                   "bases differ");
    const timing *time = &scene->world.time;
    launch_begin(l, device, scene->is_mesh ? &mesh_kernel : &voxel_kernel, err);
    launch_constant(l, "storage", scene->volume.storage);
    launch_constant(l, "bricks", scene->volume.bricks);
    launch_constant(l, "flat", scene->flat);
    launch_constant(l, "basis", (int)scene->info.basis);
    launch_constant(l, "shape", scene->source.shape);
    launch_constant(l, "profile", scene->source.profile);
    launch_constant(l, "spread", scene->source.spread);
    launch_constant(l, "gated", time->first_gate < time->last_gate);
    launch_constant(l, "saves", params->save_field);
    launch_constant(l, "detects", found->reading_count != 0);
    launch_constant(l, "ledger_rows", found->ledger_rows);
}

static void give_volume(launch *l, const volume_tables *t)
{
    static const char *const names[] = {"labels8", "labels16", "decays", "decay_paths", "media"};
    launch_table(l, names[t->storage], t->cells, t->cell_count, t->cell_bytes);
}

static void give_mesh(launch *l, const mesh_tables *t)
{
    size_t faces = 4 * t->element_count;
    launch_table(l, "planes", t->planes, faces, sizeof t->planes[0][0]);
    launch_table(l, "links", t->links, t->element_count, sizeof *t->links);
    launch_table(l, "labels16", t->labels, t->element_count, sizeof *t->labels);
    launch_table(l, "boxes", t->boxes, t->box_count, sizeof *t->boxes);
    launch_table(l, "leaves", t->leaf_elements, t->leaf_element_count, sizeof *t->leaf_elements);
    launch_table(l, "corners", t->corners, t->element_count, sizeof *t->corners);
    launch_table(l, "slopes", t->slopes, t->element_count, sizeof *t->slopes);
}

void transport_give_tables(launch *l, const lf_scene *scene)
{
    if (scene->is_mesh)
        give_mesh(l, &scene->mesh);
    else
        give_volume(l, &scene->volume);
    if (scene->volume.storage <= STORAGE_LABEL16)
        launch_table(l, "media", scene->media, scene->def.media_count + 1, sizeof *scene->media);
    launch_table(l, "pattern", scene->source.pattern, scene->source.pattern_count, sizeof(float));
    launch_table(l, "detectors", scene->detectors, scene->def.detector_count,
                 sizeof *scene->detectors);
    launch_value(l, "source", &scene->source.beam, sizeof scene->source.beam);
}

size_t transport_give_records(launch *l, const detections *found)
{
    if (!found->reading_count) return 0;
    /* With thousands of media, the ledgers of a full device would not fit. */
    size_t record_bytes = found->record_words * sizeof(uint32_t);
    size_t most_groups = LANE_BUDGET_BYTES / (3 * record_bytes * l->lanes_per_group) + 1;
    if (l->device->kind != DEVICE_CPU && l->lanes > most_groups * l->lanes_per_group) {
        l->lanes = (unsigned)most_groups * l->lanes_per_group;
        launch_adopt(l, &l->variant);
    }

    size_t lanes = l->lanes;
    size_t notes = SCRATCH_LEDGER + found->record_words - RECORD_LEDGER;
    size_t capacity = 2 * lanes + SPARE_RECORD_BYTES / record_bytes;
    launch_array(l, "notes", lanes * notes * sizeof(uint32_t), (array_shape){.length = notes});
    launch_array(l, "records", capacity * record_bytes,
                 (array_shape){.length = capacity, .ways = (unsigned)found->record_words});
    return capacity;
}

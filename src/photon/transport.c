#include "photon/transport.h"

#include "photon/plan.h"

extern const kernel_source voxel_kernel, mesh_kernel;

enum { SPARE_RECORD_BYTES = 16 << 20, LANE_BUDGET_BYTES = 512 << 20 };

static void give_constants(launch *l, const pass *p)
{
    static_assert((int)LF_BASIS_GRID == BASIS_GRID && (int)LF_BASIS_NODES == BASIS_NODES,
                  "bases differ");
    const lf_scene *scene = p->scene;
    const timing *time = &p->world.time;
    const emitter source = p->extras & EXTRA_EMITTERS ? (emitter){} : scene->emitters[0];
    bool traces = p->extras & EXTRA_WAYPOINTS;
    /* These need to know where a photon timed out, which only a gated one keeps. */
    bool needs_gates = traces || (p->extras & EXTRA_MARKS) == EXTRA_COMPLEX;
    launch_constant(l, "storage", scene->volume.storage);
    launch_constant(l, "bricks", scene->volume.bricks);
    launch_constant(l, "flat", scene->flat);
    launch_constant(l, "basis", (int)scene->info.basis);
    launch_constant(l, "shape", source.shape);
    launch_constant(l, "profile", source.profile);
    launch_constant(l, "spread", source.spread);
    launch_constant(l, "gated", time->first_gate < time->last_gate || needs_gates);
    launch_constant(l, "saves", p->params.save_field);
    launch_constant(l, "detects", p->record_words && !traces);
    launch_constant(l, "ledger_rows", p->ledger_rows);
    launch_constant(l, "extras", p->extras);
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

void transport_begin(launch *l, lf_device *device, const pass *p, lf_error *err)
{
    const lf_scene *scene = p->scene;
    launch_begin(l, device, scene->is_mesh ? &mesh_kernel : &voxel_kernel, err);
    give_constants(l, p);
    launch_value(l, "world", &p->world, sizeof p->world);
    launch_value(l, "seed", &p->params.seed, sizeof p->params.seed);
    launch_value(l, "source", &scene->emitters[0].beam, sizeof(beam));
    if (scene->is_mesh)
        give_mesh(l, &scene->mesh);
    else
        give_volume(l, &scene->volume);
    if (scene->volume.storage <= STORAGE_LABEL16)
        launch_table(l, "media", scene->media, scene->def.media_count + 1, sizeof *scene->media);
    launch_table(l, "samples", scene->samples, scene->sample_count, sizeof *scene->samples);
    launch_table(l, "detectors", scene->detectors,
                 scene->def.detector_count * (p->extras & EXTRA_APERTURE ? 2 : 1),
                 sizeof *scene->detectors);
    if (p->extras & EXTRA_EMITTERS)
        launch_table(l, "emitters", scene->emitters, scene->info.sources, sizeof(emitter));
    launch_table(l, "errands", p->errands, p->photons, sizeof(errand));
    launch_table(l, "surface", p->surface, p->face_count + !p->face_count, sizeof *p->surface);
}

size_t transport_give_records(launch *l, const pass *p)
{
    if (!p->record_words) return 0;
    /* With thousands of media, the ledgers of a full device would not fit. */
    size_t record_bytes = p->record_words * sizeof(uint32_t);
    size_t most_groups = LANE_BUDGET_BYTES / (3 * record_bytes * l->lanes_per_group) + 1;
    if (l->device->kind != DEVICE_CPU && l->lanes > most_groups * l->lanes_per_group) {
        l->lanes = (unsigned)most_groups * l->lanes_per_group;
        launch_adopt(l, &l->variant);
    }

    size_t lanes = l->lanes;
    size_t notes = SCRATCH_LEDGER + (size_t)p->ledger_rows * p->world.recorded_media;
    size_t length = 2 * lanes + SPARE_RECORD_BYTES / record_bytes;
    /* The engine leaves a lane room for one record to end its turn with. A trajectory may gain a
     * point at each step, and at its entry, an interface and its end. */
    size_t capacity = length + (p->extras & EXTRA_WAYPOINTS ? lanes * (plan_steps(l) + 3) : 0);
    launch_array(l, "notes", lanes * notes * sizeof(uint32_t), (array_shape){.length = notes});
    launch_array(l, "records", capacity * record_bytes,
                 (array_shape){.length = length, .ways = (unsigned)p->record_words});
    return capacity;
}

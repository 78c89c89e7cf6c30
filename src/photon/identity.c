/* The scene is hashed as the kernel gets it, so the format and names of its files do not count. */
#include "photon/identity.h"

#include "base/error.h"
#include "photon/detections.h"
#include "photon/precision.h"
#include "place/source.h"

#include <inttypes.h>
#include <string.h>

extern const kernel_source voxel_kernel, mesh_kernel;

kind_name kind_of_device(const lf_device *device)
{
    const lf_device_info *info = &device->info;
    kind_name name = {"the CPU"};
    if (device->kind != DEVICE_CPU)
        snprintf(name.text, sizeof name.text, "%s (%s)", info->name, info->driver);
    return name;
}

static digest hash_program(const lf_scene *scene)
{
    const char *text = (scene->is_mesh ? &mesh_kernel : &voxel_kernel)->text;
    packer p;
    packer_begin(&p, nullptr);
    pack(&p, LIGHTFAST_VERSION, 1, sizeof LIGHTFAST_VERSION);
    pack(&p, text, strlen(text), 1);
    return packer_digest(&p);
}

static digest hash_scene(const lf_scene *scene)
{
    const lf_scene_def *def = &scene->def;
    const volume_tables *volume = &scene->volume;
    const mesh_tables *mesh = &scene->mesh;
    const size_t sources = scene->info.sources, elements = mesh->element_count;
    const uint64_t counts[] = {def->media_count,         def->detector_count,
                               def->gate_count,          sources,
                               scene->info.pattern_sets, scene->sample_count,
                               volume->cell_count,       volume->cell_bytes,
                               volume->bricks,           elements,
                               scene->info.basis,        scene->flat,
                               (uint64_t)scene->extras};
    const double scales[] = {def->unit_mm, def->gate_start_s, def->gate_width_s,
                             scene->source.weight};
    packer p;
    packer_begin(&p, nullptr);
    PACK(&p, counts);
    PACK(&p, scales);
    PACK(&p, scene->centre);
    PACK(&p, scene->world);
    pack(&p, scene->media, def->media_count, sizeof *scene->media);
    pack(&p, scene->detectors, 2 * def->detector_count, sizeof *scene->detectors);
    pack(&p, scene->emitters, sources, sizeof *scene->emitters);
    pack(&p, scene->source_weights, sources, sizeof *scene->source_weights);
    pack(&p, scene->samples, scene->sample_count, sizeof *scene->samples);
    pack(&p, volume->cells, volume->cell_count, volume->cell_bytes);
    pack(&p, mesh->planes, elements, sizeof *mesh->planes);
    pack(&p, mesh->links, elements, sizeof *mesh->links);
    pack(&p, mesh->labels, elements, sizeof *mesh->labels);
    pack(&p, mesh->corners, elements, sizeof *mesh->corners);
    pack(&p, mesh->inverse_volumes, scene->info.cells[0], sizeof *mesh->inverse_volumes);
    return packer_digest(&p);
}

/* Photons can be added to a run, unless its batches are shares of their number. */
static digest hash_settings(const pass *first, const lf_run_params *params)
{
    const lf_target *target = &params->target;
    const size_t *cells = first->shape.cells, tickets = params->tickets ? params->ticket_count : 0;
    const uint64_t choices[] = {params->quantity,
                                params->scaling,
                                params->save_field,
                                params->save_reflectance,
                                params->save_errors,
                                params->separate_sources,
                                params->detect,
                                params->columns,
                                params->max_records,
                                params->stop_when_full,
                                params->save_arrivals,
                                (uint64_t)params->retraced_detector,
                                tickets,
                                precision_needs_field(params) ? first->photons : 0};
    size_t readings = detections_count_readings(first);
    packer p;
    packer_begin(&p, nullptr);
    PACK(&p, choices);
    PACK(&p, params->omega);
    PACK(&p, target->error);
    pack(&p, params->tickets, tickets, sizeof *params->tickets);
    pack(&p, params->ticket_factors, tickets, sizeof *params->ticket_factors);
    if (target->error && target->region)
        pack(&p, target->region, cells[0] * cells[1] * cells[2], sizeof *target->region);
    else if (target->error)
        pack(&p, target->readings, readings, sizeof *target->readings);
    return packer_digest(&p);
}

identity identity_of(const lf_device *device, const pass *p, const lf_run_params *params)
{
    return (identity){hash_program(p->scene), hash_scene(p->scene), hash_settings(p, params),
                      params->tickets ? 0 : params->seed, kind_of_device(device)};
}

lf_status identity_check(const identity *found, const identity *wanted, lf_error *err)
{
    const int most = sizeof found->kind.text;
    if (!digest_same(found->scene, wanted->scene))
        return FAIL(err, LF_ERR_INPUT,
                    "has another scene: its volume or mesh, media, sources, detectors, gates or "
                    "boundaries differ");
    if (!digest_same(found->program, wanted->program))
        return FAIL(err, LF_ERR_INPUT, "comes from another version of Lightfast");
    if (!digest_same(found->settings, wanted->settings))
        return FAIL(err, LF_ERR_INPUT,
                    "has other settings: the output type, scaling, records or target differ, or "
                    "the number of photons in a run with error maps or a target region");
    if (found->seed != wanted->seed)
        return FAIL(err, LF_ERR_INPUT, "has another seed: %" PRIu64 ", not %" PRIu64, found->seed,
                    wanted->seed);
    if (memcmp(&found->kind, &wanted->kind, sizeof found->kind) != 0)
        return FAIL(err, LF_ERR_INPUT,
                    "has another kind of device, which would give other bytes: %.*s, not %.*s",
                    most, found->kind.text, most, wanted->kind.text);
    return LF_OK;
}

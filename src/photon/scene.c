/* Builds a scene from its definition. */
#include "photon/scene.h"

#include "base/error.h"
#include "base/vector.h"

#include <math.h>
#include <stdlib.h>

double scene_light_speed(const lf_scene *scene)
{
    return 299792458000.0 / scene->def.unit_mm;
}

double scene_cell_volume(const lf_scene *scene)
{
    const double *edges = scene->info.cell_edges;
    return scene->info.basis == LF_BASIS_GRID ? edges[0] * edges[1] * edges[2] : 1;
}

static lf_status take_media(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    scene->media = aligned_alloc(alignof(optics), (def->media_count + 1) * sizeof(optics));
    if (!scene->media) return FAIL(err, LF_ERR_MEMORY, "media: out of memory");
    scene->media[0] = (optics){.decay = DECAY_OUTSIDE};
    for (size_t i = 1; i < def->media_count; i++)
        scene->media[i] = optics_of(def->media[i], def->unit_mm);
    scene->media[def->media_count] = (optics){.decay = DECAY_EDGE};
    scene->survey.least_decay_rate = INFINITY;
    return LF_OK;
}

/* The unit axis, or zeros, and the greatest squared sine to it, or -1 to take all light. */
static void take_aperture(const lf_detector *d, double outside_n, float out[4])
{
    double length = norm(d->direction);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = length ? (float)(d->direction[axis] / length) : 0;
    out[3] = d->aperture ? (float)pow(d->aperture / outside_n, 2) : -1;
}

static lf_status take_detectors(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    if (!def->detector_count) return LF_OK;
    scene->detectors = malloc(2 * def->detector_count * sizeof *scene->detectors);
    if (!scene->detectors) return FAIL(err, LF_ERR_MEMORY, "detectors: out of memory");
    for (size_t i = 0; i < def->detector_count; i++) {
        const lf_detector *d = &def->detectors[i];
        for (int axis = 0; axis < 3; axis++)
            scene->detectors[i][axis] = (float)(d->position[axis] - scene->centre[axis]);
        scene->detectors[i][3] = (float)(d->radius * d->radius);
        take_aperture(d, def->media[0].n, scene->detectors[def->detector_count + i]);
        if (d->aperture) scene->extras |= EXTRA_APERTURE;
    }
    return LF_OK;
}

static void set_rules(const lf_scene_def *def, world *w)
{
    static const unsigned walls[] = {[LF_BOUNDARY_FRESNEL] = WALL_FRESNEL,
                                     [LF_BOUNDARY_OPEN] = WALL_OPEN,
                                     [LF_BOUNDARY_MIRROR] = WALL_MIRROR,
                                     [LF_BOUNDARY_CYCLIC] = WALL_CYCLIC};
    for (int face = 0; face < 6; face++) {
        lf_boundary boundary = def->boundaries[face];
        if (!boundary) boundary = def->reflect ? LF_BOUNDARY_FRESNEL : LF_BOUNDARY_OPEN;
        w->walls |= walls[boundary] << WALL_BITS * face;
        w->detected_faces |= (unsigned)def->detect_faces[face] << face;
    }
    w->outside_n = def->media[0].n;
    w->reflect = def->reflect;
    w->specular = def->specular;
    w->time_outside = def->time_outside;
    w->count_lost_light = def->count_lost_light;
}

/* A bound on the time that a photon spends outside before it enters. */
static double longest_approach(const lf_scene *scene)
{
    const double *low = scene->info.low, *high = scene->info.high;
    const light_bounds *source = &scene->source;
    bool within = !scene->survey.has_outside;
    double square = 0;
    for (int i = 0; i < 3; i++) {
        within &= source->low[i] >= low[i] && source->high[i] <= high[i];
        square += pow(fmax(high[i] - source->low[i], source->high[i] - low[i]), 2);
    }
    return !source->may_start_outside || within || !scene->def.time_outside ? 0 : sqrt(square);
}

double scene_step_length(const lf_scene *scene)
{
    const double *low = scene->info.low, *high = scene->info.high;
    double volume = (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]);
    return cbrt(scene->is_mesh ? volume / (double)scene->mesh.element_count
                               : scene_cell_volume(scene));
}

/* No photon in a gate is heavier than the clearest medium allows, nor than roulette makes it, so
 * each gate's deposits are scaled up by that bound. Late gates are then as fine as early ones. */
static void set_timing(lf_scene *scene, double approach)
{
    const lf_scene_def *def = &scene->def;
    const double speed = scene_light_speed(scene), longest = 1e25, most_doublings = 96;
    const double cells_between_bankings = 2048;
    double start = def->gate_start_s * speed, width = def->gate_width_s * speed;
    double rate = isfinite(scene->survey.least_decay_rate) ? scene->survey.least_decay_rate : 0;
    timing *t = &scene->world.time;
    t->start = (float)fmax(fmin(start, longest), -longest);
    t->width = (float)fmin(width, longest);
    t->end = (float)fmin(start + def->gate_count * width, longest);
    t->banking = (float)(cells_between_bankings * scene_step_length(scene));
    t->first_gate = start > 0 ? -1 : 0;
    t->last_gate = (int)def->gate_count - 1;
    t->slope = (float)fmin(rate * width, longest);
    t->offset = (float)fmax(fmin(rate * (start - approach), longest), -longest);
    t->limit = (float)fmax(0, fmin(most_doublings, -log2(10.0 * scene->world.faint_weight)));
}

static lf_status build(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    lf_status status = take_media(def, scene, err);
    if (!status) status = (scene->is_mesh ? mesh_scene_prepare : volume_prepare)(def, scene, err);
    if (scene->extras & EXTRA_AIR) scene->info.recorded_media -= AIR_MEDIA;
    if (!status) status = emitters_prepare(def, scene, err);
    if (!status) status = take_detectors(def, scene, err);
    if (status) return status;
    if (!(def->roulette_weight >= 0 && def->roulette_weight < scene->source.weight))
        return FAIL(err, LF_ERR_INPUT,
                    "roulette_weight: %g is not from 0 to below the launch weight, %g",
                    def->roulette_weight, scene->source.weight);
    scene->world.faint_weight = (float)(def->roulette_weight / scene->source.weight);
    scene->world.recorded_media = (unsigned)scene->info.recorded_media;
    set_rules(def, &scene->world);
    set_timing(scene, longest_approach(scene));
    if (def->phase_count) scene->extras |= EXTRA_PHASE;
    scene->info.detects =
        def->detector_count || scene->world.detected_faces || scene->extras & EXTRA_AIR;
    return LF_OK;
}

static lf_status create(const lf_scene_def *def, int extras, lf_scene **out, lf_error *err)
{
    lf_scene *scene = calloc(1, sizeof *scene);
    if (!scene) return FAIL(err, LF_ERR_MEMORY, "no memory for a scene");
    scene->is_mesh = def->mesh.nodes;
    scene->extras = extras;
    scene->def = *def;
    scene->def.volume.voxels = nullptr;
    scene->def.mesh = (lf_mesh){};
    scene->def.media = nullptr;
    scene->def.source.pattern = scene->def.source.angles = scene->def.phase_cosines = nullptr;
    scene->def.more_sources = nullptr;
    scene->def.detectors = nullptr;
    lf_status status = build(def, scene, err);
    if (status)
        lf_scene_free(scene);
    else
        *out = scene;
    return status;
}

lf_status lf_scene_create(const lf_scene_def *def, lf_scene **out, lf_error *err)
{
    *out = nullptr;
    lf_status status = scene_check(def, err);
    if (status) return status;
    if (!air_is_needed(&def->mesh)) return create(def, 0, out, err);
    lf_scene_def with_air;
    status = air_add(def, &with_air, err);
    if (!status) status = create(&with_air, EXTRA_AIR, out, err);
    air_free(&with_air);
    return status;
}

void lf_scene_free(lf_scene *scene)
{
    if (!scene) return;
    volume_free(&scene->volume);
    mesh_free(&scene->mesh);
    free(scene->emitters);
    free(scene->source_weights);
    free(scene->samples);
    free(scene->media);
    free(scene->detectors);
    free(scene);
}

const lf_scene_info *lf_scene_describe(const lf_scene *scene)
{
    return &scene->info;
}

lf_place lf_scene_locate(const lf_scene *scene, const double point[3])
{
    lf_place place = {.medium = {.g = 1, .n = scene->world.outside_n}};
    optics found;
    if (scene->is_mesh) {
        uint32_t element;
        if (!mesh_locate(&scene->mesh, point, &element)) return place;
        place.element = element;
        place.label = scene_element_label(scene, element);
        found = scene->media[place.label];
    } else {
        uint32_t voxel[3];
        for (int axis = 0; axis < 3; axis++) {
            if (!(point[axis] >= 0 && point[axis] < scene->info.high[axis])) return place;
            double along = point[axis] / scene->info.cell_edges[axis];
            voxel[axis] = (uint32_t)fmin(along, scene->info.cells[axis] - 1);
        }
        found = volume_optics_at(scene, voxel, &place.label);
    }
    place.in_domain = true;
    place.in_tissue = place.label;
    if (place.in_tissue) place.medium = medium_of(found, scene->def.unit_mm);
    return place;
}

double scene_mean_weight(const lf_scene *scene, size_t sources)
{
    double sum = 0;
    for (size_t i = 0; i < sources; i++)
        sum += scene->source_weights[i];
    return sum / (double)sources;
}

#include "photon/pass.h"

#include "base/error.h"
#include "device/device.h"
#include "photon/tickets.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ENERGY_DOUBLINGS = 12, MOST_ABSORBED_DOUBLINGS = 40 };

static lf_status check_photons(const lf_scene *scene, const lf_run_params *p, lf_error *err)
{
    if (p->tickets && !(p->ticket_count && p->ticket_count <= LF_MAX_TICKETS))
        return FAIL(err, LF_ERR_INPUT, "tickets: %zu are not from 1 to %d", p->ticket_count,
                    LF_MAX_TICKETS);
    if (p->ticket_count && !p->tickets)
        return FAIL(err, LF_ERR_INPUT, "tickets: there is a count but no list");
    for (size_t i = 0; p->ticket_factors && i < p->ticket_count; i++)
        if (!isfinite(p->ticket_factors[i]))
            return FAIL(err, LF_ERR_INPUT, "ticket_factors: number %zu is not finite", i + 1);
    if (p->tickets) return LF_OK;
    if (!p->photons || p->photons > LF_MAX_PHOTONS)
        return FAIL(err, LF_ERR_INPUT, "photons: %" PRIu64 " is not from 1 to %g", p->photons,
                    (double)LF_MAX_PHOTONS);
    if (p->photons < scene->info.sources)
        return FAIL(err, LF_ERR_INPUT, "photons: %" PRIu64 " are too few for %zu sources",
                    p->photons, scene->info.sources);
    return LF_OK;
}

static lf_status check_precision(const lf_scene *scene, const lf_run_params *p, lf_error *err)
{
    bool has_field = p->save_field && !is_retraced(p->quantity);
    if (p->save_errors && !has_field)
        return FAIL(err, LF_ERR_INPUT, "save_errors: it needs a field that is not retraced");
    if (!(p->target.error >= 0 && p->target.error < 1))
        return FAIL(err, LF_ERR_INPUT, "target.error: %g is not from 0 to below 1",
                    p->target.error);
    if (p->target.error && p->target.region && !has_field)
        return FAIL(err, LF_ERR_INPUT, "target.region: it needs a field that is not retraced");
    if (p->target.error && !p->target.region && !(p->detect && scene->info.detects))
        return FAIL(err, LF_ERR_INPUT, "target.error: it needs detectors or a region");
    return LF_OK;
}

static bool is_modulated(const lf_run_params *p)
{
    return p->omega > 0 && p->quantity <= LF_FLUENCE;
}

lf_status pass_check(const lf_scene *scene, const lf_run_params *p, lf_error *err)
{
    if (p->size != sizeof *p)
        return FAIL(err, LF_ERR_INPUT, "size: start lf_run_params from LF_RUN_DEFAULTS");
    if ((unsigned)p->quantity >= LF_QUANTITIES)
        return FAIL(err, LF_ERR_INPUT, "quantity: %d is not one", p->quantity);
    if ((unsigned)p->scaling > LF_SCALE_POSITIVE)
        return FAIL(err, LF_ERR_INPUT, "scaling: %d is not one", p->scaling);
    if (p->columns >= 2 * LF_COLUMN_WEIGHT)
        return FAIL(err, LF_ERR_INPUT, "columns: %u has unknown flags", p->columns);
    if (!(p->omega >= 0 && p->omega <= 1e16))
        return FAIL(err, LF_ERR_INPUT, "omega: %g is not from 0 to 1e16 rad/s", p->omega);
    if (p->scaling == LF_SCALE_POSITIVE && p->save_reflectance && is_modulated(p))
        return FAIL(
            err, LF_ERR_INPUT,
            "scaling: modulated light has both signs, so its reflectance cannot be left raw");
    if (scene->cancelling_set && p->scaling != LF_SCALE_NONE)
        return FAIL(err, LF_ERR_INPUT,
                    "source.pattern: pattern %zu adds up to 0, so it cannot be normalised",
                    scene->cancelling_set);
    lf_status status = check_photons(scene, p, err);
    return status ? status : check_precision(scene, p, err);
}

/* The largest power of two, within 1 and 2^most, that does not take `value` above 1. */
static float gain_for(double value, int most)
{
    return (float)exp2(fmax(0, fmin(most, floor(-log2(value)))));
}

world pass_world(const lf_scene *scene, const lf_run_params *params)
{
    world w = scene->world;
    double cell = cbrt(scene_cell_volume(scene));
    if (scene->info.basis != LF_BASIS_GRID) cell = scene_step_length(scene);
    double most_mua = scene->survey.most_decay * M_LN2, quanta = exp2(QUANTUM_BITS);
    if (params->quantity == LF_ENERGY) {
        quanta *= gain_for(most_mua * cell, MOST_ENERGY_DOUBLINGS);
        w.decay_gain = (float)(quanta * M_LN2);
    } else {
        quanta /= exp2(round(log2(cell)));
        w.length_gain = (float)quanta;
    }
    w.escape_gain = params->save_field && params->save_reflectance ? (float)quanta : 0;
    w.escape_per_area = params->quantity <= LF_FLUENCE;
    w.absorbed_gain = gain_for(most_mua * w.time.end, MOST_ABSORBED_DOUBLINGS);
    w.turns_per_time = (float)(params->omega / (2 * M_PI) / scene_light_speed(scene));
    return w;
}

/* Gives the count, and fills `keys` if there are any. Light may also leave by a seam. */
static size_t list_surface(const mesh_tables *mesh, uint32_t *keys)
{
    size_t count = 0;
    for (size_t element = 0; element < mesh->element_count; element++) {
        for (uint32_t face = 0; mesh->labels[element] && face < 4; face++) {
            if (mesh->links[element][face] >> LINK_SHIFT < LINK_FILLER) continue;
            if (keys) keys[count] = 4 * (uint32_t)element + face;
            count++;
        }
    }
    return count;
}

static int extras_of(const lf_scene *scene, const lf_run_params *params)
{
    const lf_scene_info *info = &scene->info;
    bool several = info->sources > 1, sharing = info->pattern_sets > 1;
    bool emitters = several || sharing || scene->emitters[0].angle_count;
    int of_field = (several && params->separate_sources ? EXTRA_LAYERS : 0) |
                   (is_modulated(params) ? EXTRA_COMPLEX : 0) |
                   (scene->is_mesh && params->save_reflectance ? EXTRA_SURFACE : 0);
    return scene->extras | (emitters ? EXTRA_EMITTERS : 0) | (sharing ? EXTRA_SHARING : 0) |
           (several || sharing ? EXTRA_SHARES : 0) | (params->tickets ? EXTRA_ERRANDS : 0) |
           (params->save_field ? of_field : 0);
}

lf_status pass_begin(pass *p, const lf_device *device, const lf_scene *scene,
                     const lf_run_params *params, lf_error *err)
{
    const lf_scene_info *info = &scene->info;
    int extras = extras_of(scene, params);
    *p = (pass){
        .scene = scene,
        .params = *params,
        .threads = device_threads(device),
        .world = pass_world(scene, params),
        .extras = extras,
        .photons = params->tickets ? params->ticket_count : params->photons,
        .shape = {.patterns = info->pattern_sets,
                  .cells = {info->cells[0], info->cells[1], info->cells[2]},
                  .gates = scene->def.gate_count,
                  .detectors = 1,
                  .sources = params->separate_sources ? info->sources : 1,
                  .parts = extras & EXTRA_COMPLEX ? 2 : 1},
        .share_count = extras & EXTRA_SHARES ? scene_origins(scene) : 0,
    };
    /* Negative values are then light, not reflectance. */
    if (params->scaling == LF_SCALE_POSITIVE && !params->save_reflectance)
        p->params.scaling = LF_SCALE_ALL;
    if (extras & EXTRA_SURFACE) {
        p->face_count = list_surface(&scene->mesh, nullptr);
        p->surface = calloc(p->face_count + 1, sizeof *p->surface);
        if (!p->surface) return FAIL(err, LF_ERR_MEMORY, "save_reflectance: out of memory");
        list_surface(&scene->mesh, p->surface);
    }
    lf_status status = tickets_redeem(params, p->threads, &p->errands, err);
    return status ? status : pass_lay_out(p, err);
}

lf_status pass_lay_out(pass *p, lf_error *err)
{
    const lf_field_shape *s = &p->shape;
    size_t cells = p->scene->world.time.cells, frame = cells + p->face_count;
    double layers = (double)s->detectors * (double)s->sources;
    double per_gate = (double)frame * (double)(s->patterns * s->parts) * layers;
    if (!p->params.save_field) per_gate = 0;
    lf_status status = check_output_size(per_gate, (uint32_t)s->gates, pass_size_field(p), err);
    double with_shares = per_gate * (double)s->gates + SHARE_WORDS * (double)p->share_count;
    if (!status) status = check_output_size(with_shares, 1, "source", err);
    if (status) return status;
    p->world.time.cells = (unsigned)frame;
    p->world.layers = (layering){
        .sets = (unsigned)s->patterns,
        .parts = (unsigned)s->parts,
        .gates = (unsigned)s->gates,
        .count = (unsigned)layers,
        .source_stride = p->extras & EXTRA_LAYERS ? (unsigned)(frame * s->gates) : 0,
        .faces_at = (unsigned)cells,
        .shares_at = (unsigned)((size_t)per_gate * s->gates),
    };
    p->tally_cells = p->world.layers.shares_at + SHARE_WORDS * p->share_count;
    return LF_OK;
}

const char *pass_size_field(const pass *p)
{
    const lf_field_shape *s = &p->shape;
    return s->detectors > 1    ? "retraced_detector"
           : s->sources > 1    ? "separate_sources"
           : s->patterns > 1   ? "source.pattern_sets"
           : s->gates > 1      ? "gate_count"
           : p->scene->is_mesh ? "mesh.grid_step"
                               : "volume.size";
}

void pass_free(pass *p)
{
    free(p->errands);
    free(p->surface);
}

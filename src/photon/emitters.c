/* Joins a scene's sources, and the tables that they and scattering draw from. */
#include "photon/scene.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static lf_status append(lf_scene *scene, const float *values, size_t count, lf_error *err)
{
    if (!count) return LF_OK;
    size_t total = scene->sample_count + count;
    float *grown = total <= INT32_MAX ? realloc(scene->samples, total * sizeof *grown) : nullptr;
    if (!grown) return FAIL(err, LF_ERR_MEMORY, "source.pattern: no room for %zu values", total);
    memcpy(grown + scene->sample_count, values, count * sizeof *grown);
    scene->samples = grown;
    scene->sample_count = total;
    return LF_OK;
}

static lf_status append_rising(lf_scene *scene, const char *name, const float *values, size_t count,
                               float least, lf_error *err)
{
    if (count > LF_MAX_TABLE_VALUES || (count && !values))
        return FAIL(err, LF_ERR_INPUT, "%s: it needs 1 to %d values", name, LF_MAX_TABLE_VALUES);
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= (i ? values[i - 1] : least) && values[i] <= 1))
            return FAIL(err, LF_ERR_INPUT,
                        "%s: the values must rise from %g to 1, but number %zu is %g", name, least,
                        i + 1, values[i]);
    }
    return append(scene, values, count, err);
}

static lf_status take_phase_table(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    if (!def->phase_count) return LF_OK;
    scene->world.phase_at = (unsigned)scene->sample_count;
    scene->world.phase_steps = (unsigned)def->phase_count + 1;
    lf_status status = append(scene, &(float){-1}, 1, err);
    if (!status)
        status =
            append_rising(scene, "phase_cosines", def->phase_cosines, def->phase_count, -1, err);
    return status ? status : append(scene, &(float){1}, 1, err);
}

/* Shared patterns come first in the samples. A photon starts with weight 1 where any has light. */
static lf_status take_shared(lf_scene *scene, source_tables *one, lf_error *err)
{
    size_t sets = scene->info.pattern_sets, pixels = one->pattern_count / sets;
    lf_status status = append(scene, one->pattern, one->pattern_count, err);
    if (status) return status;
    const float *values = scene->samples;
    memset(one->pattern, 0, pixels * sizeof *one->pattern);
    for (size_t set = 0; set < sets; set++) {
        double sum = 0, size = 0;
        for (size_t pixel = 0; pixel < pixels; pixel++) {
            float value = values[pixel * sets + set];
            sum += value;
            size += fabsf(value);
            if (value != 0) one->pattern[pixel] = 1;
        }
        if (fabs(sum) < 1e-6 * size) scene->cancelling_set = set + 1;
    }
    one->pattern_count = scene->shared_pixels = pixels;
    return LF_OK;
}

/* A point source that is in tissue starts there. A pencil on a face takes the element ahead. */
static bool find_start(const lf_scene *scene, const lf_source *source, emitter *e)
{
    e->start_element = -1;
    if (e->shape != SHAPE_POINT) return false;
    double nudge = e->spread == SPREAD_NONE && !e->angle_count ? 8.0 * scene->world.tolerance : 0;
    vec3 d = e->beam.axis;
    const double *at = source->position;
    lf_place place = lf_scene_locate(
        scene, (double[]){at[0] + nudge * d.x, at[1] + nudge * d.y, at[2] + nudge * d.z});
    if (place.in_tissue) e->start_element = (int)place.element;
    return place.in_tissue;
}

static lf_status take_angles(const lf_source *source, lf_scene *scene, emitter *e, lf_error *err)
{
    e->angles_at = (unsigned)scene->sample_count;
    e->angle_count = (unsigned)source->angle_count;
    e->angle_flags = (source->angles_discrete || source->angle_count == 1 ? ANGLES_DISCRETE : 0) |
                     (source->angles_add ? ANGLES_ADD : 0);
    return append_rising(scene, "source.angles", source->angles, source->angle_count, 0, err);
}

/* Leaves the weight of its heaviest photon in *peak. */
static lf_status take_source(const lf_source *source, size_t index, lf_scene *scene, double *peak,
                             lf_error *err)
{
    bool patterned = source->type == LF_SOURCE_PATTERN || source->type == LF_SOURCE_PATTERN3D;
    if (source->pattern_sets > 1 && (!patterned || scene->info.sources > 1))
        return FAIL(err, LF_ERR_INPUT,
                    "source.pattern_sets: only a pattern that is the one source can share photons");
    source_tables one = {};
    emitter *e = &scene->emitters[index];
    lf_status status = source_prepare(source, scene, &one, err);
    if (!status && source->pattern_sets > 1) status = take_shared(scene, &one, err);
    *e = (emitter){one.beam, one.shape, one.profile, one.spread,
                   .pattern_at = (unsigned)scene->sample_count};
    if (!status) status = append(scene, one.pattern, one.pattern_count, err);
    free(one.pattern);
    if (!status) status = take_angles(source, scene, e, err);
    if (status) return status;

    light_bounds *all = &scene->source;
    for (int axis = 0; axis < 3; axis++) {
        all->low[axis] = index ? fmin(all->low[axis], one.low[axis]) : one.low[axis];
        all->high[axis] = index ? fmax(all->high[axis], one.high[axis]) : one.high[axis];
    }
    all->weight = fmax(all->weight, *peak = one.weight);
    all->may_start_outside |= !find_start(scene, source, e);
    scene->source_weights[index] = source->weight;
    return LF_OK;
}

lf_status emitters_prepare(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    size_t count = def->more_source_count + 1, sets = def->source.pattern_sets;
    if (count - 1 >= LF_MAX_SOURCES || (count > 1 && !def->more_sources))
        return FAIL(err, LF_ERR_INPUT, "source: a scene takes a list of 1 to %d", LF_MAX_SOURCES);
    if (sets > LF_MAX_SOURCES)
        return FAIL(err, LF_ERR_INPUT, "source.pattern_sets: %zu are more than %d", sets,
                    LF_MAX_SOURCES);
    scene->info.sources = count;
    scene->info.pattern_sets = sets ? sets : 1;
    scene->emitters = calloc(count, sizeof *scene->emitters);
    scene->source_weights = calloc(2 * count, sizeof *scene->source_weights);
    if (!scene->emitters || !scene->source_weights)
        return FAIL(err, LF_ERR_MEMORY, "source: out of memory");

    double *peaks = scene->source_weights + count;
    for (size_t i = 0; i < count; i++) {
        lf_error fault;
        lf_status status =
            take_source(i ? &def->more_sources[i - 1] : &def->source, i, scene, &peaks[i], &fault);
        if (status && count > 1) return FAIL(err, status, "%s (source %zu)", fault.message, i + 1);
        if (status) return FAIL(err, status, "%s", fault.message);
    }
    for (size_t i = 0; i < count; i++)
        scene->emitters[i].weight = (float)(peaks[i] / scene->source.weight);
    scene->world.start_element = scene->emitters[0].start_element;
    return take_phase_table(def, scene, err);
}

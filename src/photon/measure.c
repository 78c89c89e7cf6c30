#include "photon/measure.h"

#include "base/error.h"
#include "photon/field.h"

#include <stdlib.h>

/* The totals of each share, or nullptr after a failure. Free it. */
static float *read_shares(const simulation *sim, lf_status *status, lf_error *err)
{
    float *words = calloc(SHARE_WORDS * sim->pass->share_count + 1, sizeof *words);
    *status = words ? field_read_shares(sim, words, err)
                    : FAIL(err, LF_ERR_MEMORY, "source: out of memory");
    if (!*status) return words;
    free(words);
    return nullptr;
}

lf_status measure_check_entry(const simulation *sim, lf_error *err)
{
    const pass *p = sim->pass;
    const size_t sources = p->scene->info.sources, tries = p->params.separate_sources ? 1 : 1000;
    lf_status status = totals_check_entry(p->scene, sim->slicer.sums, true, err);
    if (status || sources == 1 || p->errands || sim->slicer.sums[TOTAL_PHOTONS] < tries * sources)
        return status;
    float *words = read_shares(sim, &status, err);
    for (size_t i = 0; !status && i < sources; i++)
        if (words[SHARE_WORDS * i + SHARE_ENTERED] == 0)
            status = FAIL(err, LF_ERR_INPUT,
                          "source: the light of source %zu never enters the tissue", i + 1);
    free(words);
    return status;
}

static lf_status make_field(const simulation *sim, const launch_totals *rows, size_t count,
                            lf_result *result, lf_error *err)
{
    const pass *p = sim->pass;
    const lf_scaling scaling = p->params.scaling;
    vec3 *scales = calloc(count, sizeof *scales);
    if (!scales) return FAIL(err, LF_ERR_MEMORY, "source: out of memory");
    double raw = field_quantum(p), mean_weight = scene_mean_weight(p->scene, p->shape.sources);
    for (size_t i = 0; i < count; i++) {
        double launched = rows[i].weight * p->scene->source.weight;
        /* A separate source keeps its weight, relative to the mean of them all. */
        if (p->shape.sources > 1) launched /= p->scene->source_weights[i] / mean_weight;
        if (launched == 0 && scaling != LF_SCALE_NONE) continue;
        double factor = field_normalizer(p->scene, &p->params, launched);
        if (!i) result->normalizer = factor;
        scales[i] = (vec3){(float)(raw * factor),
                           (float)(scaling == LF_SCALE_POSITIVE ? raw : raw * factor),
                           (float)(scaling == LF_SCALE_ALL ? raw / launched : raw)};
    }
    lf_status status = field_resolve(sim, scales, result, err);
    free(scales);
    return status;
}

/* Adds the totals of one origin to the row of its source, or to that of each shared pattern. */
static void add_origin(const pass *p, size_t origin, const float *totals, launch_totals *rows,
                       lf_share *shares)
{
    if (!totals[SHARE_LAUNCHED] && !totals[SHARE_SQUARED] && !totals[SHARE_ABSORBED]) return;
    for (size_t set = 0; set < p->shape.patterns; set++) {
        size_t row = p->shape.sources > 1 ? origin : set;
        double share = scene_pattern_share(p->scene, origin, set);
        rows[row].weight += share * totals[SHARE_LAUNCHED];
        rows[row].weight_squared += share * share * totals[SHARE_SQUARED];
        shares[row].absorbed += share * totals[SHARE_ABSORBED];
    }
}

/* `rows` comes filled with the totals of all the light. */
static lf_status split_light(const simulation *sim, launch_totals *rows, size_t count,
                             lf_result *result, lf_error *err)
{
    const pass *p = sim->pass;
    if (!result->shares && !(result->shares = calloc(count, sizeof *result->shares)))
        return FAIL(err, LF_ERR_MEMORY, "source: out of memory");
    result->share_count = count;
    for (size_t i = 0; i < count; i++) {
        rows[i] = (launch_totals){.photons = rows[0].photons};
        result->shares[i] = (lf_share){};
    }
    lf_status status;
    float *words = read_shares(sim, &status, err);
    for (size_t i = 0; words && i < p->share_count; i++)
        add_origin(p, i, words + SHARE_WORDS * i, rows, result->shares);
    for (size_t i = 0; i < count; i++) {
        double launched = rows[i].weight;
        double absorbed = result->shares[i].absorbed / p->world.absorbed_gain;
        result->shares[i] =
            (lf_share){launched * p->scene->source.weight, launched ? absorbed / launched : 0};
    }
    free(words);
    return status;
}

lf_status measure(const simulation *sim, const detections *found, bool with_field,
                  lf_result *result, lf_error *err)
{
    const pass *p = sim->pass;
    const __int128 *sums = sim->slicer.sums;
    lf_status status =
        totals_balance(p->scene, &p->world, sums, result->photons, &result->energy, err);
    if (status) return status;
    result->normalizer = field_normalizer(p->scene, &p->params, result->energy.launched);

    size_t count = p->shape.sources * p->shape.patterns;
    launch_totals *rows = calloc(count, sizeof *rows);
    if (!rows) return FAIL(err, LF_ERR_MEMORY, "source: out of memory");
    rows[0] = totals_launched(sums);
    if (count > 1) status = split_light(sim, rows, count, result, err);
    if (!status) status = detections_read(found, rows, result, err);
    if (!status && with_field) status = make_field(sim, rows, count, result, err);
    free(rows);
    return status;
}

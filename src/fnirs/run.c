/* Checks a probe, sorts its channels into exposures, and simulates each. */
#include "fnirs/exposure.h"

#include "base/error.h"
#include "base/order.h"
#include "photon/scene.h"

#include <math.h>
#include <stdlib.h>

static lf_status check_params(const lf_fnirs_params *p, lf_error *err)
{
    if (p->size != sizeof *p)
        return FAIL(err, LF_ERR_INPUT, "size: start lf_fnirs_params from LF_FNIRS_DEFAULTS");
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {{"photons", (double)p->photons, 1, LF_MAX_PHOTONS},
                  {"target_error", p->target_error, 0, 1},
                  {"radius_mm", p->radius_mm, 1e-3, 1e3},
                  {"aperture", p->aperture, 0, 1},
                  {"max_time_s", p->max_time_s, 1e-15, 1e-3},
                  {"time_bins", p->time_bins, 1, LF_MAX_TIME_BINS},
                  {"roulette_weight", p->roulette_weight, -INFINITY, 0.1}};
    for (size_t i = 0; i < COUNT(ranges); i++)
        if (!(ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most))
            return FAIL(err, LF_ERR_INPUT, "%s: %g is not from %g to %g", ranges[i].name,
                        ranges[i].value, ranges[i].least, ranges[i].most);
    return LF_OK;
}

static lf_status check_montage(const lf_head *head, const lf_montage *m, lf_error *err)
{
    if (!m->channel_count || !m->channels || !m->optodes || !m->media)
        return FAIL(err, LF_ERR_INPUT, "montage: needs optodes, channels and media");
    for (size_t i = 0; i < m->channel_count; i++) {
        const lf_channel *c = &m->channels[i];
        if (c->source >= m->optode_count || c->detector >= m->optode_count ||
            c->wavelength >= m->wavelength_count)
            return FAIL(err, LF_ERR_INPUT, "channels[%zu]: has no such optode or wavelength", i);
    }
    lf_error fault;
    for (size_t i = 0; i < m->wavelength_count * head->info.tissue_count; i++)
        if (medium_fault(m->media[i], &fault))
            return FAIL(err, LF_ERR_INPUT, "media[%zu].%s", i, fault.message);
    return LF_OK;
}

static bool scatter_alike(const probe_run *run, size_t one, size_t other)
{
    const lf_medium *a = run_media(run, one), *b = run_media(run, other);
    for (size_t t = 0; t < run->head->info.tissue_count; t++)
        if (a[t].mus != b[t].mus || a[t].g != b[t].g || a[t].n != b[t].n) return false;
    return true;
}

/* Channels with equal keys share an exposure. */
static uint64_t exposure_key(const probe_run *run, const lf_channel *channel)
{
    size_t first = 0;
    while (!scatter_alike(run, first, channel->wavelength))
        first++;
    return channel->source * run->montage->wavelength_count + first;
}

static lf_status simulate(probe_run *run, exposure *e, lf_error *err)
{
    lf_status status = exposure_make_scene(e, err);
    if (!status) status = exposure_simulate(e, err);
    lf_fall_back *fall_back = run->params->fall_back;
    while (fall_back && fall_back(&run->device, status, err)) {
        e->launched = 0;
        status = exposure_simulate(e, err);
    }
    lf_scene_free(e->scene);
    free(e->detectors);
    run->result->photons += e->launched;
    run->done++;
    return status;
}

/* `keys` are sorted, and `order` has their channels. All exposures are checked before any is run.
 */
static lf_status run_exposures(probe_run *run, const uint64_t *keys, const size_t *order,
                               lf_error *err)
{
    const size_t count = run->montage->channel_count;
    lf_status status = LF_OK;
    for (int checked = 0; checked < 2; checked++) {
        for (size_t first = 0, end = 0; !status && first < count; first = end) {
            while (end < count && keys[end] == keys[first])
                end++;
            exposure e = {.run = run, .channels = order + first, .channel_count = end - first};
            status = checked ? simulate(run, &e, err) : exposure_check(&e, err);
            run->all += !checked;
        }
    }
    return status;
}

static lf_fnirs_result *new_result(const probe_run *run)
{
    const lf_montage *m = run->montage;
    lf_fnirs_result *result = calloc(1, sizeof *result);
    bool fits = result && (result->channels = calloc(m->channel_count, sizeof *result->channels));
    for (size_t i = 0; fits && i < m->channel_count; i++) {
        lf_channel_result *c = &result->channels[result->channel_count++];
        c->distance_mm = lf_head_distance_mm(run->head, m->optodes[m->channels[i].source].position,
                                             m->optodes[m->channels[i].detector].position);
        c->tissue_paths_mm = calloc(run->head->info.tissue_count, sizeof *c->tissue_paths_mm);
        c->bins = calloc(run->params->time_bins, sizeof *c->bins);
        fits = c->tissue_paths_mm && c->bins;
    }
    if (fits) return result;
    lf_fnirs_free(result);
    return nullptr;
}

lf_status lf_fnirs_run(lf_device *device, const lf_head *head, const lf_montage *montage,
                       const lf_fnirs_params *params, lf_fnirs_result **out, lf_error *err)
{
    static const lf_fnirs_params defaults = LF_FNIRS_DEFAULTS;
    *out = nullptr;
    probe_run run = {
        .device = device, .head = head, .montage = montage, .params = params ? params : &defaults};
    lf_status status = check_params(run.params, err);
    if (!status) status = check_montage(head, montage, err);
    if (status) return status;
    run.result = new_result(&run);
    uint64_t *keys = malloc(montage->channel_count * sizeof *keys);
    for (size_t i = 0; keys && i < montage->channel_count; i++)
        keys[i] = exposure_key(&run, &montage->channels[i]);
    size_t *order = keys ? order_by_key(keys, montage->channel_count, 1) : nullptr;
    status = run.result && order
                 ? run_exposures(&run, keys, order, err)
                 : FAIL(err, LF_ERR_MEMORY, "no memory for %zu channels", montage->channel_count);
    free(keys);
    free(order);
    if (run.result) run.result->device = run.device;
    for (size_t i = 0; run.result && i < montage->channel_count; i++)
        if (run.result->channels[i].launched) *out = run.result;
    if (!*out) lf_fnirs_free(run.result);
    return status;
}

void lf_fnirs_free(lf_fnirs_result *result)
{
    if (!result) return;
    for (size_t i = 0; i < result->channel_count; i++) {
        free(result->channels[i].tissue_paths_mm);
        free(result->channels[i].bins);
    }
    free(result->channels);
    free(result);
}

/* An exposure's scene holds only its source's own detectors, so no other can take their light. */
#include "fnirs/exposure.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

static const char *name_of(const lf_optode *optode)
{
    return optode->name ? optode->name : "an optode";
}

static lf_status check_on_head(const lf_head *head, const lf_optode *optode, lf_error *err)
{
    double at[3];
    head_point(head, optode->position, at);
    ptrdiff_t voxel = head_voxel_at(head, at);
    const double *d = optode->inward;
    if (voxel >= 0 && head->tissues[voxel] && fabs(d[0]) + fabs(d[1]) + fabs(d[2]) > 0)
        return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "optodes: %s is not on the head; lf_head_place puts it there",
                name_of(optode));
}

lf_status exposure_check(const exposure *e, lf_error *err)
{
    const lf_head *head = e->run->head;
    const lf_optode *optodes = e->run->montage->optodes;
    const lf_optode *source = &optodes[exposure_channel(e, 0)->source];
    const double radius = e->run->params->radius_mm;
    lf_status status = check_on_head(head, source, err);
    for (size_t i = 0; !status && i < e->channel_count; i++) {
        const lf_optode *detector = &optodes[exposure_channel(e, i)->detector];
        double gap = lf_head_distance_mm(head, source->position, detector->position);
        if (gap <= radius)
            return FAIL(err, LF_ERR_INPUT,
                        "radius_mm: detector %s, of radius %g mm, covers its source %s, which is "
                        "%.3g mm away",
                        name_of(detector), radius, name_of(source), gap);
        for (size_t j = 0; j < i; j++) {
            const lf_optode *other = &optodes[exposure_channel(e, j)->detector];
            gap = lf_head_distance_mm(head, other->position, detector->position);
            if (other != detector && gap < 2 * radius * (1 - 1e-9))
                return FAIL(err, LF_ERR_INPUT,
                            "radius_mm: detectors %s and %s are %.3g mm apart, so with a radius of "
                            "%g mm one would take the other's light from %s",
                            name_of(other), name_of(detector), gap, radius, name_of(source));
        }
        status = check_on_head(head, detector, err);
    }
    return status;
}

static void aim(const lf_head *head, const lf_optode *optode, double position[3],
                double direction[3])
{
    head_point(head, optode->position, position);
    for (int axis = 0; axis < 3; axis++)
        position[axis] /= head->info.edges_mm[0];
    head_turn(head->from_world, optode->inward, direction);
}

static void list_detectors(exposure *e, lf_detector *detectors)
{
    const probe_run *run = e->run;
    for (size_t i = 0; i < e->channel_count; i++) {
        size_t optode = exposure_channel(e, i)->detector, place = 0;
        while (place < e->detector_count && e->detectors[place] != optode)
            place++;
        if (place < e->detector_count) continue;
        e->detectors[e->detector_count++] = optode;
        lf_detector *d = &detectors[place];
        *d = (lf_detector){.radius = run->params->radius_mm / run->head->info.edges_mm[0],
                           .aperture = run->params->aperture};
        aim(run->head, &run->montage->optodes[optode], d->position, d->direction);
    }
}

static void choose_media(exposure *e)
{
    e->media[0] = (lf_medium){.g = 1, .n = 1};
    for (size_t i = 0; i < e->channel_count; i++) {
        const lf_medium *media = run_media(e->run, exposure_channel(e, i)->wavelength);
        for (size_t t = 0; t < e->run->head->info.tissue_count; t++)
            if (!i || media[t].mua < e->media[1 + t].mua) e->media[1 + t] = media[t];
    }
}

/* Most of the time goes to photons that are too faint to matter. By diffusion theory, those that
 * make a reading keep about exp(-distance x mu_eff / 2) of their weight, so roulette starts well
 * below that, as reckoned for the longest channel and the tissue under the source. */
static double fit_roulette(const exposure *e)
{
    const probe_run *run = e->run;
    double at[3], longest_mm = 0;
    head_point(run->head, run->montage->optodes[exposure_channel(e, 0)->source].position, at);
    lf_medium m = e->media[run->head->tissues[head_voxel_at(run->head, at)]];
    for (size_t i = 0; i < e->channel_count; i++)
        longest_mm = fmax(longest_mm, run->result->channels[e->channels[i]].distance_mm);
    double mu_eff = sqrt(3.0 * m.mua * (m.mua + m.mus * (1.0 - m.g)));
    return 0.03 * exp(-longest_mm * mu_eff / 2);
}

lf_status exposure_make_scene(exposure *e, lf_error *err)
{
    const probe_run *run = e->run;
    const lf_head_info *info = &run->head->info;
    lf_detector *detectors = malloc(e->channel_count * sizeof *detectors);
    e->detectors = calloc(e->channel_count, sizeof *e->detectors);
    if (!detectors || !e->detectors) {
        free(detectors);
        return FAIL(err, LF_ERR_MEMORY, "no memory for the detectors");
    }
    list_detectors(e, detectors);
    choose_media(e);

    lf_scene_def def = LF_SCENE_DEFAULTS;
    def.volume = (lf_volume){.voxels = run->head->tissues, .type = LF_VOXEL_LABEL8};
    def.unit_mm = info->edges_mm[0];
    for (int axis = 0; axis < 3; axis++) {
        def.volume.size[axis] = info->size[axis];
        def.volume.edges[axis] = info->edges_mm[axis] / def.unit_mm;
    }
    def.media = e->media;
    def.media_count = 1 + info->tissue_count;
    aim(run->head, &run->montage->optodes[exposure_channel(e, 0)->source], def.source.position,
        def.source.direction);
    def.detectors = detectors;
    def.detector_count = e->detector_count;
    def.gate_width_s = run->params->max_time_s;
    def.roulette_weight =
        run->params->roulette_weight < 0 ? fit_roulette(e) : run->params->roulette_weight;
    lf_status status = lf_scene_create(&def, &e->scene, err);
    free(detectors);
    return status;
}

/* An exposure is the photons of one source, at all the wavelengths that scatter and refract alike.
 */
#ifndef FNIRS_EXPOSURE_H
#define FNIRS_EXPOSURE_H

#include "fnirs/head.h"

typedef struct probe_run {
    lf_device *device;
    const lf_head *head;
    const lf_montage *montage;
    const lf_fnirs_params *params;
    lf_fnirs_result *result;
    double done, all; /* Exposures, for the progress. */
} probe_run;

typedef struct exposure {
    probe_run *run;
    const size_t *channels;
    size_t channel_count;
    lf_scene *scene;
    lf_medium media[1 + LF_MAX_TISSUES]; /* With the least absorption of any of its wavelengths. */
    size_t *detectors;                   /* The optode that each of the scene's stands for. */
    size_t detector_count;
    uint64_t launched;
} exposure;

static inline const lf_channel *exposure_channel(const exposure *e, size_t index)
{
    return &e->run->montage->channels[e->channels[index]];
}

/* One for each tissue. */
static inline const lf_medium *run_media(const probe_run *run, size_t wavelength)
{
    return run->montage->media + wavelength * run->head->info.tissue_count;
}

/* exposure_scene.c: both need `run`, `channels` and `channel_count`. The second fills in the rest.
 */
lf_status exposure_check(const exposure *e, lf_error *err);
lf_status exposure_make_scene(exposure *e, lf_error *err);

/* exposure.c */

/* Simulates the exposure, whose scene is made, and fills in its channels' results. */
lf_status exposure_simulate(exposure *e, lf_error *err);

/* lf_run, with the probe's tuning and progress. */
lf_status exposure_launch(const exposure *e, lf_run_params *params, lf_result **out, lf_error *err);

#endif

/* How much light each tissue received, and how evenly. All is per unit of launched energy and is
 * summed over the gates. */
#ifndef LIGHTFAST_DOSE_H
#define LIGHTFAST_DOSE_H

#include <lightfast/photon.h>

enum { LF_DOSE_LEVELS_PER_DECADE = 20, LF_DOSE_LEVELS = 10 * LF_DOSE_LEVELS_PER_DECADE + 1 };

/* One quantity over the voxels or elements of a tissue. */
typedef struct lf_dose_spread {
    double least, mean, most; /* The mean is by volume. All are NaN if it is unknown. */
    /* The cumulative dose-volume histogram: the volume that has at least lf_dose_level(spread, i).
     * The levels fall, from the first that is above `most`. All 0 unless `most` is above 0. */
    double volumes_mm3[LF_DOSE_LEVELS];
} lf_dose_spread;

typedef struct lf_tissue_dose {
    uint32_t label; /* A volume of floats is one tissue, of label 1. */
    double volume_mm3;
    double absorbed;        /* The share of the launched light. */
    lf_dose_spread density; /* Absorbed energy, 1/mm^3. */
    lf_dose_spread fluence; /* 1/mm^2. A field of LF_ENERGY does not give it where mua is 0. */
} lf_tissue_dose;

typedef struct lf_dose {
    lf_tissue_dose *tissues; /* Those that the scene holds, by rising label. */
    size_t count;
} lf_dose;

/* Refuses, before a run, a scene whose cells span tissues: a mesh's nodes or its grid. */
LF_API lf_status lf_dose_check(const lf_scene *scene, lf_error *err);

/* `result` is that of lf_run for this scene and these parameters, with its field.
 * Free *out with lf_dose_free whatever the status. */
LF_API lf_status lf_dose_measure(const lf_scene *scene, const lf_run_params *params,
                                 const lf_result *result, lf_dose *out, lf_error *err);
LF_API void lf_dose_free(lf_dose *dose);

/* Levels are whole powers of 10^(1/20), so that tissues and runs share them. */
LF_API double lf_dose_level(const lf_dose_spread *spread, size_t index);

#endif

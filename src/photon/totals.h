/* What the kernel's sums over photons say about the run. */
#ifndef PHOTON_TOTALS_H
#define PHOTON_TOTALS_H

#include "photon/scene.h"

#include <lightfast/photon.h>

/* In the kernel's units, where the largest launch weight is 1. */
typedef struct launch_totals {
    double photons, weight, weight_squared;
} launch_totals;

/* Sums over photons of some quantity x, where w is the launch weight. */
typedef struct moments {
    double x, x_squared, x_by_w;
} moments;

launch_totals totals_launched(const __int128 *sums);

/* Of so many detected photons, where x is the weight that each brought. */
lf_reading totals_reading(launch_totals launched, uint64_t detected, moments m);

/* Fails if the source has had every chance to enter, and all but never did. */
lf_status totals_check_entry(const lf_scene *scene, const __int128 *sums, bool finished,
                             lf_error *err);

/* Fails if a photon or any light is unaccounted for. */
lf_status totals_balance(const lf_scene *scene, const world *w, const __int128 *sums,
                         uint64_t photons, lf_energy *energy, lf_error *err);

#endif

/* Running the planet's kernels. */
#ifndef PLANET_FAULTS_H
#define PLANET_FAULTS_H

#include "planet/tree.h"

#include <lightfast/planet.h>

typedef struct faults {
    lf_device *device;
    const lf_planet_params *params;
    const float *planes;
    const sites *sites;
    int32_t *heights;
    lf_placement_report *report; /* Zeroed. It gets the time of all the kernels. */
    lf_error *err;
} faults;

/* Loose points must be unsorted for the first, and sorted for the second. */
lf_status faults_by_brute_force(const faults *f);
lf_status faults_by_tree(const faults *f, const tree *t);

#endif

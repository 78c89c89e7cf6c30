/* Jacobians and their kin: a second pass, in which detected photons follow their paths again and
 * deposit what they brought to their detectors. */
#ifndef PHOTON_RETRACE_H
#define PHOTON_RETRACE_H

#include "photon/detections.h"

/* Refuses before the first pass what the second could not do. */
lf_status retrace_check(const lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        lf_error *err);

/* Fills the field of `result` from its arrivals, which are the photons `items` of the run. */
lf_status retrace(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                  const uint64_t *items, lf_result *result, lf_error *err);

#endif

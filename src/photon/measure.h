/* Turns what a pass that follows the light has gathered so far into results. */
#ifndef PHOTON_MEASURE_H
#define PHOTON_MEASURE_H

#include "photon/detections.h"
#include "photon/simulation.h"

/* Fills or renews the energy, shares and readings after result->photons, and the field if asked. */
lf_status measure(const simulation *sim, const detections *found, bool with_field,
                  lf_result *result, lf_error *err);

/* Fails if the source, or one of several, has had every chance to enter and never did. */
lf_status measure_check_entry(const simulation *sim, lf_error *err);

#endif

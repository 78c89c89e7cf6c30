/* The output field: whether it fits, and making it from the tally. */
#ifndef PHOTON_FIELD_H
#define PHOTON_FIELD_H

#include "photon/totals.h"
#include "place/tally.h"

size_t field_values(const lf_scene *scene);

/* Refuses up front what the host or the device cannot hold. */
lf_status field_check_memory(const lf_device *device, const lf_scene *scene, lf_error *err);

/* The factor from raw sums to the normalised values of a grid. */
double field_normalizer(const lf_scene *scene, const lf_run_params *params, double launched);

/* Fills result->field, which needs result->normalizer. `sums` are the transport's. */
lf_status field_resolve(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        const world *w, const launch *transport, const __int128 *sums,
                        lf_result *result, lf_error *err);

void field_free(lf_result *result);

#endif

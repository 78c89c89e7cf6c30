/* The output field: whether it fits, and making it from the tally. */
#ifndef PHOTON_FIELD_H
#define PHOTON_FIELD_H

#include "photon/simulation.h"

size_t field_values(const lf_field_shape *s);

/* Refuses up front what the host or the device cannot hold. */
lf_status field_check_memory(const lf_device *device, const pass *p, lf_error *err);

/* The factor from raw sums to the normalised values of a grid. */
double field_normalizer(const lf_scene *scene, const lf_run_params *params, double launched);

/* The raw value of one quantum. */
double field_quantum(const pass *p);

/* Compiles what the two below need, ahead of time. If that fails, they will say why. */
void field_compile(lf_device *device);

/* Reads SHARE_WORDS totals for each share, in the kernel's units of weight. `shares` comes zeroed.
 */
lf_status field_read_shares(const simulation *sim, float *shares, lf_error *err);

/* Gives `result` a new field, and a mesh's surface. `scales` multiply quanta, as in resolve.c. */
lf_status field_resolve(const simulation *sim, const vec3 *scales, lf_result *result,
                        lf_error *err);

void field_free(float *field, size_t count);

#endif

/* Standard errors of a field, from the spread of batches of photons, and targets for precision. */
#ifndef PHOTON_PRECISION_H
#define PHOTON_PRECISION_H

#include "base/packing.h"
#include "photon/pass.h"

/* Starts as zeros. */
typedef struct batches {
    uint64_t count, photons;
    float *field, *spreads; /* After those photons. */
    size_t field_count;
    double region, region_spread;
} batches;

/* Refuses a target that flags nothing. */
lf_status precision_check(const pass *p, size_t reading_count, lf_error *err);

bool precision_needs_field(const lf_run_params *params);

/* Where the next batch ends. Photon numbers alone decide it, so that a run is repeatable. */
uint64_t precision_next_stop(const pass *p, uint64_t done);

/* Takes note of a result after one more batch, and says in it whether the target is met.
 * A batch that it has noted before is only judged. */
lf_status precision_add(batches *b, const pass *p, lf_result *result, lf_error *err);

void precision_pack(const batches *b, packer *out);
/* `b` must have noted none. */
lf_status precision_unpack(batches *b, const pass *p, unpacker *in, lf_error *err);

/* Gives `result` its errors. */
void precision_finish(batches *b, const pass *p, lf_result *result);

void precision_free(batches *b);

#endif

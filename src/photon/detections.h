/* Gathers the records of detected photons, which arrive in no fixed order, into results that do not
 * depend on that order. */
#ifndef PHOTON_DETECTIONS_H
#define PHOTON_DETECTIONS_H

#include "base/packing.h"
#include "photon/pass.h"
#include "photon/totals.h"

typedef struct detections {
    const pass *pass;
    unsigned columns;
    size_t width; /* Of a row, as the user gets it. */
    uint64_t cap, detected;
    uint64_t cut_from; /* The cap leaves no room for this photon or later ones. */

    struct detector_sums *sums;
    size_t reading_count;
    float *rows;
    lf_arrival *arrivals;
    uint64_t *numbers; /* Of the photon in each row. */
    size_t count, capacity;
} detections;

/* The readings of one source or pattern. */
size_t detections_per_row(const lf_scene *scene);

/* Of all of them. */
size_t detections_count_readings(const pass *p);

/* Tells the pass what to record. */
void detections_plan(pass *p);
/* Leaves `reading_count` at 0 if the pass detects nothing. */
lf_status detections_begin(detections *d, const pass *p, lf_error *err);
/* A record_sink. */
lf_status detections_add(void *user, const uint32_t *records, size_t count, lf_error *err);
/* With `take`, it is left empty. */
void detections_pack(detections *d, bool take, packer *out);
/* Adds those that were packed in a like pass. */
lf_status detections_unpack(detections *d, unpacker *in, lf_error *err);
/* Fills or renews the readings, given what was launched for each row of them. */
lf_status detections_read(const detections *d, const launch_totals *rows, lf_result *result,
                          lf_error *err);
/* Hands the rows and arrivals to `result`. */
lf_status detections_finish(detections *d, lf_result *result, lf_error *err);
void detections_free(detections *d);

#endif

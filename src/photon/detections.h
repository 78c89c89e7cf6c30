/* Gathers the records of detected photons, which arrive in no fixed order, into results that do not
 * depend on that order. */
#ifndef PHOTON_DETECTIONS_H
#define PHOTON_DETECTIONS_H

#include "photon/pass.h"
#include "photon/totals.h"

typedef struct detections {
    const pass *pass;
    unsigned columns;
    size_t width; /* Of a row, as the user gets it. */
    uint64_t cap, detected;

    struct detector_sums *sums;
    size_t reading_count;
    float *rows;
    lf_arrival *arrivals;
    uint64_t *numbers; /* Of the photon in each row. */
    size_t count, capacity;
} detections;

/* The readings of one source or pattern. */
size_t detections_per_row(const lf_scene *scene);

/* Tells the pass what to record. Leaves `reading_count` at 0 if it detects nothing. */
lf_status detections_begin(detections *d, pass *p, lf_error *err);
/* A record_sink. */
lf_status detections_add(void *user, const uint32_t *records, size_t count, lf_error *err);
/* Fills or renews the readings, given what was launched for each row of them. */
lf_status detections_read(const detections *d, const launch_totals *rows, lf_result *result,
                          lf_error *err);
/* Hands the rows and arrivals to `result`. */
lf_status detections_finish(detections *d, lf_result *result, lf_error *err);
void detections_free(detections *d);

#endif

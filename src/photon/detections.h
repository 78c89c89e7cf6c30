/* Gathers the records of detected photons, which arrive in no fixed order, into results that do not
 * depend on that order. */
#ifndef PHOTON_DETECTIONS_H
#define PHOTON_DETECTIONS_H

#include "photon/totals.h"

typedef struct detections {
    const lf_scene *scene;
    unsigned columns;
    int ledger_rows;
    size_t record_words; /* As the kernel writes them. */
    size_t width;        /* As the user gets them. */
    uint64_t cap, detected;

    struct detector_sums *sums;
    size_t reading_count;
    float *rows;
    uint64_t *numbers; /* Of the photon in each row. */
    size_t count, capacity;
} detections;

/* Leaves `reading_count` at 0 if the run detects nothing. */
lf_status detections_begin(detections *d, const lf_scene *scene, const lf_run_params *params,
                           lf_error *err);
lf_status detections_add(detections *d, const uint32_t *records, size_t count, lf_error *err);
/* Hands the rows and readings to `result`. */
lf_status detections_finish(detections *d, launch_totals launched, lf_result *result,
                            lf_error *err);
void detections_free(detections *d);

#endif

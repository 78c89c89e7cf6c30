/* Measures what reads and adds cost on a device, under each placement. */
#ifndef LIGHTFAST_PROBE_H
#define LIGHTFAST_PROBE_H

#include <lightfast/tuning.h>

enum { LF_PROBE_MOST_POINTS = 24, LF_PROBE_MOST_CURVES = 8, LF_PROBE_MOST_SECTIONS = 8 };

typedef enum lf_probe_part {
    LF_PROBE_SIZES = 1, /* Reads, against the size of the table. */
    LF_PROBE_WARPS = 2, /* Reads, against the addresses that a warp asks for at once. */
    LF_PROBE_ADDS = 4,  /* Adds, against the number of cells that they go to. */
    LF_PROBE_ALL = 7,
} lf_probe_part;

typedef struct lf_probe_point {
    uint64_t x;
    /* The device's time divided by the accesses of all its threads: the median and the quartiles.
     */
    double ps, low_ps, high_ps;
    bool partly_idle; /* It was so slow that only some of the device's threads were given work. */
} lf_probe_point;

/* Where a table outgrows a cache: the cost is level up to `bytes`, and then climbs. */
typedef struct lf_probe_knee {
    uint64_t bytes;
    double before_ps, after_ps;
} lf_probe_knee;

typedef struct lf_probe_curve {
    const char *placement;
    lf_probe_point points[LF_PROBE_MOST_POINTS]; /* The curves of a section start at the same x. */
    size_t point_count;
    lf_probe_knee knees[LF_PROBE_MOST_POINTS];
    size_t knee_count;
    char skipped[256]; /* Why it ends early or has no points, or "". */
} lf_probe_curve;

/* Its texts last for ever. */
typedef struct lf_probe_section {
    lf_probe_part part;
    const char *name, *title;
    const char *x_name;  /* "bytes", "addresses", "stride" or "cells". */
    const char *access;  /* "read" or "add". */
    const char *skipped; /* Why it has no curves, or NULL. */
    lf_probe_curve curves[LF_PROBE_MOST_CURVES];
    size_t curve_count;
} lf_probe_section;

typedef struct lf_probe_result {
    lf_probe_section sections[LF_PROBE_MOST_SECTIONS];
    size_t section_count;
} lf_probe_result;

/* Measures the `parts`, a sum of lf_probe_part, and blocks until done. `progress` may be NULL.
 * Free *out with lf_probe_free. On failure it is NULL. */
LF_API lf_status lf_probe(lf_device *device, unsigned parts, lf_progress *progress,
                          void *progress_user, lf_probe_result **out, lf_error *err);
LF_API void lf_probe_free(lf_probe_result *result);

#endif

/* Measures one placement of one probe. */
#ifndef PROBE_CURVE_H
#define PROBE_CURVE_H

#include "place/kernel.h"
#include "probe/plan.h"

typedef struct curve_run {
    const probe_plan *plan;
    lf_probe_curve *curve;
    device_buffer table; /* Borrowed. Each word holds its own index. */
    lf_kernel *kernel;
    launch launch;
    variant variant;
    probe_setting setting;
    lf_error err;
} curve_run;

/* Set the first three fields, zero the rest, and call curve_end even after a failure. */
lf_status curve_begin(curve_run *run, lf_device *device, lf_error *err);
/* Several threads may compile at once, each for its own run. */
void curve_compile(curve_run *run);
/* A placement that the device refuses, at once or from some size on, is no failure. */
lf_status curve_measure(curve_run *run, lf_error *err);
void curve_end(curve_run *run);

#endif

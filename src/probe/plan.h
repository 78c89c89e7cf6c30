/* What the probe measures. */
#ifndef PROBE_PLAN_H
#define PROBE_PLAN_H

#include <lightfast/probe.h>

/* The arguments of a probe's kernel at one point of a curve. */
typedef struct probe_setting {
    size_t length;     /* Of `data`, in entries. */
    unsigned accesses; /* By each item. */
    unsigned distinct, stride;
} probe_setting;

typedef struct probe_plan {
    lf_probe_part part;
    const char *name, *title, *x_name, *access;
    const char *kernel;
    const char *const *placements, *const *cpu_placements; /* Of `data`. nullptr ends them. */
    uint64_t first_x, last_x, factor;
    uint64_t extra_x; /* One more point, if not 0. */
    probe_setting (*setting)(uint64_t x);
} probe_plan;

extern const probe_plan probe_plans[LF_PROBE_MOST_SECTIONS];

#endif

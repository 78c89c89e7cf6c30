/* The choices that change a run's speed and nothing else. */
#ifndef PHOTON_PLAN_H
#define PHOTON_PLAN_H

#include "photon/scene.h"
#include "place/tally.h"

typedef struct run_plan {
    schedule schedule;
    group_shape groups;
    tally_placement tally;
    unsigned slice_turns; /* If not 0, the most turns in a slice. */
} run_plan;

/* Chooses by rule, then applies $LIGHTFAST_PIN: a list such as "copies=4,window=0,rounds=8". */
lf_status plan_run(const lf_device *device, const lf_scene *scene, run_plan *plan, lf_error *err);

#endif

/* The placement that a run starts from. Short runs keep it, so it follows rules that were found by
 * measurement. */
#ifndef PHOTON_PLAN_H
#define PHOTON_PLAN_H

#include "photon/pass.h"
#include "place/launch.h"

typedef struct run_plan {
    placement start;
    char traits[64]; /* What about the scene, beyond its sizes, decides the best placement. */
} run_plan;

/* Also gives the launch its dials and its tally. */
run_plan plan_run(launch *l, const pass *p);

/* The most steps that a photon takes in a turn. */
unsigned plan_steps(const launch *l);

#endif

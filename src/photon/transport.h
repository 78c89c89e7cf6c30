/* Gives the transport kernel its arguments. */
#ifndef PHOTON_TRANSPORT_H
#define PHOTON_TRANSPORT_H

#include "photon/detections.h"
#include "photon/plan.h"

/* The scene's world, with the gains that suit the run's output. */
world transport_world(const lf_scene *scene, const lf_run_params *params);

/* Starts the launch and sets what is folded into the kernel. That is structure only, so a loop over
 * optodes, wavelengths or seeds compiles once. */
void transport_begin(launch *l, lf_device *device, const lf_scene *scene,
                     const lf_run_params *params, const detections *found, lf_error *err);

void transport_give_tables(launch *l, const lf_scene *scene);

/* Follows launch_build. Makes the arrays that detection needs, and returns how many records fit. */
size_t transport_give_records(launch *l, const detections *found);

#endif

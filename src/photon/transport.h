/* Gives the transport kernel its arguments. */
#ifndef PHOTON_TRANSPORT_H
#define PHOTON_TRANSPORT_H

#include "photon/pass.h"
#include "place/launch.h"

/* Starts the launch with its values and tables. Only structure is folded into the kernel, so a loop
 * over optodes, wavelengths or seeds compiles once. */
void transport_begin(launch *l, lf_device *device, const pass *p, lf_error *err);

/* Follows launch_build. Makes the arrays that records need, and returns how many fit. */
size_t transport_give_records(launch *l, const pass *p);

#endif

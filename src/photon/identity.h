/* All that must be the same for two sets of photons to belong to one run. */
#ifndef PHOTON_IDENTITY_H
#define PHOTON_IDENTITY_H

#include "base/packing.h"
#include "device/device.h"
#include "photon/pass.h"

/* Padded with zeros. */
typedef struct kind_name {
    char text[328];
} kind_name;

/* It has no padding, and is packed as it is. */
typedef struct identity {
    digest program, scene, settings;
    uint64_t seed;
    kind_name kind;
} identity;

kind_name kind_of_device(const lf_device *device);

/* It reads the whole scene. `params` are the user's, of which `p` is the first pass. */
identity identity_of(const lf_device *device, const pass *p, const lf_run_params *params);

/* Names the first difference, in a message that lacks only its subject. */
lf_status identity_check(const identity *found, const identity *wanted, lf_error *err);

#endif

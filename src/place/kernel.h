/* A user's kernel, as the engine's other entry points see it. */
#ifndef PLACE_KERNEL_H
#define PLACE_KERNEL_H

#include "place/run.h"

/* Checks the arguments and begins a launch with them. Call launch_end even after a failure. */
lf_status kernel_launch(launch *l, lf_device *device, const lf_kernel *kernel,
                        const lf_argument *arguments, size_t count, const lf_kernel_params *params,
                        lf_error *err);

#endif

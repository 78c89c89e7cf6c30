/* A camera's own axes. */
#ifndef SPHERES_CAMERA_H
#define SPHERES_CAMERA_H

#include "base/vector.h"

#include <lightfast/spheres.h>

typedef struct camera_axes {
    double right[3], up[3], back[3]; /* Of length 1, and square to each other. */
    double slope;                    /* Of the picture's top edge, seen from the eye. */
} camera_axes;

/* It checks `back`, `up` and the field of view. */
lf_status camera_axes_of(const lf_camera *camera, camera_axes *axes, lf_error *err);

#endif

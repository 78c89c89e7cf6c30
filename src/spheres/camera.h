/* A camera's own axes. */
#ifndef SPHERES_CAMERA_H
#define SPHERES_CAMERA_H

#include <lightfast/spheres.h>

typedef struct camera_axes {
    double right[3], up[3], back[3]; /* Of length 1, and square to each other. */
    double slope;                    /* Of the picture's top edge, seen from the eye. */
} camera_axes;

/* It checks `back`, `up` and the field of view. */
lf_status camera_axes_of(const lf_camera *camera, camera_axes *axes, lf_error *err);

static inline double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif

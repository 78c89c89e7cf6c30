/* The kernel's description of one picture. */
#ifndef SPHERES_SHOT_H
#define SPHERES_SHOT_H

#include "spheres/scene.h"

/* It checks the camera and the parameters. */
lf_status shot_plan(const lf_spheres *scene, const lf_camera *camera,
                    const lf_render_params *params, shot *out, lf_error *err);

/* The pixels of all its tiles. */
unsigned shot_items(const shot *s);

#endif

/* All that spheres asks of the placement engine. */
#ifndef SPHERES_ENGINE_H
#define SPHERES_ENGINE_H

#include "spheres/scene.h"

/* Gives the device the scene's tables, once for all its pictures. */
lf_status engine_share(lf_spheres *scene, lf_error *err);
void engine_release(lf_spheres *scene);

lf_status engine_draw(const lf_spheres *scene, const shot *s, const lf_render_params *params,
                      void *pixels, lf_placement_report *report, lf_error *err);

#endif

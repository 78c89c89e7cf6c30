/* The camera that the flags ask for. */
#include "cli/spheres.h"

#include <math.h>
#include <string.h>

constexpr double filled = 0.92; /* Of the picture's width or height. */

static const lf_camera sides[] = {[VIEW_FRONT] = {.back = {0, -1, 0}, .up = {0, 0, 1}},
                                  [VIEW_BACK] = {.back = {0, 1, 0}, .up = {0, 0, 1}},
                                  [VIEW_LEFT] = {.back = {-1, 0, 0}, .up = {0, 0, 1}},
                                  [VIEW_RIGHT] = {.back = {1, 0, 0}, .up = {0, 0, 1}},
                                  [VIEW_TOP] = {.back = {0, 0, 1}, .up = {0, 1, 0}},
                                  [VIEW_BOTTOM] = {.back = {0, 0, -1}, .up = {0, -1, 0}}};

void spheres_point_camera(const spheres_request *request, const lf_particles *particles,
                          lf_camera *camera)
{
    const spheres_flags *f = &request->flags;
    const double *turn = request->rotation_deg;
    *camera = sides[(int)f->view.number];
    if (f->view.number == VIEW_AUTO) lf_camera_orient(camera, particles);
    lf_camera_orbit(camera, turn[0], turn[1], turn[2]);
    camera->field_of_view_deg = f->orthographic.number == 0 ? f->field_of_view.number : 0;
}

/* The eye stays where it is, so that zooming never takes it inside the scene. */
void spheres_adjust_camera(const spheres_request *request, lf_camera *camera)
{
    double zoom = filled * request->flags.zoom.number;
    camera->height /= zoom;
    if (zoom > 1)
        camera->field_of_view_deg =
            atan(tan(camera->field_of_view_deg * M_PI / 360) / zoom) * 360 / M_PI;
    if (request->flags.centre.given) memcpy(camera->target, request->centre, sizeof camera->target);
}

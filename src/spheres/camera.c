#include "spheres/camera.h"

#include "base/error.h"
#include "spheres/scene.h"

#include <math.h>

enum { WIDEST_VIEW_DEG = 120 };

/* False if it has no length. */
static bool normalise(double v[3])
{
    double length = norm(v);
    for (int a = 0; a < 3; a++)
        v[a] /= length;
    return length > 0 && isfinite(length);
}

lf_status camera_axes_of(const lf_camera *camera, camera_axes *axes, lf_error *err)
{
    double view = camera->field_of_view_deg;
    if (!(view >= 0 && view <= WIDEST_VIEW_DEG))
        return FAIL(err, LF_ERR_INPUT, "field_of_view_deg: must be from 0 to %d, not %g",
                    WIDEST_VIEW_DEG, view);
    *axes = (camera_axes){.back = {camera->back[0], camera->back[1], camera->back[2]},
                          .slope = tan(view * M_PI / 360)};
    if (!normalise(axes->back)) return FAIL(err, LF_ERR_INPUT, "back: must be a direction");
    cross(camera->up, axes->back, axes->right);
    if (!normalise(axes->right))
        return FAIL(err, LF_ERR_INPUT, "up: must be a direction, and not along the line of sight");
    cross(axes->back, axes->right, axes->up);
    return LF_OK;
}

/* About an axis of length 1, by Rodrigues's formula. */
static void rotate(double v[3], const double axis[3], double degrees)
{
    double angle = degrees * M_PI / 180, across[3], along = dot(axis, v) * (1 - cos(angle));
    cross(axis, v, across);
    for (int a = 0; a < 3; a++)
        v[a] = v[a] * cos(angle) + across[a] * sin(angle) + axis[a] * along;
}

void lf_camera_orbit(lf_camera *camera, double right_deg, double up_deg, double roll_deg)
{
    double right[3];
    normalise(camera->up);
    normalise(camera->back);
    rotate(camera->back, camera->up, right_deg);
    cross(camera->up, camera->back, right);
    normalise(right);
    rotate(camera->back, right, -up_deg);
    rotate(camera->up, right, -up_deg);
    rotate(camera->up, camera->back, -roll_deg);
}

/* How far the spheres reach past six planes through the origin. The first four are parallel to the
 * right, left, top and bottom of the field of view, the others to the picture. */
static void extend(lf_framing *f, const lf_particles *p, const camera_axes *axes,
                   const double slopes[3])
{
    double reach[6], stretch[3] = {hypot(1, slopes[0]), hypot(1, slopes[1]), 1};
    for (int i = 0; i < 6; i++)
        reach[i] = f->count ? f->reach[i] : -INFINITY;
    for (size_t i = 0; i < p->count; i++) {
        const double *at = p->positions + 3 * i;
        double seen[3] = {dot(at, axes->right), dot(at, axes->up), dot(at, axes->back)};
        for (int a = 0; a < 3; a++) {
            double both = seen[2] * slopes[a] + p->radii[i] * stretch[a];
            reach[2 * a] = GREATER(reach[2 * a], both + seen[a]);
            reach[2 * a + 1] = GREATER(reach[2 * a + 1], both - seen[a]);
        }
    }
    f->count += p->count;
    for (int i = 0; f->count && i < 6; i++)
        f->reach[i] = reach[i];
}

lf_status lf_camera_fit(lf_camera *camera, const lf_particles *particles, double aspect,
                        lf_framing *framing, lf_error *err)
{
    camera_axes axes;
    lf_status status = camera_axes_of(camera, &axes, err);
    if (status) return status;
    if (!(aspect > 0 && isfinite(aspect)))
        return FAIL(err, LF_ERR_INPUT, "aspect: must be above 0, not %g", aspect);
    lf_framing own = {}, *f = framing ? framing : &own;
    double slopes[3] = {axes.slope * aspect, axes.slope, 0}, middle[3], side[2];
    extend(f, particles, &axes, slopes);
    for (int a = 0; a < 3; a++)
        middle[a] = (f->reach[2 * a] - f->reach[2 * a + 1]) / 2;
    for (int a = 0; a < 2; a++)
        side[a] = f->reach[2 * a] + f->reach[2 * a + 1] - 2 * middle[2] * slopes[a];
    for (int a = 0; a < 3; a++)
        camera->target[a] =
            middle[0] * axes.right[a] + middle[1] * axes.up[a] + middle[2] * axes.back[a];
    double height = fmax(side[0] / aspect, side[1]);
    camera->height = height > 0 ? height : 1;
    return LF_OK;
}

#include "spheres/shot.h"

#include "base/error.h"
#include "spheres/camera.h"
#include "spheres/engine.h"

#include <math.h>
#include <string.h>

/* The lamp is above the viewer's left shoulder. Its radius is the tangent of the angle it spans. */
constexpr double lamp_left = 0.55;
constexpr double lamp_high = 0.60;
constexpr double lamp_radius = 0.20;

static lf_status check_count(const char *name, uint32_t value, uint32_t least, uint32_t most,
                             lf_error *err)
{
    if (value >= least && value <= most) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%s: must be from %u to %u, not %u", name, least, most, value);
}

static lf_status check(const lf_camera *camera, const lf_render_params *p, lf_error *err)
{
    if (p->size != sizeof *p)
        return FAIL(err, LF_ERR_INPUT, "size: start the parameters from LF_RENDER_DEFAULTS");
    if (check_count("width", p->width, 1, LF_MAX_PICTURE_SIDE, err) ||
        check_count("height", p->height, 1, LF_MAX_PICTURE_SIDE, err) ||
        check_count("samples", p->samples, 1, LF_MAX_PIXEL_SAMPLES, err) ||
        check_count("occlusion_rays", p->occlusion_rays, 0, LF_MAX_OCCLUSION_RAYS, err))
        return LF_ERR_INPUT;
    if (!(p->occlusion_distance >= 0))
        return FAIL(err, LF_ERR_INPUT, "occlusion_distance: must be 0 or more, not %g",
                    p->occlusion_distance);
    if (!(camera->height > 0 && isfinite(camera->height)))
        return FAIL(err, LF_ERR_INPUT, "camera.height: must be above 0, not %g", camera->height);
    if (!isfinite(dot(camera->target, camera->target)))
        return FAIL(err, LF_ERR_INPUT, "camera.target: must be finite");
    return LF_OK;
}

static triple in_scene(const camera_axes *axes, double right, double up, double back)
{
    float v[3];
    for (int a = 0; a < 3; a++)
        v[a] = (float)(right * axes->right[a] + up * axes->up[a] + back * axes->back[a]);
    return (triple){v[0], v[1], v[2]};
}

/* Rays start on a plane just in front of the scene, unless the eye is nearer. From a distant eye
 * they would arrive with too few digits. */
static void aim(shot *s, const lf_spheres *scene, const lf_camera *camera, const camera_axes *axes)
{
    double target[3], half = camera->height * scene->scale / 2;
    for (int a = 0; a < 3; a++)
        target[a] = (camera->target[a] - scene->origin[a]) * scene->scale;
    double depth = dot(target, axes->back), plane = 1.01;
    if (axes->slope > 0) plane = fmin(plane, depth + half / axes->slope);
    double step = 2 * (half - (plane - depth) * axes->slope) / s->height;
    double turn = 2 * axes->slope / s->height;
    s->start = (gradient){in_scene(axes, dot(target, axes->right), dot(target, axes->up), plane),
                          in_scene(axes, step, 0, 0), in_scene(axes, 0, -step, 0)};
    s->heading = (gradient){in_scene(axes, 0, 0, -1), in_scene(axes, turn, 0, 0),
                            in_scene(axes, 0, -turn, 0)};
}

static void place_lamp(shot *s, const camera_axes *axes)
{
    double x = -sin(lamp_left) * cos(lamp_high), y = sin(lamp_high);
    double z = cos(lamp_left) * cos(lamp_high), halfway = sqrt(2 + 2 * z), r = lamp_radius;
    s->lamp = in_scene(axes, x, y, z);
    s->lamp_across = in_scene(axes, r * cos(lamp_left), 0, r * sin(lamp_left));
    s->lamp_over =
        in_scene(axes, r * sin(lamp_left) * y, r * cos(lamp_high), -r * cos(lamp_left) * y);
    s->highlight = in_scene(axes, x / halfway, y / halfway, (z + 1) / halfway);
}

/* Patches are most compact with about three times as many sectors as rings. */
static void divide_sky(shot *s, unsigned patches)
{
    if (!patches) return;
    s->rings = 1;
    for (unsigned rings = 2; 2 * rings * rings <= patches; rings++)
        if (patches % rings == 0) s->rings = rings;
    s->sectors = patches / s->rings;
    s->sector_cos = (float)cos(2 * M_PI / s->sectors);
    s->sector_sin = (float)sin(2 * M_PI / s->sectors);
}

static unsigned tiles_along(unsigned pixels)
{
    return (pixels + TILE_SIDE - 1) / TILE_SIDE;
}

static unsigned common_factor(unsigned a, unsigned b)
{
    for (unsigned rest; b; a = b, b = rest)
        rest = a % b;
    return a;
}

/* The engine sizes each slice by the one before, and tunes on a part of the items. Row by row, the
 * empty top of a picture would mislead both. Golden steps from the middle make any run a fair
 * sample. */
static void order_tiles(shot *s)
{
    s->tiles_across = tiles_along(s->width);
    s->tiles = s->tiles_across * tiles_along(s->height);
    s->first_tile = s->height / 2 / TILE_SIDE * s->tiles_across + s->width / 2 / TILE_SIDE;
    s->tile_step = (unsigned)(0.381966 * s->tiles);
    while (common_factor(s->tiles, s->tile_step) != 1)
        s->tile_step++;
}

unsigned shot_items(const shot *s)
{
    return s->tiles * TILE_PIXELS;
}

lf_status shot_plan(const lf_spheres *scene, const lf_camera *camera,
                    const lf_render_params *params, shot *out, lf_error *err)
{
    camera_axes axes;
    lf_status status = check(camera, params, err);
    if (!status) status = camera_axes_of(camera, &axes, err);
    if (status) return status;
    double distance = params->occlusion_distance * scene->scale;
    *out =
        (shot){.width = params->width,
               .height = params->height,

               .samples = params->samples,
               .sky_distance = distance > 0 ? (float)fmin(fmax(distance, 1e-20), ENDLESS) : ENDLESS,
               .shadows = params->shadows};
    memcpy(&out->background, params->background, sizeof out->background);
    order_tiles(out);
    aim(out, scene, camera, &axes);
    place_lamp(out, &axes);
    divide_sky(out, (params->occlusion_rays + params->samples - 1) / params->samples);
    return LF_OK;
}

lf_status lf_spheres_render(lf_spheres *scene, const lf_camera *camera,
                            const lf_render_params *params, void *pixels,
                            lf_placement_report *report, lf_error *err)
{
    shot s;
    lf_status status = shot_plan(scene, camera, params, &s, err);
    return status ? status : engine_draw(scene, &s, params, pixels, report, err);
}

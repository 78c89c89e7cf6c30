/* Ray-traced pictures of spheres: atoms, grains or any other particles. See docs/spheres.md. */
#ifndef LIGHTFAST_SPHERES_H
#define LIGHTFAST_SPHERES_H

#include <lightfast/tuning.h>

#define LF_MAX_SPHERES 250000000
#define LF_MAX_PICTURE_SIDE 16384
#define LF_MAX_PIXEL_SAMPLES 1024
#define LF_MAX_OCCLUSION_RAYS 4096

/* Lengths are in any one unit. */
typedef struct lf_particles {
    size_t count;            /* May be 0. */
    const double *positions; /* x, y and z of each. */
    const float *radii;      /* A sphere of radius 0 cannot be seen. */
    const uint8_t *colours;  /* Red, green and blue of each, in sRGB. */
} lf_particles;

typedef struct lf_camera {
    double target[3];         /* Seen in the middle of the picture. */
    double back[3];           /* The direction from the target to the eye. */
    double up[3];             /* Any direction that appears upright. */
    double height;            /* Of what the picture shows at the target's depth. */
    double field_of_view_deg; /* From top to bottom, up to 120. 0 is orthographic. */
} lf_camera;

/* Sets `back` and `up` to show a molecule or a sheet from its broadest side, and a box or a ball
 * from above one corner, with z upright. */
LF_API void lf_camera_orient(lf_camera *camera, const lf_particles *particles);

/* Moves the eye about the target: to the right around `up`, then upwards. Then it turns the picture
 * anticlockwise. */
LF_API void lf_camera_orbit(lf_camera *camera, double right_deg, double up_deg, double roll_deg);

/* What a camera has been fitted to so far. Start with zeros. */
typedef struct lf_framing {
    size_t count;
    double reach[6];
} lf_framing;

/* Sets `target` and `height` so that the particles just fill a picture whose width is `aspect`
 * times its height. Calls that share a `framing`, which may be NULL, fit all their particles at
 * once. */
LF_API lf_status lf_camera_fit(lf_camera *camera, const lf_particles *particles, double aspect,
                               lf_framing *framing, lf_error *err);

/* A scene, ready on one device for any number of pictures. Free it before closing the device. */
typedef struct lf_spheres lf_spheres;

/* Keeps none of the particles' arrays. On failure *out is NULL. */
LF_API lf_status lf_spheres_create(lf_device *device, const lf_particles *particles,
                                   lf_spheres **out, lf_error *err);
LF_API void lf_spheres_free(lf_spheres *scene);

/* The memory that the scene takes on its device. */
LF_API size_t lf_spheres_bytes(const lf_spheres *scene);

typedef struct lf_render_params {
    size_t size; /* Set by LF_RENDER_DEFAULTS, so that an unset struct is refused. */
    uint32_t width, height;
    uint32_t samples;          /* Camera rays in a pixel, each with one ray to the lamp. */
    uint32_t occlusion_rays;   /* In a pixel, rounded up to a multiple of `samples`. May be 0. */
    double occlusion_distance; /* Spheres farther off do not hide the sky. 0 means no limit. */
    bool shadows;
    uint8_t background[4]; /* Red, green, blue and alpha. */
    bool brute_force;      /* Test every ray against every sphere, which gives the same bytes. */
    lf_tuning tuning;
    lf_progress *progress;
    void *progress_user;
} lf_render_params;

#define LF_RENDER_DEFAULTS             \
    {.size = sizeof(lf_render_params), \
     .width = 960,                     \
     .height = 720,                    \
     .samples = 16,                    \
     .occlusion_rays = 64,             \
     .shadows = true,                  \
     .background = {255, 255, 255, 255}}

/* Blocks until `pixels`, which is aligned to 4 bytes, holds red, green, blue and alpha for each
 * pixel, in rows from the top. The colours are sRGB, not multiplied by alpha. One kind of device
 * always gives the same bytes. `report` may be NULL. */
LF_API lf_status lf_spheres_render(lf_spheres *scene, const lf_camera *camera,
                                   const lf_render_params *params, void *pixels,
                                   lf_placement_report *report, lf_error *err);

#endif

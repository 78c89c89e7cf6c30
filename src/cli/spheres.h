/* The parts of `lightfast spheres`. */
#ifndef CLI_SPHERES_H
#define CLI_SPHERES_H

#include "base/option.h"
#include "formats/particles_style.h"

enum { MOST_PICTURES = 100000 };

typedef enum view_side {
    VIEW_AUTO,
    VIEW_FRONT,
    VIEW_BACK,
    VIEW_LEFT,
    VIEW_RIGHT,
    VIEW_TOP,
    VIEW_BOTTOM
} view_side;

typedef struct spheres_flags {
    option_value output, size, random, seed, frames, columns, colour_by, colour_range, scale;
    option_value lists[STYLE_LISTS];
    option_value view, rotate, zoom, centre, field_of_view, orthographic;
    option_value samples, occlusion, occlusion_distance, no_shadows, background, transparent;
    option_value brute_force, device, threads, pin, retune, quiet, help;
} spheres_flags;

typedef struct frame_range {
    long first, last, step; /* Both ends are included. Negative ones count from the end. */
} frame_range;

/* What the command line asks for. */
typedef struct spheres_request {
    spheres_flags flags;
    const char *input; /* nullptr with --random. */
    particle_options reading;
    style_options style;
    frame_range frames;
    double rotation_deg[3], centre[3];
    lf_render_params render;
} spheres_request;

lf_status spheres_parse(int argc, char **argv, spheres_request *request, lf_error *err);
void spheres_print_help(void);

/* Sets the camera's direction and field of view, from the flags or else from the particles. */
void spheres_point_camera(const spheres_request *request, const lf_particles *particles,
                          lf_camera *camera);
/* Applies the flags to a camera that has been fitted. */
void spheres_adjust_camera(const spheres_request *request, lf_camera *camera);

#endif

/* From what a file says of its particles to their radii and colours. */
#ifndef FORMATS_PARTICLES_STYLE_H
#define FORMATS_PARTICLES_STYLE_H

#include "formats/particles.h"

#include <lightfast/spheres.h>

/* A list is like "Fe=0.8,2=0.5,1": values for the elements, types, residues or classes that it
 * names, and perhaps one for all others. Any may be nullptr. They must outlive the style. */
typedef enum style_list {
    STYLE_RADII,
    STYLE_COLOURS,
    STYLE_ELEMENTS, /* As in "1=O,2=H". */
    STYLE_HIDDEN,   /* Names alone. */
    STYLE_LISTS,
} style_list;

typedef struct style_options {
    const char *lists[STYLE_LISTS];
    double scale;    /* Of every radius. */
    double range[2]; /* The values at the ends of the colour scale. If equal, the data's own. */
} style_options;

typedef struct particle_style particle_style;

lf_status style_check_list(style_list which, const char *list, lf_error *err);

/* The lists must have passed that check. nullptr if memory ran out. Free it. */
particle_style *style_new(const style_options *options);

/* Removes hidden particles from a frame just read, and sets the others' radii. */
lf_status style_size(particle_style *style, particle_frame *frame, lf_error *err);

/* Sets their colours, on a scale that covers all the frames sized so far. */
void style_paint(particle_style *style, particle_frame *frame);

/* Refuses a name in the list that none of those frames had. */
lf_status style_check_used(const particle_style *style, style_list which, lf_error *err);

/* False if the colour scale is not in use. */
bool style_range(const particle_style *style, double range[2]);

/* The radius that was chosen for particles with none, or 0. */
double style_guessed_radius(const particle_style *style);

lf_particles frame_particles(const particle_frame *frame);

#endif

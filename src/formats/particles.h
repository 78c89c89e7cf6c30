/* Files of particles, frame by frame. The format is told from the contents, which may be gzipped.
 * docs/spheres.md says what each format may hold. */
#ifndef FORMATS_PARTICLES_H
#define FORMATS_PARTICLES_H

#include <lightfast/error.h>

#include <stddef.h>
#include <stdint.h>

/* A short name, such as an element or a chain: its characters, or their hash if there are over 8.
 */
typedef uint64_t particle_label;

typedef enum particle_number {
    PARTICLE_RADIUS,
    PARTICLE_RED, /* These three go up to 1 or to 255. */
    PARTICLE_GREEN,
    PARTICLE_BLUE,
    PARTICLE_VALUE, /* The column to colour by, if it is a quantity. NaN where it has none. */
    PARTICLE_NUMBERS,
} particle_number;

typedef enum particle_name {
    PARTICLE_ELEMENT, /* A symbol, an atomic number or an atom's name. */
    PARTICLE_TYPE,
    PARTICLE_RESIDUE,
    PARTICLE_CLASS, /* The column to colour by, if it sorts particles into classes. */
    PARTICLE_NAMES,
} particle_name;

/* The arrays that a file does not have are nullptr. */
typedef struct particle_frame {
    size_t count;
    double *positions;
    float *numbers[PARTICLE_NUMBERS];
    particle_label *names[PARTICLE_NAMES];

    float *radii; /* These two are left for particles_style.h to fill. */
    uint8_t *colours;
    size_t bytes; /* Of the one block that holds them all. */
} particle_frame;

/* All zeros is a good default. The texts must outlive the file. */
typedef struct particle_options {
    const char *columns;   /* Names for those of a table or an array, such as "x,y,z,-,radius". */
    const char *colour_by; /* A column's name. */
    unsigned threads;
} particle_options;

typedef struct particle_file particle_file;

/* On failure *out is nullptr. */
lf_status particles_open(const char *path, const particle_options *options, particle_file **out,
                         lf_error *err);
void particles_close(particle_file *file);
const char *particles_format(const particle_file *file);

/* Counts frames, but looks no further than `enough`. There is at least one. */
lf_status particles_count(particle_file *file, size_t enough, size_t *count, lf_error *err);

/* Replaces `frame`, which starts as zeros, by one of those counted. Free it even after a failure.
 */
lf_status particles_read(particle_file *file, size_t index, particle_frame *frame, lf_error *err);
void particles_free(particle_frame *frame);

/* A ball of spheres of several types and sizes, which depends only on the count and the seed. */
lf_status particles_random(size_t count, uint64_t seed, particle_frame *frame, lf_error *err);

#endif

/* The words after NAME= on a command line, which say where an argument comes from and goes to.
 * In a sweep, the word N may stand wherever a number is wanted. */
#ifndef FORMATS_SPEC_H
#define FORMATS_SPEC_H

#include "formats/generator.h"
#include "formats/npy.h"

typedef struct spec_size {
    const char *text; /* What N stands for; nullptr outside a sweep. */
    bool used;        /* Set when N is met. */
} spec_size;

/* Its strings point into the text that was parsed. */
typedef struct spec {
    const char *input, *output; /* Paths, or nullptr. */
    char *numbers;              /* Of a value, with commas between; or nullptr. */
    generator generator;        /* If there is neither an input nor numbers. */
    bool has_shape;             /* Otherwise a generated array has an entry for each item. */
    npy_shape shape;
} spec;

/* These cut `text` into pieces. */
lf_status spec_parse(char *text, lf_role role, spec_size *size, spec *out, lf_error *err);
lf_status spec_parse_value(char *text, const lf_type *type, spec_size *size, void *value,
                           lf_error *err);

/* A count such as 2.5e6, or a shape such as 720x960, of at most `most` in all. */
lf_status spec_parse_shape(const char *text, uint64_t most, spec_size *size, npy_shape *shape,
                           lf_error *err);

#endif

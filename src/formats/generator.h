/* Made-up arrays, for timing a kernel without preparing files. */
#ifndef FORMATS_GENERATOR_H
#define FORMATS_GENERATOR_H

#include <lightfast/kernel.h>

typedef enum generator_kind {
    GENERATE_ZEROS,
    GENERATE_RANGE,  /* Entry i holds i. */
    GENERATE_NORMAL, /* Mean 0, deviation 1. */
    GENERATE_RANDOM, /* Uniform. */
    GENERATE_SORTED, /* Uniform, in rising order. */
    GENERATE_RUNS,   /* Uniform, with each value repeated. */
} generator_kind;

typedef struct generator {
    generator_kind kind;
    bool bounded;          /* Otherwise uniform values lie in [0, 1), and must be floats. */
    long double low, high; /* `high` is left out. The type holds any 64-bit integer. */
    uint64_t run;
} generator;

/* Fills every field of `count` zeroed entries. The values depend on `seed` and `name`, so that two
 * arrays differ, and not on `threads`. */
lf_status generator_fill(const generator *how, uint64_t seed, const char *name, const lf_type *type,
                         void *entries, size_t count, unsigned threads, lf_error *err);

#endif

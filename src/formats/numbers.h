/* Changing the type of numbers without changing their values. A batch is widened to 64 bits, then
 * narrowed, so ten types need twenty loops and not a hundred. */
#ifndef FORMATS_NUMBERS_H
#define FORMATS_NUMBERS_H

#include <lightfast/kernel.h>

enum { NUMBERS_PER_BATCH = 512 };

typedef struct number_batch {
    lf_scalar wide; /* LF_INT64, LF_UINT64 or LF_FLOAT64: which array is in use. */
    size_t count;
    union {
        int64_t integers[NUMBERS_PER_BATCH];
        uint64_t naturals[NUMBERS_PER_BATCH];
        double reals[NUMBERS_PER_BATCH];
    };
} number_batch;

/* The numbers are `stride` bytes apart, and need no alignment. */
void numbers_load(number_batch *batch, lf_scalar scalar, const void *from, size_t stride,
                  size_t count);

/* Stores numbers until one would not survive as a `scalar`, and gives how many it stored. Rounding
 * to a float counts as surviving; becoming infinite does not. */
size_t numbers_store(const number_batch *batch, lf_scalar scalar, void *to, size_t stride);

/* Says why number `index` stopped numbers_store. */
lf_status numbers_explain(const number_batch *batch, size_t index, lf_scalar scalar, lf_error *err);

/* Reads all of `text` as a `scalar`, with every digit of a 64-bit integer. */
lf_status number_parse(const char *text, lf_scalar scalar, void *to, lf_error *err);

#endif

/* Two steps of a command at once, such as reading a large input and opening a GPU. */
#ifndef CLI_OVERLAP_H
#define CLI_OVERLAP_H

#include <lightfast/error.h>

typedef lf_status overlap_step(void *run, lf_error *err);

typedef struct overlap_outcome {
    lf_status first, second;
} overlap_outcome;

/* `second` may be nullptr. If both fail, `err` tells of the first. */
overlap_outcome overlap_both(void *run, overlap_step *first, overlap_step *second, lf_error *err);

#endif

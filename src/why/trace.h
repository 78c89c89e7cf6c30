/* Logs a plain kernel's accesses, and sums them up for each array. */
#ifndef WHY_TRACE_H
#define WHY_TRACE_H

#include "why/rig.h"

typedef struct trace {
    lf_access of[SIGNATURE_MAX_ARGUMENTS];
    double accesses;  /* By the whole sample. 0 if it could not be traced. */
    unsigned longest; /* By one of the traced items. */
} trace;

void trace_kernel(track *t, trace *out);

/* Whether the kernel makes the same number of accesses, all in range, when its indices are bent.
 * If not, what a table gives back steers it, and a timing would be of other work. */
bool trace_survives(track *t, const trace *usual, experiment bending, unsigned keep);

#endif

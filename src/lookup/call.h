/* One call of the library: checking its arrays, and running its kernels. */
#ifndef LOOKUP_CALL_H
#define LOOKUP_CALL_H

#include "lookup/kernel/layout.h"
#include "place/launch.h"

#include <lightfast/lookup.h>

/* The launches that an lf_lookup keeps. Pins, progress and the reported placement are for a
 * call's chief one; the others prepare for it. */
typedef enum step {
    STEP_TAKE,
    STEP_INTERP,
    STEP_COUNT,
    STEP_WEIGH,
    CHIEF_STEPS,
    STEP_GUIDE = CHIEF_STEPS,
    STEP_LARGEST,
    STEP_LARGEST_AGAIN,
    STEPS,
} step;

/* The types and lengths of a call's arrays. */
typedef struct call_shape {
    uint64_t arrays[4];
} call_shape;

/* The first failure sticks, and later checks and runs do nothing. */
typedef struct call {
    lf_lookup *lookup;
    lf_placement_report *report;
    lf_error *err;
    lf_status status;
    call_shape shape;
    unsigned array_count;
    size_t longest; /* Of the arrays. */
    bool on_host;   /* Some array is. */
    uint32_t sign;  /* The kernels' argument. */
} call;

call call_begin(lf_lookup *lookup, lf_placement_report *report, lf_error *err);

/* Sets of scalars. */
enum {
    INTEGERS = (1 << LF_FLOAT32) - 1,
    DOUBLES = 1 << LF_FLOAT64,
    REALS = 1 << LF_FLOAT32 | DOUBLES,
};

/* Each of the caller's arrays must pass this first. */
void call_check_array(call *c, const char *name, lf_array array, unsigned scalars);
void call_check_length(call *c, const char *name, lf_array array, size_t length);

/* Give it all its arguments, and then call_run it. */
launch *call_launch(call *c, step which);
lf_status call_run(call *c, step which, uint64_t items);

/* The items that share a block. */
uint32_t call_sharers(const call *c);
uint64_t call_items(const call *c, size_t entries);

/* The output of a step that prepares for another. It is on the device, and not cleared. */
lf_array call_scratch(call *c, step which, lf_scalar scalar, size_t length);

/* Whether a kernel met a bad entry, which faults.h can then find. */
bool call_met_fault(call *c);

/* The array on the host, or nullptr after a failure. Free *copy. */
const void *call_view(call *c, lf_array array, void **copy);

#endif

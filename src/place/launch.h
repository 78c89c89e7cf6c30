/* A kernel with its arguments, on a device.
 *
 * Arguments are named as in the kernel's signature, and all but a VALUE may be left empty. The
 * first failure sticks: later calls do nothing, and those that give a status report it. */
#ifndef PLACE_LAUNCH_H
#define PLACE_LAUNCH_H

#include "place/source.h"

enum { PRIVATE_BUDGET = 384 << 20 }; /* For a tally's copies on the CPU, beyond the first. */

typedef struct launch_argument {
    device_buffer buffer;
    array_shape shape;
    size_t item_size;  /* 0 if the engine has no say in where it lives. */
    const void *value; /* Or the values that a dial can take, in order, and then 0. */
    size_t value_size;
    void *host;          /* Where launch_run leaves the result. */
    device_buffer words; /* A plain tally's copies, if it has any. They are zero between runs. */
    void *texture;
    unsigned most_copies, copies_used; /* Of an exact tally. */
} launch_argument;

/* One way to run a launch. */
typedef struct variant {
    recipe recipe;
    size_t pool_bytes; /* An experiment may raise it. */
    unsigned offsets[SIGNATURE_MAX_ARGUMENTS];
    device_kernel kernel;
    kernel_facts facts;
} variant;

typedef struct launch {
    lf_device *device;
    const kernel_source *source;
    signature signature;
    split split;
    bool owns_text; /* Those two are not the source's. */
    launch_argument arguments[SIGNATURE_MAX_ARGUMENTS];
    int constants[SIGNATURE_MAX_ARGUMENTS];
    bool checked;          /* An index out of range fails the slice. */
    bool untimed;          /* Nobody wants the time of the next slice. */
    unsigned most_threads; /* That the work repays on the CPU, or 0 for all. */

    variant variant; /* In use. */
    bool has_sums;
    unsigned groups, lanes_per_group;
    /* That a stepped kernel's items can occupy. Arrays with an entry for each lane need so many. */
    unsigned lanes;
    device_buffer counters, group_sums;
    device_buffer saved; /* A stepped kernel's lanes, or a plain one's trace. */
    lf_status status;
    lf_error *err;
} launch;

void launch_begin(launch *l, lf_device *device, const kernel_source *source, lf_error *err);
void launch_end(launch *l);

size_t launch_index(const launch *l, const char *name);
/* The CPU's, or 0 on any other device. */
unsigned launch_threads(const launch *l);

/* `value` and `data` must last as long as the launch. */
void launch_value(launch *l, const char *name, const void *value, size_t size);
void launch_table(launch *l, const char *name, const void *data, size_t count, size_t item_size);
/* A table, an output or a plain tally, in the host's memory or the device's. */
void launch_bind(launch *l, lf_argument array, size_t item_size);
/* An output in the host's memory that is zero, or will be set in full, so it need not go to a GPU.
 */
void launch_output(launch *l, const char *name, void *data, size_t count, size_t item_size);
/* Set it before anything is built. */
void launch_constant(launch *l, const char *name, int value);
/* `values` rise, end with 0, and last as long as the launch. */
void launch_dial(launch *l, const char *name, const unsigned *values);
/* A new zeroed array. The launch owns it. */
device_buffer launch_array(launch *l, const char *name, size_t bytes, array_shape shape);
/* An array that someone else owns. */
void launch_lend(launch *l, const char *name, device_buffer buffer, array_shape shape);
/* Copies the start of an array to the host. */
lf_status launch_read(launch *l, const char *name, void *to, size_t bytes);

/* Makes `v`, which has been built, the one in use. Items in flight go on under it. */
lf_status launch_adopt(launch *l, const variant *v);
/* Builds and adopts a placement with no tuning. */
lf_status launch_build(launch *l, const placement *p);

typedef struct slice_outcome {
    unsigned items_taken, records;
    double ms; /* By the device's clock. */
    __int128 sums[SUM_SLOTS];
} slice_outcome;

lf_status launch_slice(launch *l, slice work, slice_outcome *outcome);

/* What launch_slice passes to the entry point. */
void launch_list_arguments(const launch *l, const slice *work, device_arguments *list);

/* Completes the plain tallies after their last slice, and adds the time that it took to *ms. */
lf_status launch_gather(launch *l, double *ms);

#endif

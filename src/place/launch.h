/* A kernel with its arguments, on a device.
 *
 * Arguments are named as in the kernel's signature, and those left unset are empty or 0. The first
 * failure sticks: later calls do nothing, and launch_build and launch_slice report it. */
#ifndef PLACE_LAUNCH_H
#define PLACE_LAUNCH_H

#include "place/prelude/layout.h"
#include "place/source.h"

typedef struct launch_argument {
    device_buffer buffer;
    array_shape shape;
    const void *value;
    size_t value_size;
} launch_argument;

typedef struct launch {
    lf_device *device;
    const kernel_source *source;
    signature signature;
    launch_argument arguments[SIGNATURE_MAX_ARGUMENTS];
    device_kernel kernel;
    unsigned groups; /* May be lowered between launch_build and the first slice. */
    unsigned lanes_per_group;
    device_buffer counters, group_sums, saved_lanes;
    lf_status status;
    lf_error *err;
} launch;

void launch_begin(launch *l, lf_device *device, const kernel_source *source, lf_error *err);
void launch_end(launch *l);

/* `value` and `data` must last as long as the launch. */
void launch_value(launch *l, const char *name, const void *value, size_t size);
void launch_table(launch *l, const char *name, const void *data, size_t count, size_t item_size);
/* A constant's value, or the slots of a tally's window. Set it before launch_build. */
void launch_setting(launch *l, const char *name, int setting);
/* A new zeroed array. The launch owns it. */
device_buffer launch_array(launch *l, const char *name, size_t bytes, array_shape shape);
/* An array that someone else owns. */
void launch_lend(launch *l, const char *name, device_buffer buffer, array_shape shape);
/* Copies the start of an array to the host. */
lf_status launch_read(launch *l, const char *name, void *to, size_t bytes);

/* The program that a GPU's compiler is given. Free it. */
char *launch_program(const launch *l, const kernel_frame *frame, group_shape groups);
/* Compiles if need be, and sets `groups` to what fills the device. The CPU ignores the shape. */
lf_status launch_build(launch *l, group_shape groups);

typedef struct slice_outcome {
    unsigned items_taken, records;
    __int128 sums[SUM_SLOTS];
} slice_outcome;

lf_status launch_slice(launch *l, slice work, slice_outcome *outcome);

#endif

/* What the parts of `lightfast run` share. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/kernel_flags.h"
#include "cli/output_set.h"

typedef struct run_flags {
    option_value retune, no_tune, report, emit;
} run_flags;

typedef struct kernel_run {
    kernel_flags flags;
    run_flags own;
    lf_kernel *kernel;
    lf_device *device;
    bindings bound;
    output_set files;
    lf_placement_report placement;
    struct {
        double start, read, device, call, write_start;
    } times; /* In milliseconds. */
} kernel_run;

/* Names the outputs, and checks that they can be written. */
lf_status run_prepare_files(kernel_run *run, lf_error *err);

void run_print_summary(FILE *out, const kernel_run *run);
file_writer run_write_report;

#endif

/* What the commands that make one file on one device have in common. */
#ifndef CLI_ONE_OUTPUT_H
#define CLI_ONE_OUTPUT_H

#include "cli/output_set.h"
#include "cli/progress.h"
#include "formats/shared_flags.h"

/* It comes first in a command's own struct of flags. */
typedef struct common_flags {
    option_value output, device, threads, pin, retune, quiet, help;
} common_flags;

/* clang-format off */
#define COMMON_ROWS(output_help) \
    {"output", 'o', .offset = offsetof(common_flags, output), .type = OPTION_TEXT, .argument = "FILE", .help = (output_help)}, \
    DEVICE_ROW(common_flags), THREADS_ROW(common_flags), PIN_ROW(common_flags), \
    RETUNE_ROW(common_flags), QUIET_ROW(common_flags), HELP_ROW(common_flags)
/* clang-format on */

typedef struct one_output {
    const common_flags *flags;
    output_set files;
    lf_device *device;
    lf_tuning tuning;
    progress_bar bar;
    lf_placement_report report;
    double start_ms;
} one_output;

/* Checks that the output can be written and is none of `inputs`. Follow it with one_output_end. */
lf_status one_output_begin(one_output *run, const common_flags *flags, input_paths inputs,
                           file_writer *write, void *user, lf_error *err);

/* Opens the device that the flags name, or else `name`, which may be nullptr. */
lf_status one_output_open_device(one_output *run, const char *name, lf_error *err);

/* Writes the file whole or not at all, unless `status` is a failure. */
lf_status one_output_write(one_output *run, lf_status status, lf_error *err);

/* False if a summary is unwanted, or would spoil the output. */
bool one_output_wants_summary(const one_output *run);
/* The summary's last lines. */
void one_output_print(const one_output *run);

void one_output_end(one_output *run);

#endif

/* What the commands that make one file on one device have in common. */
#ifndef CLI_ONE_OUTPUT_H
#define CLI_ONE_OUTPUT_H

#include "base/option.h"
#include "cli/output_set.h"
#include "cli/progress.h"

/* It comes first in a command's own struct of flags. */
typedef struct common_flags {
    option_value unused, output, device, threads, pin, retune, quiet, help;
} common_flags;

#define COMMON_FLAG(name, ...) {.flag = #name, .offset = offsetof(common_flags, name), __VA_ARGS__}
#define AS_SWITCH .type = OPTION_WHOLE, .max = 1, .bare = "1"

/* clang-format off */
#define COMMON_ROWS(output_help) \
    COMMON_FLAG(output, .letter = 'o', .type = OPTION_TEXT, .argument = "FILE", .help = (output_help)), \
    COMMON_FLAG(device, .type = OPTION_TEXT, .argument = "NAME", .help = "cpu, cuda[:N] or opencl[:N]"), \
    COMMON_FLAG(threads, .type = OPTION_WHOLE, .max = 4096, .argument = "N", .help = "on the CPU; 0 means all"), \
    COMMON_FLAG(pin, .type = OPTION_TEXT, .argument = "LIST", .help = "placements to fix, as the summary prints them"), \
    COMMON_FLAG(retune, AS_SWITCH, .help = "measure the placements, whatever the cache holds"), \
    COMMON_FLAG(quiet, .letter = 'q', AS_SWITCH, .help = "print no summary"), \
    COMMON_FLAG(help, .letter = 'h', AS_SWITCH, .help = "print this")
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

/* The command line of a command that takes a user's kernel: KERNEL.c NAME=SPEC... and flags. */
#ifndef CLI_KERNEL_FLAGS_H
#define CLI_KERNEL_FLAGS_H

#include "base/option.h"
#include "formats/bindings.h"

typedef struct kernel_flags {
    option_value help, items, seed, device, threads, pin, tag, unchecked;
    const char *path; /* Of the kernel. nullptr only with --help. */
    const char **words;
    size_t word_count;
} kernel_flags;

/* `own` lists the command's other flags, which are resolved into the zeroed struct `own_values`.
 * Call kernel_flags_free even after a failure. */
lf_status kernel_flags_parse(int argc, char **argv, const option_table *own, void *own_values,
                             kernel_flags *flags, lf_error *err);
void kernel_flags_free(kernel_flags *flags);

/* Describes the specs and all the flags. */
void kernel_flags_print_help(const option_table *own, FILE *out);

lf_status kernel_flags_load(const kernel_flags *flags, lf_kernel **kernel, lf_error *err);
lf_status kernel_flags_open_device(const kernel_flags *flags, lf_device **device, lf_error *err);

/* Both point into `flags`. */
binding_request kernel_flags_request(const kernel_flags *flags);
lf_kernel_params kernel_flags_params(const kernel_flags *flags, uint64_t items);

#endif

/* What `lightfast lookup` was asked for, and its arrays. */
#ifndef CLI_LOOKUP_H
#define CLI_LOOKUP_H

#include "cli/one_output.h"
#include "formats/npy.h"

#include <lightfast/lookup.h>

enum { MOST_INPUTS = 3 };

typedef struct lookup_flags {
    common_flags common;
    option_value mode, rows, left, right, minlength;
    lf_lookup_job job;
    const char *paths[MOST_INPUTS];
    size_t path_count;
} lookup_flags;

/* With --help it fills in no more than that. */
lf_status lookup_flags_parse(int argc, char **argv, lookup_flags *flags, lf_error *err);
void lookup_print_help(void);

#endif

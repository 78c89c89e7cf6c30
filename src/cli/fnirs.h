/* What `lightfast fnirs` was asked for. */
#ifndef CLI_FNIRS_H
#define CLI_FNIRS_H

#include "cli/one_output.h"
#include "formats/fnirs_write.h"

typedef struct fnirs_flags {
    common_flags common;
    option_value head, tissues, optodes, channels, units, max_move, max_distance;
    option_value radius, aperture, photons, target_error, seed, max_time, bins, roulette;
    option_value tof, maps, placed;
    const char *unit; /* nullptr unless it is given. */
    lf_fnirs_params params;
} fnirs_flags;

/* With --help it fills in no more than that. */
lf_status fnirs_flags_parse(int argc, char **argv, fnirs_flags *flags, lf_error *err);
void fnirs_print_help(void);

/* What is known before the run, so that a user can stop a long one that is wrong. */
void fnirs_print_probe(const fnirs_job *job);
void fnirs_print_results(const fnirs_output *output);
/* What should not pass unseen, even with no summary. It goes to stderr. */
void fnirs_warn_of_probe(const fnirs_job *job);
void fnirs_warn_of_results(const fnirs_output *output);

#endif

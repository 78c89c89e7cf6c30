/* What the parts of `lightfast probe` share. */
#ifndef CLI_PROBE_H
#define CLI_PROBE_H

#include "cli/output_set.h"

#include <lightfast/probe.h>

typedef struct probe_run {
    lf_device *device;
    lf_probe_result *result;
} probe_run;

void probe_print(FILE *out, const probe_run *run);
/* Both take the probe_run as `user`. */
file_writer probe_write_json, probe_write_svg;

#endif

/* What the parts of `lightfast photon` share. */
#ifndef CLI_PHOTON_H
#define CLI_PHOTON_H

#include "cli/output_set.h"
#include "formats/job_read.h"
#include "formats/output.h"

/* Milliseconds. The device opens while the input is read and the scene is prepared. */
typedef struct photon_times {
    double start, write_start; /* Moments. */
    double read, prepare, device;
} photon_times;

/* Ties a format's writer to what it writes. */
typedef struct bound_writer {
    output_writer *write;
    photon_output *output;
} bound_writer;

typedef struct photon_run {
    photon_flags flags;
    photon_job job;
    lf_device *device;
    lf_scene *scene;
    lf_cavities cavities;
    job_results results;
    photon_output output;
    output_set files;
    bound_writer writers[MOST_OUTPUTS];
    photon_times times;
} photon_run;

/* Fills `files` from as much of the job as is known. */
lf_status photon_name_files(photon_run *run, lf_error *err);

bool photon_dumps_to_stdout(const photon_job *job);

double photon_speed_per_ms(const lf_result *result);

void photon_print_summary(FILE *out, const photon_run *run);

/* Takes the photon_run as `user`. */
file_writer photon_write_report;

#endif

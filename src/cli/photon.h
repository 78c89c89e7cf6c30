/* What the parts of `lightfast photon` share. */
#ifndef CLI_PHOTON_H
#define CLI_PHOTON_H

#include "cli/output_set.h"
#include "cli/photon_scale.h"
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
    job_content content;
} bound_writer;

typedef struct photon_run {
    photon_flags flags;
    photon_scale scale;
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

static inline input_paths photon_inputs(const photon_job *job)
{
    return (input_paths){(const char *const *)job->inputs.items, job->inputs.count};
}

/* Fills `files` from as much of the job as is known. */
lf_status photon_name_files(photon_run *run, lf_error *err);

/* Settles the file of detected photons, which depends on the mesh, once there is a scene. */
lf_status photon_settle_files(photon_run *run, lf_error *err);

bool photon_dumps_to_stdout(const photon_job *job);

double photon_speed_per_ms(const lf_result *result);

void photon_print_summary(FILE *out, const photon_run *run);

void photon_print_traces(FILE *out, const photon_run *run);

/* The summary's rows on readings and the target. */
void photon_print_readings(FILE *out, const photon_run *run);

/* Whose a reading is. */
typedef struct reading_place {
    size_t detector; /* From 0. The count of detectors stands for the faces or the wide field. */
    size_t share;    /* From 0. */
    const char *share_name; /* "source", "pattern", or nullptr if there are no shares. */
} reading_place;

reading_place photon_place_reading(const photon_run *run, size_t index);

/* Whether a reading is less precise than the target asks. */
bool photon_is_targeted(const photon_run *run, size_t index);
bool photon_falls_short(const photon_run *run, const lf_reading *reading);

/* How far the light lags behind the source's modulation, from 0 to 2 pi. */
double photon_phase_lag(const lf_reading *reading);

/* Takes the photon_run as `user`. */
file_writer photon_write_report;

#endif

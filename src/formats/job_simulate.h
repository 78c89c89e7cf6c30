/* From a loaded job and its scene to all that the job asks for. Nothing is printed or written. */
#ifndef FORMATS_JOB_SIMULATE_H
#define FORMATS_JOB_SIMULATE_H

#include "formats/job.h"

#include <lightfast/dose.h>

/* The arrays that have a field's layout. */
typedef enum job_content {
    CONTENT_FIELD,   /* The output type's values: the run's field, or the first adjoint product. */
    CONTENT_SECOND,  /* The second product of an adjoint pair. */
    CONTENT_ERRORS,  /* The field's standard errors. */
    CONTENT_SURFACE, /* A mesh's reflectance, with result->faces for cells. */
    CONTENT_IMAGE,   /* The weight that left by each pixel of a wide-field detector. */
    JOB_CONTENTS
} job_content;

typedef struct job_field {
    const float *values; /* nullptr if the job has none. */
    lf_field_shape shape;
    size_t count;
} job_field;

/* Positions in records and trajectories are in voxel indices, and faces are in MMC's order. */
typedef struct job_results {
    lf_result *result;
    job_field fields[JOB_CONTENTS]; /* They point into the other members. */
    lf_adjoint products[2];
    float *image;
    lf_trajectories trajectories;
    lf_dose dose;
} job_results;

/* Stands in for lf_run. It leaves *out nullptr if it has done only a part of the run. */
typedef lf_status job_runner(void *user, lf_device *device, const lf_scene *scene,
                             const lf_run_params *params, lf_result **out, lf_error *err);

/* How to run. Zeros mean the defaults. */
typedef struct job_control {
    lf_tuning tuning;
    lf_progress *progress;
    void *progress_user;
    job_runner *runner;
    void *runner_user;
} job_control;

/* `scene` is made from job->scene. Messages are in the input's terms.
 * Free *out with job_results_free whatever the status. */
lf_status job_simulate(const photon_job *job, lf_device *device, const lf_scene *scene,
                       job_control control, job_results *out, lf_error *err);
void job_results_free(job_results *results);

/* Parts of job_simulate. */

/* Gives a flag for each cell of job->region, to be freed. In job_target.c. */
lf_status job_flag_region(const photon_job *job, const lf_scene *scene, bool **out, lf_error *err);

/* The same for each reading, of which a target asks for those that job_targets_source allows. */
lf_status job_flag_readings(const photon_job *job, const lf_scene *scene, bool **out,
                            lf_error *err);

/* Orders a mesh's reflectance. In job_as_mmc.c. */
void job_arrange_as_mmc(const photon_job *job, job_results *results);

/* The screen's pattern where a recorded photon left, and its image. In job_screen.c. */
float job_screen_factor(const photon_job *job, const lf_scene *scene, const lf_result *result,
                        size_t row);
lf_status job_screen_image(const photon_job *job, const lf_scene *scene, job_results *results,
                           lf_error *err);

#endif

#include "formats/job_simulate.h"

#include "base/error.h"
#include "formats/job_read.h"

#include <stdlib.h>

static lf_status check_dose(const lf_scene *scene, lf_error *err)
{
    lf_error cause;
    if (!lf_dose_check(scene, &cause)) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%s; use -M s -C 0", cause.message);
}

lf_status job_simulate(const photon_job *job, lf_device *device, const lf_scene *scene,
                       job_control control, job_results *out, lf_error *err)
{
    *out = (job_results){0};
    lf_run_params params = job->run;
    params.save_field |= job->png_path || job->save_dose;
    params.tuning = control.tuning;
    params.progress = control.progress;
    params.progress_user = control.progress_user;
    lf_status status = job->save_dose ? check_dose(scene, err) : LF_OK;
    if (!status) status = lf_run(device, scene, &params, &out->result, err);
    if (!status && job->save_dose)
        status = lf_dose_measure(scene, &params, out->result, &out->dose, err);
    if (status) {
        job_locate_error(job, err);
        return status;
    }
    const lf_result *result = out->result;
    out->fields[CONTENT_FIELD] = (job_field){result->field, result->shape, result->field_count};
    return LF_OK;
}

void job_results_free(job_results *results)
{
    lf_result_free(results->result);
    for (size_t i = 0; i < COUNT(results->products); i++)
        free(results->products[i].values);
    free(results->trajectories.points);
    lf_dose_free(&results->dose);
    *results = (job_results){0};
}

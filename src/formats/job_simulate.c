#include "formats/job_simulate.h"

#include "base/error.h"
#include "formats/job_read.h"
#include "formats/output.h"

#include <stdlib.h>

static lf_status check_dose(const photon_job *job, const lf_scene *scene, lf_error *err)
{
    if (job->run.separate_sources || job->scene.source.pattern_sets > 1)
        return FAIL(err, LF_ERR_INPUT, "dose: needs one field, not one for each source or pattern");
    if (job->run.quantity > LF_ENERGY || (job->run.omega > 0 && job->run.quantity != LF_ENERGY))
        return FAIL(err, LF_ERR_INPUT,
                    "dose: needs the output type x, f or e, and a steady source");
    lf_error cause;
    if (!lf_dose_check(scene, &cause)) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%s; use -M s -C 0", cause.message);
}

static lf_status check(const photon_job *job, const lf_scene *scene, lf_error *err)
{
    lf_status status = job->save_dose ? check_dose(job, scene, err) : LF_OK;
    for (size_t i = 0; i < job->product_count && !status; i++)
        status = lf_adjoint_check(scene, job->products[i], err);
    if (status || lf_scene_describe(scene)->detects) return status;
    if (job_retraces(job))
        return FAIL(err, LF_ERR_INPUT, "detectors: there are none, so no photon can be retraced");
    if (job->run.target.error > 0 && !job->region.given)
        return FAIL(err, LF_ERR_INPUT, "target: there is no detector; add one, or --target-region");
    return LF_OK;
}

static lf_run_params choose_params(const photon_job *job, job_control control)
{
    lf_run_params params = job->run;
    params.save_field |= job->png_path || job->save_dose || params.save_errors ||
                         job->region.given ||
                         (job->dialect == DIALECT_MMC && params.save_reflectance);
    params.save_arrivals |= job->save_seeds || job->screen.save_image ||
                            (job->save_detected && job_source_count(job) > 1);
    if (job->screen.save_image) params.columns |= LF_COLUMN_POSITION;
    /* The readings need no records. */
    if (!job->save_detected && !params.save_arrivals && !job_retraces(job)) params.max_records = 1;
    params.tuning = control.tuning;
    params.progress = control.progress;
    params.progress_user = control.progress_user;
    return params;
}

static lf_status run_first(job_control control, lf_device *device, const lf_scene *scene,
                           const lf_run_params *params, lf_result **out, lf_error *err)
{
    return control.runner ? control.runner(control.runner_user, device, scene, params, out, err)
                          : lf_run(device, scene, params, out, err);
}

/* The second run launches only photons that were detected, so the first tells of the light. */
static void take_totals(lf_result *second, lf_result *first)
{
    const lf_result own = *second;
    second->photons = first->photons;
    second->energy = first->energy;
    second->detected = first->detected;
    second->target_met = first->target_met;
    second->target_error = first->target_error;
    second->worst_reading = first->worst_reading;
    second->transport_ms += first->transport_ms;
    second->shares = first->shares;
    second->readings = first->readings;
    first->shares = own.shares;
    first->readings = own.readings;
}

/* A first run finds where each photon leaves, and so its factor in the second. */
static lf_status run_patterned(const photon_job *job, job_control control, lf_device *device,
                               const lf_scene *scene, lf_run_params params, lf_result **out,
                               lf_error *err)
{
    lf_run_params first = params;
    first.quantity = LF_FLUENCE;
    first.retraced_detector = LF_POOLED;
    first.save_field = false;
    first.save_arrivals = true;
    first.columns = LF_COLUMN_POSITION;
    lf_result *found;
    lf_status status = run_first(control, device, scene, &first, &found, err);
    if (status || !found) return status;
    size_t count = found->record_count;
    lf_ticket *tickets = malloc((count + 1) * sizeof *tickets);
    float *factors = malloc((count + 1) * sizeof *factors);
    if (!count) status = FAIL(err, LF_ERR_INPUT, "detectors: no photon reached one");
    if (!tickets || !factors) status = FAIL(err, LF_ERR_MEMORY, "no memory for %zu photons", count);
    for (size_t row = 0; row < count && !status; row++) {
        tickets[row] = found->arrivals[row].ticket;
        factors[row] = job_screen_factor(job, scene, found, row);
    }
    params.tickets = tickets;
    params.ticket_count = count;
    params.ticket_factors = factors;
    params.target = (lf_target){};
    if (!status) status = lf_run(device, scene, &params, out, err);
    if (!status) take_totals(*out, found);
    lf_result_free(found);
    free(tickets);
    free(factors);
    return status;
}

static void to_voxel_indices(const photon_job *job, const lf_scene *scene, job_results *results)
{
    lf_result *result = results->result;
    column_span exit = output_columns(scene, result, LF_COLUMN_POSITION);
    for (size_t axis = 0; axis < 3; axis++) {
        float edge = (float)job_edge(job, axis);
        if (edge == 1) continue;
        for (size_t row = 0; exit.width && row < result->record_count; row++)
            result->records[row * result->record_width + exit.first + axis] /= edge;
        for (size_t i = 0; i < results->trajectories.count; i++)
            results->trajectories.points[i].position[axis] /= edge;
    }
}

static lf_status derive(const photon_job *job, const lf_scene *scene, const lf_run_params *params,
                        job_results *out, lf_error *err)
{
    lf_result *result = out->result;
    out->fields[CONTENT_FIELD] = (job_field){result->field, result->shape, result->field_count};
    out->fields[CONTENT_ERRORS] = (job_field){result->errors, result->shape, result->field_count};
    if (job->dialect == DIALECT_MMC) job_arrange_as_mmc(job, out);
    lf_status status = job->screen.save_image ? job_screen_image(job, scene, out, err) : LF_OK;
    for (size_t i = 0; i < job->product_count && result->field && !status; i++) {
        lf_adjoint *product = &out->products[i];
        status = lf_adjoint_multiply(scene, params, result, job->detector_sources, job->products[i],
                                     product, err);
        out->fields[CONTENT_FIELD + i] =
            (job_field){product->values, product->shape, product->count};
    }
    if (!status && job->save_dose) status = lf_dose_measure(scene, params, result, &out->dose, err);
    to_voxel_indices(job, scene, out);
    return status;
}

lf_status job_simulate(const photon_job *job, lf_device *device, const lf_scene *scene,
                       job_control control, job_results *out, lf_error *err)
{
    *out = (job_results){};
    lf_run_params params = choose_params(job, control);
    bool *region = nullptr, *readings = nullptr;
    lf_status status = check(job, scene, err);
    if (!status && job->region.given) status = job_flag_region(job, scene, &region, err);
    if (!status && job->product_count) status = job_flag_readings(job, scene, &readings, err);
    params.target.region = region;
    params.target.readings = readings;
    if (!status)
        status = job->screen.pattern
                     ? run_patterned(job, control, device, scene, params, &out->result, err)
                     : run_first(control, device, scene, &params, &out->result, err);
    if (out->result && job->most_waypoints) {
        params.photons = out->result->photons;
        params.progress = nullptr;
        status = lf_trace(device, scene, &params, job->most_waypoints, &out->trajectories, err);
    }
    if (!status && out->result) status = derive(job, scene, &params, out, err);
    free(region);
    free(readings);
    if (status) job_locate_error(job, err);
    return status;
}

void job_results_free(job_results *results)
{
    lf_result_free(results->result);
    for (size_t i = 0; i < COUNT(results->products); i++)
        free(results->products[i].values);
    free(results->image);
    free(results->trajectories.points);
    lf_dose_free(&results->dose);
    *results = (job_results){};
}

/* What the field holds, and which other settings can go with that. */
#include "formats/job_loader.h"

#include <math.h>
#include <string.h>

static lf_status refuse(const option_value *value, const char *cause, lf_error *err)
{
    return option_blame(value, FAIL(err, LF_ERR_INPUT, "%s", cause), err);
}

static lf_status read_omega(const settings *given, lf_run_params *run, lf_error *err)
{
    double omega = given->omega.number, by_frequency = 2 * M_PI * given->frequency.number;
    run->omega = omega > 0 ? omega : by_frequency;
    if (by_frequency == 0 || fabs(run->omega - by_frequency) <= 1e-6 * by_frequency) return LF_OK;
    return refuse(&given->frequency, "contradicts Forward.Omega; give one of them", err);
}

/* The quantity of a type that is not an adjoint one. */
static lf_quantity quantity_of(const option_value *type, job_dialect dialect, bool replayed)
{
    if (type->number == OUTPUT_RF) return replayed ? LF_JACOBIAN_RF : LF_FLUX;
    bool path = dialect == DIALECT_MMC && strcmp(type->text, "l") == 0;
    return path ? LF_JACOBIAN : (lf_quantity)type->number;
}

bool job_replay_retraces(const job_loader *loader)
{
    const option_value *type = &loader->given.quantity;
    return type->number < OUTPUT_ADJOINT &&
           quantity_of(type, loader->job->dialect, true) >= LF_JACOBIAN;
}

static lf_status read_type(const option_value *type, photon_job *job, lf_error *err)
{
    lf_run_params *run = &job->run;
    int value = (int)type->number;
    for (lf_adjoint_kind kind = 0; kind < LF_ADJOINT_KINDS; kind++)
        if (value & (OUTPUT_ADJOINT << kind)) job->products[job->product_count++] = kind;
    run->quantity = job->product_count ? LF_FLUENCE : quantity_of(type, job->dialect, run->tickets);
    if (strcmp(type->text, "flux") == 0)
        job_note(job, "the output type \"flux\" gives fluence, as MCX and MMC read only its first "
                      "letter; for the fluence rate use \"x\"");
    bool modulated = value == OUTPUT_RF || value == LF_JACOBIAN_RF || value == LF_SCATTERS_RF;
    if (!modulated || run->omega > 0) return LF_OK;
    return refuse(type, "RF output needs Optode.Source.Frequency or Forward.Omega", err);
}

static lf_status check_adjoint(const settings *given, const lf_run_params *run, lf_error *err)
{
    if (run->tickets) return refuse(&given->quantity, "adjoint output cannot be replayed", err);
    if (given->t0.number > 0)
        return refuse(&given->t0, "must be 0 for adjoint output, which multiplies whole fluences",
                      err);
    if (run->scaling == LF_SCALE_NONE)
        return refuse(&given->normalize, "adjoint output has no raw sums", err);
    if (given->surface_factor.number == 0) return LF_OK;
    return refuse(&given->surface_factor, "does not apply to adjoint output", err);
}

lf_status job_read_quantity(job_loader *loader, lf_error *err)
{
    static const lf_scaling scalings[] = {LF_SCALE_NONE, LF_SCALE_ALL, LF_SCALE_POSITIVE};
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    lf_run_params *run = &job->run;
    run->scaling = scalings[(int)given->normalize.number];
    run->save_reflectance = given->save_reflectance.number != 0;
    run->save_errors = given->save_errors.number != 0;
    lf_status status = read_omega(given, run, err);
    if (!status) status = read_type(&given->quantity, job, err);
    if (status) return status;
    if (job_retraces(job)) run->retraced_detector = (int)given->replay_detector.number;
    if (!job_retraces(job) && !run->tickets && given->replay_detector.number != 0)
        job_note(job, "ignored --replaydet: nothing is replayed or retraced");
    if (job_retraces(job) && given->t0.number > 0)
        job_note(job, "the field leaves out photons detected before T0; the readings count them");
    if (run->tickets)
        job_note(job, "shares and readings are of the replayed photons, not of the first run's");
    if (!job_retraces(job) && !job->product_count) return LF_OK;

    const option_value *extras[] = {&given->save_errors, &given->save_reflectance, &given->dose,
                                    &given->target_region};
    for (size_t i = 0; i < COUNT(extras); i++)
        if (extras[i]->number != 0 || (extras[i] == &given->target_region && extras[i]->given))
            return refuse(extras[i], "does not apply to retraced or adjoint output", err);
    return job->product_count ? check_adjoint(given, run, err) : LF_OK;
}

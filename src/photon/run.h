/* The steps of a run, which whole runs, shards and merges share. */
#ifndef PHOTON_RUN_H
#define PHOTON_RUN_H

#include "photon/checkpoint.h"
#include "photon/crew.h"
#include "photon/precision.h"

typedef struct light_run {
    lf_device *device;
    const lf_run_params *params;
    const lf_scale *scale;
    const lf_team *team; /* Until it is dismissed. */
    pass pass;
    crew crew;
    batches batches;
    checkpoints checkpoints;
    photon_range range;    /* Its share of the photons. Those before crew.dealer.next are done. */
    double earlier_ms, ms; /* Of transport, before this sitting and in it. */
    identity identity;
    bool identified;
} light_run;

static inline bool has_second_pass(const lf_run_params *params)
{
    return is_retraced(params->quantity) && params->save_field;
}

const lf_run_params *run_params_or_defaults(const lf_run_params *params);

/* The pass that follows the light. Call pass_free even after a failure. */
lf_status run_begin_pass(pass *p, const lf_device *device, const lf_scene *scene,
                         const lf_run_params *params, lf_error *err);

/* Checks all that it can with no work. `params` and `scale` may be nullptr. Always call run_end. */
lf_status run_prepare(light_run *run, lf_device *device, const lf_scene *scene,
                      const lf_run_params *params, const lf_scale *scale, lf_error *err);
/* Readies the devices for `range`, and resumes if asked. */
lf_status run_start(light_run *run, lf_error *err);
/* Follows the photons before `end`, with checkpoints on the way. */
lf_status run_advance(light_run *run, uint64_t end, lf_error *err);
/* Follows the rest of them, and makes the result. */
lf_status run_complete(light_run *run, lf_result **out, lf_error *err);
void run_end(light_run *run);

/* It is worked out at the first call. */
const identity *run_identity(light_run *run);

#endif

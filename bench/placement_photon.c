/* Lets bench/placement.py run a scene file many times in one process. Starting `lightfast photon`
 * on a GPU takes several times as long as a run that is worth timing. */
#include "base/error.h"
#include "formats/job_read.h"

#include <stdlib.h>

typedef struct loaded_scene {
    photon_flags flags;
    photon_job job;
    lf_scene *scene;
} loaded_scene;

LF_API void bench_scene_free(loaded_scene *s);
/* Takes the arguments of `lightfast photon`, which must outlive the scene. */
LF_API lf_status bench_scene_load(int argc, char **argv, loaded_scene **out, lf_error *err);
/* With no photons it only compiles. The report's run_ms is the time of transport. */
LF_API lf_status bench_scene_run(lf_device *device, const loaded_scene *s, uint64_t photons,
                                 const lf_tuning *tuning, lf_placement_report *report,
                                 lf_error *err);

void bench_scene_free(loaded_scene *s)
{
    if (!s) return;
    lf_scene_free(s->scene);
    job_free(&s->job);
    free(s);
}

lf_status bench_scene_load(int argc, char **argv, loaded_scene **out, lf_error *err)
{
    loaded_scene *s = *out = calloc(1, sizeof *s);
    if (!s) return FAIL(err, LF_ERR_MEMORY, "no memory for a scene");
    lf_status status = photon_flags_parse(argc, argv, &s->flags, err);
    if (!status) status = job_load(&s->flags, &s->job, nullptr, nullptr, err);
    return status ? status : lf_scene_create(&s->job.scene, &s->scene, err);
}

static bool cancel(void *, uint64_t, uint64_t)
{
    return false;
}

lf_status bench_scene_run(lf_device *device, const loaded_scene *s, uint64_t photons,
                          const lf_tuning *tuning, lf_placement_report *report, lf_error *err)
{
    lf_run_params params = s->job.run;
    params.photons = photons ? photons : 1;
    params.tuning = *tuning;
    if (!photons) params.progress = cancel;
    lf_result *result;
    lf_status status = lf_run(device, s->scene, &params, &result, err);
    if (status) return status == LF_ERR_CANCELLED ? LF_OK : status;
    *report = result->placement;
    report->run_ms = result->transport_ms;
    lf_result_free(result);
    return LF_OK;
}

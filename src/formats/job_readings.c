/* The readings that a target is asked of. */
#include "base/error.h"
#include "formats/job_simulate.h"
#include "photon/detections.h"

#include <stdlib.h>

lf_status job_flag_readings(const photon_job *job, const lf_scene *scene, bool **out, lf_error *err)
{
    size_t row = detections_per_row(scene), count = row * job_source_count(job);
    bool *flags = *out = calloc(count, sizeof *flags);
    if (!flags) return FAIL(err, LF_ERR_MEMORY, "no memory for the target's readings");
    for (size_t i = 0; i < count; i++)
        flags[i] = job_targets_source(job, i / row);
    return LF_OK;
}

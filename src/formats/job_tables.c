/* Tables of angles: the phase function, and the launch angle. */
#include "formats/job_loader.h"

static lf_status read_table(const option_value *value, const float **entries, size_t *count,
                            lf_error *err)
{
    if (!value->given) return LF_OK;
    json_array table;
    lf_status status = json_array_read(value->tree, LF_MAX_TABLE_VALUES, &table, err);
    if (!status) status = json_array_to_floats(&table, err);
    *entries = table.data;
    *count = table.count;
    return option_blame(value, status, err);
}

lf_status job_read_tables(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    lf_scene_def *scene = &loader->job->scene;
    lf_source *first = &scene->source;
    lf_status status =
        read_table(&given->phase_table, &scene->phase_cosines, &scene->phase_count, err);
    if (!status) status = read_table(&given->angle_table, &first->angles, &first->angle_count, err);
    for (size_t i = 0; first->angles && i < job_source_count(loader->job); i++) {
        /* With a table, the fourth value of Dir is no focus, but says how to use it. */
        lf_source *source = job_source(loader->job, i);
        source->angles = first->angles;
        source->angle_count = first->angle_count;
        source->angles_discrete = source->focus > 0;
        source->angles_add = !(source->focus >= 0 && source->focus < 1.5);
        source->focus = 0;
    }
    return status;
}

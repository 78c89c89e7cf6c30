/* Detected photons and trajectories as JData: one array for each group of columns. */
#include "formats/jdata_write.h"

#include "base/error.h"

typedef struct column_group {
    const lf_result *result;
    column_span span;
} column_group;

static void fill_group(const array_view *array, size_t first, size_t count, void *values)
{
    const column_group *group = array->source;
    size_t row = first / group->span.width, column = first % group->span.width;
    const float *records = group->result->records + group->span.first;
    for (size_t i = 0; i < count; i++) {
        float value = records[row * group->result->record_width + column];
        if (array->type == VALUE_FLOAT)
            ((float *)values)[i] = value;
        else
            ((uint32_t *)values)[i] = (uint32_t)(int64_t)value; /* A face's -1 wraps, as in MCX. */
        if (++column == group->span.width) {
            column = 0;
            row++;
        }
    }
}

static void fill_sources(const array_view *array, size_t first, size_t count, void *values)
{
    const lf_arrival *arrivals = array->source;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)values)[i] = arrivals[first + i].source + 1;
}

static void put_table(cJSON *object, const char *name, const array_view *array, size_t width,
                      const photon_job *job)
{
    json_put(object, name,
             jdata_new_array(array, (size_t[]){array->count / width, width}, 2, false, job->zip));
}

static void put_info(cJSON *info, const photon_output *output)
{
    const lf_result *result = output->results->result;
    const lf_scene_def *scene = &output->job->scene;
    json_put_count(info, "Version", 1);
    json_put_count(info, "MediaNum", output_media_count(output));
    json_put_count(info, "DetNum", scene->detector_count);
    json_put_count(info, "ColumnNum", result->record_width);
    json_put_count(info, "TotalPhoton", result->photons);
    json_put_count(info, "DetectedPhoton", result->detected);
    json_put_count(info, "SavedPhoton", result->record_count);
    cJSON_AddNumberToObject(info, "LengthUnit", scene->unit_mm);
    json_put_count(info, "SeedByte", output->job->save_seeds ? sizeof(lf_ticket) : 0);
    cJSON_AddNumberToObject(info, "Normalizer", result->normalizer);
    json_put_count(info, "Repeat", 1);
    json_put_count(info, "SrcNum", lf_scene_describe(output->scene)->pattern_sets);
    json_put_count(info, "SaveDetFlag", result->columns);
    json_put_count(info, "TotalSource", job_source_count(output->job));
    cJSON *media = cJSON_AddArrayToObject(info, "Media");
    for (size_t i = 0; i < scene->media_count; i++)
        json_put(media, nullptr, json_new_medium(&scene->media[i]));
}

lf_status jdat_write(FILE *stream, photon_output *output, lf_error *err)
{
    static const char *const names[RECORD_GROUPS] = {"detid", "nscat", "ppath", "mom",
                                                     "p",     "v",     "w0"};
    cJSON *root = cJSON_CreateObject(), *data = cJSON_AddObjectToObject(root, "MCXData");
    put_info(cJSON_AddObjectToObject(data, "Info"), output);
    cJSON *photons = cJSON_AddObjectToObject(data, "PhotonData");

    const photon_job *job = output->job;
    const lf_result *result = output->results->result;
    const size_t rows = result->record_count;
    unsigned integers = LF_COLUMN_DETECTOR | LF_COLUMN_SCATTERS;
    if (job->scene.source.pattern_sets > 1) integers |= LF_COLUMN_WEIGHT;
    column_group groups[RECORD_GROUPS];
    array_view arrays[RECORD_GROUPS + 2], *next = arrays;
    for (unsigned bit = 0; bit < RECORD_GROUPS; bit++) {
        column_span span = output_columns(output->scene, result, 1U << bit);
        if (!span.width) continue;
        groups[bit] = (column_group){result, span};
        *next = (array_view){integers >> bit & 1 ? VALUE_UINT32 : VALUE_FLOAT, rows * span.width,
                             &groups[bit], fill_group};
        put_table(photons, names[bit], next++, span.width, job);
    }
    if (job_source_count(job) > 1) {
        *next = (array_view){VALUE_UINT32, rows, result->arrivals, fill_sources};
        put_table(photons, "srcid", next++, 1, job);
    }
    if (job->save_seeds) {
        *next = output_seeds(result, 0, rows);
        put_table(photons, "seed", next, sizeof(lf_ticket), job);
    }
    return jdata_writer_for(job->format)(stream, root, arrays, output, err);
}

typedef struct waypoint_group {
    const photon_output *output;
    column_span span;
} waypoint_group;

static void fill_waypoints(const array_view *array, size_t first, size_t count, void *values)
{
    const waypoint_group *group = array->source;
    for (size_t i = first; i < first + count; i++) {
        uint32_t words[POINT_COLUMNS];
        output_waypoint(group->output, i / group->span.width, words);
        ((uint32_t *)values)[i - first] = words[group->span.first + i % group->span.width];
    }
}

lf_status traj_write(FILE *stream, photon_output *output, lf_error *err)
{
    const lf_trajectories *paths = &output->results->trajectories;
    cJSON *root = cJSON_CreateObject(), *data = cJSON_AddObjectToObject(root, "MCXData");
    cJSON *info = cJSON_AddObjectToObject(data, "Info");
    put_info(info, output);
    json_set_path(info, "ColumnNum", cJSON_CreateNumber(POINT_COLUMNS));
    json_set_path(info, "TotalPhoton", cJSON_CreateNumber((double)paths->photons));
    json_set_path(info, "SavedPhoton", cJSON_CreateNumber((double)paths->count));
    cJSON *columns = cJSON_AddObjectToObject(data, "Trajectory");

    bool mmc = output->job->dialect == DIALECT_MMC;
    const char *const names[] = {"photonid", "p", "w0", mmc ? "eid" : "srcid"};
    const value_type types[] = {VALUE_UINT32, VALUE_FLOAT, VALUE_FLOAT,
                                mmc ? VALUE_UINT32 : VALUE_FLOAT};
    const waypoint_group groups[] = {
        {output, {0, 1}}, {output, {1, 3}}, {output, {4, 1}}, {output, {5, 1}}};
    array_view arrays[COUNT(groups)];
    for (size_t i = 0; i < COUNT(groups); i++) {
        size_t width = groups[i].span.width;
        arrays[i] = (array_view){types[i], paths->count * width, &groups[i], fill_waypoints};
        put_table(columns, names[i], &arrays[i], width, output->job);
    }
    return jdata_writer_for(output->job->format)(stream, root, arrays, output, err);
}

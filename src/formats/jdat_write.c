/* Detected photons as JData: one array for each group of columns. */
#include "formats/jdata_write.h"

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
    json_put_count(info, "SeedByte", 0);
    cJSON_AddNumberToObject(info, "Normalizer", result->normalizer);
    json_put_count(info, "Repeat", 1);
    json_put_count(info, "SrcNum", 1);
    json_put_count(info, "SaveDetFlag", result->columns);
    json_put_count(info, "TotalSource", 1);
    cJSON *media = cJSON_AddArrayToObject(info, "Media");
    for (size_t i = 0; i < scene->media_count; i++)
        json_put(media, NULL, json_new_medium(&scene->media[i]));
}

lf_status jdat_write(FILE *stream, photon_output *output, lf_error *err)
{
    static const char *const names[RECORD_GROUPS] = {"detid", "nscat", "ppath", "mom",
                                                     "p",     "v",     "w0"};
    cJSON *root = cJSON_CreateObject(), *data = cJSON_AddObjectToObject(root, "MCXData");
    put_info(cJSON_AddObjectToObject(data, "Info"), output);
    cJSON *photons = cJSON_AddObjectToObject(data, "PhotonData");

    column_group groups[RECORD_GROUPS];
    array_view arrays[RECORD_GROUPS];
    for (unsigned bit = 0, used = 0; bit < RECORD_GROUPS; bit++) {
        unsigned flag = 1U << bit;
        column_span span = output_columns(output, flag);
        if (!span.width) continue;
        size_t size[] = {output->results->result->record_count, span.width};
        bool integer = flag & (LF_COLUMN_DETECTOR | LF_COLUMN_SCATTERS);
        groups[used] = (column_group){output->results->result, span};
        arrays[used] = (array_view){integer ? VALUE_UINT32 : VALUE_FLOAT, size[0] * size[1],
                                    &groups[used], fill_group};
        json_put(photons, names[bit],
                 jdata_new_array(&arrays[used++], size, 2, false, output->job->zip));
    }
    return jdata_writer_for(output->job->format)(stream, root, arrays, output, err);
}

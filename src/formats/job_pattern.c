/* The weights of a pattern source. */
#include "formats/job_loader.h"

#include <stdlib.h>
#include <string.h>

static lf_status read_file(job_loader *loader, const char *name, json_array *weights, lf_error *err)
{
    const char *path;
    mapping file;
    lf_status status = job_find_input(loader, name, &path, err);
    if (!status) status = mapping_open(path, &file, err);
    if (status) return status;
    *weights = (json_array){.kind = NUMBER_REAL, .width = 4, .count = file.size / 4};
    if (file.size == 0 || file.size % 4 != 0)
        status = FAIL(err, LF_ERR_INPUT, "\"%s\" has %zu bytes, so it is not a list of float32",
                      path, file.size);
    else if ((weights->data = malloc(file.size)))
        memcpy(weights->data, file.data, file.size);
    else
        status = FAIL(err, LF_ERR_MEMORY, "no memory for \"%s\"", path);
    mapping_close(&file);
    return status;
}

lf_status job_read_weights(job_loader *loader, const cJSON *node, json_array *weights,
                           lf_error *err)
{
    return cJSON_IsString(node) ? read_file(loader, node->valuestring, weights, err)
                                : json_array_read(node, LF_MAX_VOXELS, weights, err);
}

/* MCX's files count the shared patterns either among the sides or apart from them. */
static lf_status check_count(const cJSON *pattern, size_t count, double sets, lf_error *err)
{
    static const char *const sides[] = {"Nx", "Ny", "Nz"};
    double cells = 1;
    for (size_t i = 0; i < COUNT(sides); i++) {
        double side = 1;
        if (!cJSON_HasObjectItem(pattern, sides[i])) continue;
        lf_status status = json_member_numbers(pattern, sides[i], &side, 1, err);
        if (status) return status;
        cells *= side;
    }
    if (!cJSON_HasObjectItem(pattern, "Nx") || cells == (double)count ||
        cells * sets == (double)count)
        return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "Data holds %zu values, but Nx * Ny * Nz is %g", count, cells);
}

static lf_status read_described(job_loader *loader, const cJSON *pattern, json_array *weights,
                                lf_error *err)
{
    static const char *const members[] = {"Nx", "Ny", "Nz", "Data", nullptr};
    lf_status status =
        job_check_members(loader->job, pattern, "Optode.Source.Pattern", members, err);
    if (status) return status;
    const cJSON *data = cJSON_GetObjectItem(pattern, "Data");
    if (!data) return FAIL(err, LF_ERR_INPUT, "Data is missing");
    status = job_read_weights(loader, data, weights, err);
    if (status) error_prefix(err, "Data");
    return status ? status
                  : check_count(pattern, weights->count, loader->given.pattern_sets.number, err);
}

static lf_status read_array(job_loader *loader, const cJSON *pattern, json_array *weights,
                            lf_error *err)
{
    lf_status status = json_array_read(pattern, LF_MAX_VOXELS, weights, err);
    if (status) return status;
    /* An axis more than the type has, in front, is that of the shared patterns. */
    lf_source *source = &loader->job->scene.source;
    size_t last = source->type == LF_SOURCE_PATTERN ? 2 : 3;
    if (weights->size[0] > 1 && weights->size[last] > 1 && source->pattern_sets <= 1)
        source->pattern_sets = weights->size[0];
    /* MCX takes the values as they are stored. MMC takes the first index as the first side. */
    return loader->job->dialect == DIALECT_MMC ? json_array_reorder(weights, true, err) : LF_OK;
}

lf_status job_read_pattern(job_loader *loader, lf_error *err)
{
    const option_value *given = &loader->given.pattern;
    lf_source *source = &loader->job->scene.source;
    const option_value *sets = &loader->given.pattern_sets;
    source->pattern_sets = (size_t)sets->number;
    if (source->type != LF_SOURCE_PATTERN && source->type != LF_SOURCE_PATTERN3D) {
        if (sets->number > 1)
            return option_blame(sets, FAIL(err, LF_ERR_INPUT, "only patterns can share photons"),
                                err);
        if (given->given)
            job_note(loader->job, "ignored Optode.Source.Pattern: the source's type is %s",
                     lf_source_name(source->type));
        return LF_OK;
    }
    if (!given->given) return option_blame(given, FAIL(err, LF_ERR_INPUT, "is missing"), err);

    json_array weights = {};
    bool described = cJSON_IsObject(given->tree) && !json_is_jdata(given->tree);
    lf_status status =
        (described ? read_described : read_array)(loader, given->tree, &weights, err);
    if (!status) status = json_array_to_floats(&weights, err);
    source->pattern = weights.data;
    for (size_t i = 0; i < job_source_count(loader->job); i++) {
        job_source(loader->job, i)->pattern = source->pattern;
        job_source(loader->job, i)->pattern_count = weights.count;
    }
    return option_blame(given, status, err);
}

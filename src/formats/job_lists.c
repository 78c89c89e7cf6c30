/* Media and detectors. Both are lists whose entries have four numbers, named or in a row. */
#include "formats/job_loader.h"
#include "formats/mesh_file.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_NUMBERS = 4 };

typedef struct list_form {
    const char *members[6]; /* The required ones first. nullptr ends them. */
    size_t widths[5];       /* Of the required ones. 0 ends them. */
    size_t most;
} list_form;

static lf_status read_entry(photon_job *job, const cJSON *entry, const char *place,
                            const list_form *form, double *numbers, lf_error *err)
{
    if (cJSON_IsArray(entry))
        return json_vector_read(entry, numbers, ENTRY_NUMBERS, ENTRY_NUMBERS, err);
    lf_status status = job_check_members(job, entry, place, form->members, err);
    for (size_t i = 0; form->widths[i] && !status; numbers += form->widths[i++])
        status = json_member_numbers(entry, form->members[i], numbers, form->widths[i], err);
    return status;
}

static lf_status read_entries(photon_job *job, const option_value *value, const list_form *form,
                              json_array *table, lf_error *err)
{
    /* MATLAB writes a list of one as the entry alone. */
    const cJSON *list = value->tree, *entry = cJSON_IsArray(list) ? list->child : list;
    size_t count = cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 1;
    double *numbers = calloc(count, ENTRY_NUMBERS * sizeof *numbers);
    *table = (json_array){.data = numbers,
                          .kind = NUMBER_REAL,
                          .width = sizeof *numbers,
                          .count = count * ENTRY_NUMBERS,
                          .rank = 2,
                          .size = {count, ENTRY_NUMBERS}};
    if (!numbers) return FAIL(err, LF_ERR_MEMORY, "no memory for %s", value->row->key);
    for (size_t i = 0; i < count; i++, entry = entry->next) {
        lf_status status =
            read_entry(job, entry, value->row->key, form, numbers + i * ENTRY_NUMBERS, err);
        if (status == LF_OK) continue;
        error_prefix(err, "%s: %s[%zu]", value->origin, value->row->key, i);
        return status;
    }
    return LF_OK;
}

/* Free table->data whatever the status. */
static lf_status read_list(photon_job *job, const option_value *value, const list_form *form,
                           json_array *table, lf_error *err)
{
    const cJSON *list = value->tree;
    bool plain = json_is_jdata(list) || (cJSON_IsArray(list) && cJSON_IsNumber(list->child));
    lf_status status =
        plain
            ? option_blame(value,
                           json_table_read(list, (size_t)ENTRY_NUMBERS * LF_MAX_MEDIA, table, err),
                           err)
            : read_entries(job, value, form, table, err);
    if (status) return status;
    if (table->size[1] != ENTRY_NUMBERS)
        status = FAIL(err, LF_ERR_INPUT, "needs rows of 4 numbers, not %zu", table->size[1]);
    else if (table->size[0] > form->most)
        status = FAIL(err, LF_ERR_INPUT, "has %zu entries, and the limit is %zu", table->size[0],
                      form->most);
    return option_blame(value, status, err);
}

static lf_status read_listed_media(job_loader *loader, lf_medium **media, size_t *count,
                                   lf_error *err)
{
    static const list_form form = {{"mua", "mus", "g", "n"}, {1, 1, 1, 1}, LF_MAX_MEDIA};
    json_array table;
    lf_status status = read_list(loader->job, &loader->given.media, &form, &table, err);
    if (!status) status = json_array_to_floats(&table, err);
    static_assert(sizeof(lf_medium) == ENTRY_NUMBERS * sizeof(float), "a row is a medium");
    *media = table.data;
    *count = table.size[0];
    return status;
}

static void convert_media_from_mmc(job_loader *loader, lf_medium *media, size_t count)
{
    photon_job *job = loader->job;
    const option_value *outside = &loader->given.outside_index;
    if (!job->media_path && media[0].n != (outside->given ? (float)outside->number : 1))
        job_note(job, "Forward.N0 and medium 0 disagree on the index outside; %s counts",
                 outside->given ? "N0" : "medium 0, unlike in MMC,");
    if (outside->given) media[0].n = (float)outside->number;
    for (size_t i = 1; i < count; i++)
        if (media[i].g < 0) job_note(job, "g below 0 scatters backwards; MMC would take it as 0");
}

lf_status job_read_media(job_loader *loader, lf_error *err)
{
    photon_job *job = loader->job;
    const option_value *listed = &loader->given.media;
    lf_medium *media = nullptr;
    lf_status status;
    if (listed->given) {
        status = read_listed_media(loader, &media, &job->scene.media_count, err);
    } else if (loader->given.mesh_id.given) {
        status = job_find_mesh_table(loader, "prop", &job->media_path, err);
        if (!status)
            status = mesh_file_read_media(job->media_path, &media, &job->scene.media_count, err);
        if (status) error_prefix(err, "%s: without Domain.Media", job->origin);
    } else {
        return option_blame(listed, FAIL(err, LF_ERR_INPUT, "is missing"), err);
    }
    job->scene.media = media;
    if (!status && job->dialect == DIALECT_MMC)
        convert_media_from_mmc(loader, media, job->scene.media_count);
    return status;
}

static lf_status store_detectors(job_loader *loader, const json_array *table, lf_error *err)
{
    lf_detector *detectors = calloc(table->size[0], sizeof *detectors);
    if (!detectors) return FAIL(err, LF_ERR_MEMORY, "no memory");
    loader->job->scene.detectors = detectors;
    loader->job->scene.detector_count = table->size[0];
    for (size_t i = 0; i < table->size[0]; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            detectors[i].position[axis] =
                json_array_at(table, i * ENTRY_NUMBERS + axis) - job_corner(loader);
        detectors[i].radius = json_array_at(table, i * ENTRY_NUMBERS + 3);
        if (detectors[i].radius < 0)
            return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: exclusion zones (R below 0)");
    }
    return LF_OK;
}

/* Dir and NA, which only a detector with named members can have. */
static lf_status read_aim(job_loader *loader, const cJSON *entry, lf_detector *detector,
                          lf_error *err)
{
    if (cJSON_HasObjectItem(entry, "NA")) {
        lf_status status = json_member_numbers(entry, "NA", &detector->aperture, 1, err);
        if (status) return status;
        if (!(detector->aperture > 0)) return FAIL(err, LF_ERR_INPUT, "NA: must be above 0");
    }
    const cJSON *given = cJSON_GetObjectItem(entry, "Dir");
    if (!given && loader->job->product_count)
        return FAIL(err, LF_ERR_INPUT,
                    "adjoint output needs its Dir, which points into the tissue");
    if (!given) return LF_OK;
    double direction[4] = {};
    lf_status status = json_vector_read(given, direction, 3, 4, err);
    if (status) error_prefix(err, "Dir");
    memcpy(detector->direction, direction, sizeof detector->direction);
    if (status || !job_lights_detectors(loader)) return status;
    return job_light_detector(loader->job, detector, direction[3], err);
}

static lf_status read_aims(job_loader *loader, lf_error *err)
{
    const option_value *listed = &loader->given.detectors;
    const lf_scene_def *scene = &loader->job->scene;
    const cJSON *list = listed->tree, *entry = cJSON_IsArray(list) ? list->child : list;
    for (size_t i = 0; i < scene->detector_count; i++) {
        lf_status status = read_aim(loader, entry, (lf_detector *)&scene->detectors[i], err);
        if (status) {
            error_prefix(err, "%s: %s[%zu]", listed->origin, listed->row->key, i);
            return status;
        }
        if (entry != list) entry = entry->next;
    }
    return LF_OK;
}

lf_status job_read_detectors(job_loader *loader, lf_error *err)
{
    static const list_form form = {{"Pos", "R", "Dir", "NA"}, {3, 1}, LF_MAX_DETECTORS};
    const option_value *listed = &loader->given.detectors;
    if (!listed->given && loader->job->product_count)
        return option_blame(listed, FAIL(err, LF_ERR_INPUT, "adjoint output needs one"), err);
    if (!listed->given) return LF_OK;
    json_array table;
    lf_status status = read_list(loader->job, listed, &form, &table, err);
    if (!status) status = option_blame(listed, store_detectors(loader, &table, err), err);
    free(table.data);
    if (!status) status = read_aims(loader, err);
    photon_job *job = loader->job;
    if (job_lights_detectors(loader) && job->detector_sources < job->scene.detector_count)
        job_note(job, "--srcid -2 lights only the detectors that have a Dir");
    return status;
}

/* The voxels: from a file, an inline array or shapes, with more shapes painted over them. */
#include "base/system.h"
#include "formats/job_voxels.h"
#include "formats/json_array.h"
#include "formats/shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static lf_voxel_type voxel_type(const settings *given)
{
    switch ((int)given->media_format.number) {
    case MEDIA_MUA: return LF_VOXEL_MUA;
    case MEDIA_MUA_MUS: return LF_VOXEL_MUA_MUS;
    case MEDIA_ALL: return LF_VOXEL_MEDIUM;
    case 2: return LF_VOXEL_LABEL16;
    case 4: return LF_VOXEL_LABEL32;
    default: return LF_VOXEL_LABEL8;
    }
}

bool voxels_are_labels(lf_voxel_type type)
{
    return type == LF_VOXEL_LABEL8 || type == LF_VOXEL_LABEL16 || type == LF_VOXEL_LABEL32;
}

size_t voxel_bytes(lf_voxel_type type)
{
    static const size_t bytes[] = {[LF_VOXEL_LABEL8] = 1,  [LF_VOXEL_LABEL16] = 2,
                                   [LF_VOXEL_LABEL32] = 4, [LF_VOXEL_MUA] = 4,
                                   [LF_VOXEL_MUA_MUS] = 8, [LF_VOXEL_MEDIUM] = sizeof(lf_medium)};
    return bytes[type];
}

size_t voxel_values(lf_voxel_type type)
{
    return voxels_are_labels(type) ? 1 : voxel_bytes(type) / sizeof(float);
}

size_t voxel_count(const lf_volume *volume)
{
    return (size_t)volume->size[0] * volume->size[1] * volume->size[2];
}

lf_status voxels_set_size(lf_volume *volume, const double size[3], lf_error *err)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!(size[axis] >= 1 && size[axis] <= LF_MAX_SIDE) || size[axis] != floor(size[axis]))
            return FAIL(err, LF_ERR_INPUT, "a size must be a whole number from 1 to %d, not %g",
                        LF_MAX_SIDE, size[axis]);
        volume->size[axis] = (uint32_t)size[axis];
    }
    if (voxel_count(volume) <= LF_MAX_VOXELS) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%zu voxels are more than the limit of %g", voxel_count(volume),
                (double)LF_MAX_VOXELS);
}

static lf_status read_size(job_loader *loader, lf_error *err)
{
    const option_value *given = &loader->given.size;
    double size[3];
    lf_status status = given->given ? json_vector_read(given->tree, size, 3, 3, err)
                                    : FAIL(err, LF_ERR_INPUT, "is missing");
    if (!status) status = voxels_set_size(&loader->job->scene.volume, size, err);
    return option_blame(given, status, err);
}

static void replace_voxels(photon_job *job, const void *voxels, lf_voxel_type type)
{
    lf_volume *volume = &job->scene.volume;
    job_free_voxels(job);
    volume->voxels = voxels;
    volume->type = type;
}

/* Zeroed labels of the volume's size, or nullptr with a message. */
static void *new_labels(const lf_volume *volume, lf_voxel_type type, lf_error *err)
{
    size_t bytes = voxel_count(volume) * voxel_bytes(type);
    void *labels = bytes <= system_memory_bytes() ? calloc(bytes, 1) : nullptr;
    if (!labels) error_set(err, "%.3g GB of voxels do not fit in memory", (double)bytes / 1e9);
    return labels;
}

static lf_status read_raw(job_loader *loader, const char *path, lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    lf_volume *volume = &job->scene.volume;
    lf_status status = read_size(loader, err);
    if (status) return status;
    status = mapping_open(path, &job->volume_file, err);
    if (status) return option_blame(&given->volume_file, status, err);

    volume->voxels = job->volume_file.data;
    volume->z_fastest = given->z_fastest.number != 0;
    size_t found = job->volume_file.size, needed = voxel_count(volume) * voxel_bytes(volume->type);
    char mismatch[300];
    snprintf(mismatch, sizeof mismatch,
             "\"%.150s\" has %zu bytes, but Domain.Dim %u x %u x %u of %s needs %zu", path, found,
             volume->size[0], volume->size[1], volume->size[2], given->media_format.text, needed);
    if (found > needed) job_note(job, "%s; the rest is ignored", mismatch);
    if (found >= needed) return LF_OK;
    return option_blame(&given->volume_file, FAIL(err, LF_ERR_INPUT, "%s", mismatch), err);
}

/* NumPy and MATLAB keep labels as 64-bit integers or floats unless told otherwise. */
static lf_status narrow_labels(json_array *array, const lf_volume *volume, lf_error *err)
{
    uint16_t *labels = new_labels(volume, LF_VOXEL_LABEL16, err);
    if (!labels) return LF_ERR_MEMORY;
    for (size_t i = 0; i < array->count; i++) {
        double label = json_array_at(array, i);
        if (!(label >= 0 && label < LF_MAX_MEDIA) || label != floor(label)) {
            free(labels);
            return FAIL(err, LF_ERR_INPUT,
                        "%g is not a label; for optical properties set Domain.MediaFormat", label);
        }
        labels[i] = (uint16_t)label;
    }
    free(array->data);
    array->data = labels;
    array->width = sizeof *labels;
    return LF_OK;
}

static lf_status adopt_array(job_loader *loader, json_array *array, lf_error *err)
{
    lf_volume *volume = &loader->job->scene.volume;
    const char *format = loader->given.media_format.text;
    const double size[3] = {(double)array->size[0], (double)array->size[1], (double)array->size[2]};
    lf_status status = voxels_set_size(volume, size, err);
    if (status) return status;
    bool labels = voxels_are_labels(volume->type);
    size_t found = array->count / voxel_count(volume);
    size_t needed = voxel_values(volume->type);
    if (found != needed)
        return FAIL(err, LF_ERR_INPUT,
                    "has %zu value%s a voxel, but Domain.MediaFormat %s needs %zu", found,
                    found > 1 ? "s" : "", format, needed);

    if (labels) {
        if (array->kind == NUMBER_REAL || array->width > 4)
            status = narrow_labels(array, volume, err);
        volume->type = array->width == 1 ? LF_VOXEL_LABEL8 : LF_VOXEL_LABEL16;
        if (array->width == 4) volume->type = LF_VOXEL_LABEL32;
    } else if (array->kind != NUMBER_REAL) {
        return FAIL(err, LF_ERR_INPUT, "holds integers, but Domain.MediaFormat is %s", format);
    } else {
        status = json_array_to_floats(array, err);
        /* A voxel's values must lie side by side. */
        if (!status && found > 1) status = json_array_reorder(array, false, err);
    }
    volume->z_fastest = !array->first_fastest;
    return status;
}

/* Whether a program lends voxels that need neither converting nor painting. */
static bool borrow_voxels(job_loader *loader, const cJSON *json, json_array *array)
{
    lf_voxel_type type = loader->job->scene.volume.type;
    if (loader->given.more_shapes.given || !json_array_borrow(json, array)) return false;
    bool real = array->kind == NUMBER_REAL;
    bool in_order = !array->first_fastest || voxel_values(type) == 1;
    if (array->width > 4 || (voxels_are_labels(type) ? real : !real || !in_order)) return false;
    loader->job->volume_array.data = array->data; /* So that the job does not free them. */
    return true;
}

/* Takes "Shapes" in either of its forms: an array of voxels, or a list that is added to `list`. */
static lf_status read_shapes(job_loader *loader, const cJSON *json, const char *origin,
                             shape_list *list, lf_error *err)
{
    photon_job *job = loader->job;
    lf_status status;
    if (!json) {
        status = FAIL(err, LF_ERR_INPUT, "Shapes: is missing");
    } else if (json_is_jdata(json) && !job->scene.volume.voxels && !list->count) {
        json_array array = {};
        status = borrow_voxels(loader, json, &array)
                     ? LF_OK
                     : json_array_read(json, LF_MAX_VOXELS, &array, err);
        if (!status) status = adopt_array(loader, &array, err);
        job->scene.volume.voxels = array.data;
        if (status) error_prefix(err, "Shapes");
    } else {
        status = shapes_read(json, job_corner(loader), list, job, err);
    }
    if (status) error_prefix(err, "%s", origin);
    return status;
}

/* Reads the "Shapes" of JSON text, or of the file that `source` names. */
static lf_status read_shapes_document(job_loader *loader, const char *source, shape_list *list,
                                      lf_error *err)
{
    bool written_out = json_is_inline(source);
    const char *origin = written_out ? "-P" : source;
    cJSON *root = nullptr;
    lf_status status = written_out ? json_parse(source, strlen(source), &root, err)
                                   : job_parse_file(source, &root, err);
    if (status && written_out) error_prefix(err, "%s", origin);
    if (!status)
        status = read_shapes(loader, cJSON_GetObjectItem(root, "Shapes"), origin, list, err);
    cJSON_Delete(root);
    return status;
}

static lf_status read_base(job_loader *loader, shape_list *list, lf_error *err)
{
    const settings *given = &loader->given;
    const option_value *file = &given->volume_file, *shapes = &given->shapes;
    loader->job->geometry_key = file->given ? "Domain.VolumeFile" : "Shapes";
    if (file->given && shapes->given)
        return option_blame(file, FAIL(err, LF_ERR_INPUT, "cannot be given with Shapes"), err);
    if (shapes->given) return read_shapes(loader, shapes->tree, shapes->origin, list, err);
    if (!file->given && given->more_shapes.given) return LF_OK;
    if (!file->given)
        return FAIL(err, LF_ERR_INPUT, "%s: has no Shapes, Domain.VolumeFile or Mesh",
                    loader->job->origin);

    const char *path;
    lf_status status = job_find_input(loader, file->text, &path, err);
    if (status) return status;
    if (job_is_image(path)) return job_read_image(loader, path, err);
    if (!strcasestr(basename(path), ".json")) return read_raw(loader, path, err);
    return option_blame(file, read_shapes_document(loader, path, list, err), err);
}

/* Gives the shapes a volume whose labels are wide enough, keeping the voxels unless Grid was used.
 */
static lf_status prepare_canvas(job_loader *loader, const shape_list *list, lf_error *err)
{
    photon_job *job = loader->job;
    lf_volume *volume = &job->scene.volume;
    if (!voxels_are_labels(volume->type))
        return FAIL(err, LF_ERR_INPUT, "shapes paint labels, but Domain.MediaFormat is %s",
                    loader->given.media_format.text);
    if (list->grid_size[0] != 0) {
        replace_voxels(job, nullptr, LF_VOXEL_LABEL8);
        job->frame = (nii_frame){};
        lf_status status = voxels_set_size(volume, list->grid_size, err);
        if (status) return status;
    }
    lf_voxel_type type = volume->voxels ? volume->type : LF_VOXEL_LABEL8;
    for (size_t i = 0; i < list->count; i++)
        if (list->shapes[i].label > UINT8_MAX && type == LF_VOXEL_LABEL8) type = LF_VOXEL_LABEL16;
    if (volume->voxels && type == volume->type) return LF_OK;

    uint16_t *labels = new_labels(volume, type, err);
    if (!labels) return LF_ERR_MEMORY;
    for (size_t i = 0; volume->voxels && i < voxel_count(volume); i++)
        labels[i] = ((const uint8_t *)volume->voxels)[i];
    replace_voxels(job, labels, type);
    return LF_OK;
}

static lf_status paint(job_loader *loader, const shape_list *list, lf_error *err)
{
    const lf_volume *volume = &loader->job->scene.volume;
    if (volume->voxels && !list->count) return LF_OK;
    lf_status status = volume->voxels || list->grid_size[0] != 0 ? LF_OK : read_size(loader, err);
    if (status) return status;
    status = prepare_canvas(loader, list, err);
    if (status)
        error_prefix(err, "%s: Shapes", loader->job->origin);
    else
        shapes_paint(list, volume);
    return status;
}

lf_status job_read_volume(job_loader *loader, lf_error *err)
{
    const char *more = loader->given.more_shapes.text;
    shape_list list = {};
    loader->job->scene.volume.type = voxel_type(&loader->given);
    lf_status status = read_base(loader, &list, err);
    if (!status && more && !json_is_inline(more)) status = job_find_input(loader, more, &more, err);
    if (!status && more) status = read_shapes_document(loader, more, &list, err);
    if (!status) status = paint(loader, &list, err);
    if (!status) status = job_read_frame(loader, err);
    job_stretch_positions(loader->job);
    free(list.shapes);
    return status;
}

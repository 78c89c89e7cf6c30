/* A NIfTI or NPY file as the volume. */
#include "base/file.h"
#include "base/scalar.h"
#include "formats/job_voxels.h"
#include "formats/json_array.h"
#include "formats/nii_read.h"

#include <math.h>

/* The endings that cannot be read are here too, so that they are not taken for raw voxels. */
static bool is_numpy(const char *path)
{
    return file_has_ending(path, ".npy") || file_has_ending(path, ".npz");
}

bool job_is_image(const char *path)
{
    return is_numpy(path) || file_has_ending(path, ".nii") || file_has_ending(path, ".gz") ||
           file_has_ending(path, ".hdr");
}

/* Finds the three axes of space. A voxel's values come after them or, as pmcx has it, before. */
static lf_status find_axes(job_loader *loader, const npy_array *array, bool may_lead,
                           bool *values_lead, lf_error *err)
{
    lf_volume *volume = &loader->job->scene.volume;
    const npy_shape *shape = &array->shape;
    size_t needed = voxel_values(volume->type), trailing = 1;
    for (size_t axis = 3; axis < shape->rank; axis++)
        trailing *= shape->size[axis];
    may_lead &= shape->rank == 4 && shape->size[0] == needed;
    *values_lead = may_lead && trailing != needed;
    if (may_lead && !*values_lead && needed > 1)
        job_note(loader->job, "took the last axis of %s for a voxel's values, not the first",
                 array->name);
    if (shape->rank < 2)
        return FAIL(err, LF_ERR_INPUT, "has the shape %s, but a volume needs 2 or 3 axes",
                    npy_describe_shape(shape).text);
    if (trailing != needed && !*values_lead)
        return FAIL(err, LF_ERR_INPUT,
                    "has the shape %s, but Domain.MediaFormat %s needs %zu value%s a voxel",
                    npy_describe_shape(shape).text, loader->given.media_format.text, needed,
                    needed > 1 ? "s" : "");
    double size[3];
    for (size_t axis = 0; axis < 3; axis++)
        size[axis] = axis < shape->rank ? (double)shape->size[axis + *values_lead] : 1;
    volume->z_fastest = !array->fortran_order;
    return voxels_set_size(volume, size, err);
}

static lf_status check_dim(job_loader *loader, const char *path, lf_error *err)
{
    const option_value *given = &loader->given.size;
    const uint32_t *size = loader->job->scene.volume.size;
    if (!given->given) return LF_OK;
    double dim[3];
    lf_status status = json_vector_read(given->tree, dim, 3, 3, err);
    if (!status && (dim[0] != size[0] || dim[1] != size[1] || dim[2] != size[2]))
        status = FAIL(err, LF_ERR_INPUT,
                      "is %g x %g x %g, but %s holds %u x %u x %u voxels; leave it out", dim[0],
                      dim[1], dim[2], path, size[0], size[1], size[2]);
    return option_blame(given, status, err);
}

/* Brings each voxel's values side by side as `scalar`s. The engine takes the voxels in either
 * order, so they are shown to npy_convert as one long axis, which it then does not transpose. */
static lf_status convert(npy_array *array, size_t values, bool values_lead, lf_scalar scalar,
                         lf_error *err)
{
    const npy_shape shape = array->shape;
    const bool fortran_order = array->fortran_order;
    array->shape = (npy_shape){2, {array->count / values, values}};
    array->fortran_order = values > 1 && fortran_order != values_lead;
    if (npy_convert(array, scalar, 0, nullptr) == LF_OK) return LF_OK;
    /* Once more in its true shape, so that the message has the voxel's indices. */
    array->shape = shape;
    array->fortran_order = fortran_order;
    lf_status status = npy_convert(array, scalar, 0, err);
    return status ? status : FAIL(err, LF_ERR_MEMORY, "%s: no memory to convert it", array->name);
}

static lf_status apply_scale(npy_array *array, nii_scale scale, bool labels, lf_error *err)
{
    if (scale.slope == 1 && scale.intercept == 0) return LF_OK;
    const npy_shape shape = array->shape;
    lf_status status = convert(array, 1, false, LF_FLOAT64, err);
    if (status) return status;
    array->shape = shape;
    array->fortran_order = true;
    /* Writers spread labels over a type's whole range, which leaves them up to a step off. */
    double slack = labels ? fmin(fabs(scale.slope), 0.1) : 0, *values = array->data;
    for (size_t i = 0; i < array->count; i++) {
        double value = scale.slope * values[i] + scale.intercept;
        values[i] = fabs(value - rint(value)) < slack ? rint(value) : value;
    }
    return LF_OK;
}

lf_status image_take_labels(npy_array *array, nii_scale scale, lf_volume *volume, lf_error *err)
{
    lf_status status = apply_scale(array, scale, true, err);
    if (status) return status;
    bool bytes = array->fields[0].scalar == LF_UINT8;
    status = convert(array, 1, false, bytes ? LF_UINT8 : LF_UINT16, err);
    if (status) return status;
    volume->type = bytes ? LF_VOXEL_LABEL8 : LF_VOXEL_LABEL16;
    volume->voxels = array->data;
    return LF_OK;
}

static lf_status adopt_values(job_loader *loader, nii_scale scale, bool values_lead, lf_error *err)
{
    npy_array *array = &loader->job->volume_array;
    lf_volume *volume = &loader->job->scene.volume;
    if (voxels_are_labels(volume->type)) {
        lf_status status = image_take_labels(array, scale, volume, err);
        if (status == LF_ERR_INPUT)
            error_prefix(err,
                         "labels are wanted unless Domain.MediaFormat names optical properties");
        return status;
    }
    lf_status status = apply_scale(array, scale, false, err);
    if (status) return status;
    if (!scalar_is_real(array->fields[0].scalar))
        return FAIL(err, LF_ERR_INPUT, "%s: holds integers, but Domain.MediaFormat is %s",
                    array->name, loader->given.media_format.text);
    status = convert(array, voxel_values(volume->type), values_lead, LF_FLOAT32, err);
    if (!status) volume->voxels = array->data;
    return status;
}

lf_status job_read_image(job_loader *loader, const char *path, lf_error *err)
{
    const option_value *file = &loader->given.volume_file;
    photon_job *job = loader->job;
    npy_array *array = &job->volume_array;
    nii_scale scale = {1, 0};
    bool numpy = is_numpy(path), values_lead = false;
    lf_status status =
        numpy ? npy_read(path, array, err) : nii_read(path, array, &scale, &job->frame, err);
    if (status) return option_blame(file, status, err);
    status = npy_is_plain(array)
                 ? find_axes(loader, array, numpy, &values_lead, err)
                 : FAIL(err, LF_ERR_INPUT, "holds %.80s, not real numbers", array->descr);
    if (status) {
        error_prefix(err, "%s", path);
        return option_blame(file, status, err);
    }
    if (loader->given.z_fastest.number != 0)
        job_note(job, "ignored -a: %s gives its own order", path);
    status = check_dim(loader, path, err);
    if (!status) status = job_adopt_frame(loader, file, path, err);
    return status ? status : option_blame(file, adopt_values(loader, scale, values_lead, err), err);
}

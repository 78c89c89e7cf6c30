/* NIfTI-1, or NIfTI-2 if a size does not fit in 16 bits. */
#include "formats/output.h"

#include <nifti/nifti1.h>
#include <nifti/nifti2.h>
#include <string.h>

static const short datatypes[] = {[VALUE_UINT8] = NIFTI_TYPE_UINT8,
                                  [VALUE_UINT32] = NIFTI_TYPE_UINT32,
                                  [VALUE_FLOAT] = NIFTI_TYPE_FLOAT32,
                                  [VALUE_DOUBLE] = NIFTI_TYPE_FLOAT64};

#define THREE(list) (list)[0], (list)[1], (list)[2]
#define FOUR(list) THREE(list), (list)[3]
#define FORM_FIELDS(frame)                                                  \
    .qform_code = (short)(frame).qform, .sform_code = (short)(frame).sform, \
    .quatern_b = (frame).quaternion[0], .quatern_c = (frame).quaternion[1], \
    .quatern_d = (frame).quaternion[2], .qoffset_x = (frame).offset[0],     \
    .qoffset_y = (frame).offset[1], .qoffset_z = (frame).offset[2],         \
    .srow_x = {FOUR((frame).rows[0])}, .srow_y = {FOUR((frame).rows[1])},   \
    .srow_z = {FOUR((frame).rows[2])}

/* The two versions have fields of the same names and of different types. */
#define HEADER_FIELDS(layout, image, scene)                                                      \
    .sizeof_hdr = sizeof(layout), .vox_offset = sizeof(layout) + sizeof(nifti1_extender),        \
    .dim = {4, (image).size[0], (image).size[1], (image).size[2], (image).size[3], 1, 1, 1},     \
    .pixdim = {(image).frame.handedness, THREE((image).frame.step), 1e6 * (scene).gate_width_s}, \
    .toffset = 1e6 * (scene).gate_start_s,                                                       \
    .xyzt_units = (int)(image).frame.unit | NIFTI_UNITS_USEC, FORM_FIELDS((image).frame),        \
    .datatype = datatypes[(image).values.type], .bitpix = 8 * value_bytes((image).values.type)

void nii_write_header(FILE *stream, output_image image, const lf_scene_def *scene)
{
    if ((image.size[0] | image.size[1] | image.size[2] | image.size[3]) <= INT16_MAX) {
        nifti_1_header header = {HEADER_FIELDS(nifti_1_header, image, *scene), .magic = "n+1"};
        memcpy(header.descrip, image.description, sizeof header.descrip);
        fwrite(&header, sizeof header, 1, stream);
    } else {
        nifti_2_header header = {HEADER_FIELDS(nifti_2_header, image, *scene),
                                 .magic = {'n', '+', '2', 0, '\r', '\n', 032, '\n'}};
        memcpy(header.descrip, image.description, sizeof header.descrip);
        fwrite(&header, sizeof header, 1, stream);
    }
    fwrite(&(nifti1_extender){}, sizeof(nifti1_extender), 1, stream);
}

static void fill_unshared(const array_view *array, size_t first, size_t count, void *values)
{
    output_copy_unshared(array->source, first, count, array->type, values);
}

lf_status nii_write(FILE *stream, photon_output *output, lf_error *err)
{
    output_image image = output_describe_image(output);
    /* NIfTI's first three axes are those of space. */
    if (output->job->scene.source.pattern_sets > 1 && !output->job->dump_mask) {
        image.values.source = output_field(output);
        image.values.fill = fill_unshared;
    }
    nii_write_header(stream, image, &output->job->scene);
    return array_write(stream, &image.values, err);
}

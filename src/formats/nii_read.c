/* nifti_clib supplies the headers' layouts. Its reader is not used, because it prints its faults
 * and turns NaN, which marks the outside, into 0. */
#include "formats/nii_read.h"

#include "base/error.h"
#include "base/system.h"

#include <lightfast/scene.h>

#include <errno.h>
#include <math.h>
#include <nifti/nifti1.h>
#include <nifti/nifti2.h>
#include <string.h>
#include <zlib.h>

enum { MAX_RANK = 7, MOST_VALUES_EACH = 4, READ_BUFFER_BYTES = 1 << 17 };

/* What matters of either version. */
typedef struct header {
    bool swapped;
    char magic[4];
    double size[1 + MAX_RANK]; /* The rank comes first. */
    double datatype, data_offset;
    nii_scale scale;
    nii_frame frame;
} header;

static void *in_order(void *field, size_t size, bool swapped)
{
    unsigned char *bytes = field;
    for (size_t low = 0, high = size - 1; swapped && low < high; low++, high--) {
        unsigned char byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
    }
    return field;
}

/* The versions have fields of the same names and of different types. Each is taken just once. */
#define TAKE(field)                                                                        \
    (in_order((char *)raw + offsetof(typeof(*raw), field), sizeof raw->field, h->swapped), \
     (double)raw->field)
/* NOLINTBEGIN(bugprone-macro-parentheses): `list` is a member's name. */
#define TAKE_3(list) TAKE(list[1]), TAKE(list[2]), TAKE(list[3])
#define TAKE_4(list) TAKE(list[0]), TAKE_3(list)
/* NOLINTEND(bugprone-macro-parentheses) */
#define TAKE_HEADER                                                                    \
    (header)                                                                           \
    {                                                                                  \
        .swapped = h->swapped,                                                         \
        .magic = {raw->magic[0], raw->magic[1], raw->magic[2], raw->magic[3]},         \
        .size = {TAKE_4(dim), TAKE(dim[4]), TAKE(dim[5]), TAKE(dim[6]), TAKE(dim[7])}, \
        .datatype = TAKE(datatype), .data_offset = TAKE(vox_offset),                   \
        .scale = {TAKE(scl_slope), TAKE(scl_inter)},                                   \
        .frame = {.unit = XYZT_TO_SPACE((int)TAKE(xyzt_units)),                        \
                  .step = {TAKE_3(pixdim)},                                            \
                  .qform = TAKE(qform_code),                                           \
                  .sform = TAKE(sform_code),                                           \
                  .quaternion = {TAKE(quatern_b), TAKE(quatern_c), TAKE(quatern_d)},   \
                  .offset = {TAKE(qoffset_x), TAKE(qoffset_y), TAKE(qoffset_z)},       \
                  .handedness = TAKE(pixdim[0]) < 0 ? -1 : 1,                          \
                  .rows = {{TAKE_4(srow_x)}, {TAKE_4(srow_y)}, {TAKE_4(srow_z)}}},     \
    }

static void take_version_1(nifti_1_header *raw, header *h)
{
    *h = TAKE_HEADER;
}

static void take_version_2(nifti_2_header *raw, header *h)
{
    *h = TAKE_HEADER;
}

static lf_status check_stream(gzFile file, lf_error *err)
{
    int code;
    gzerror(file, &code);
    if (code == Z_ERRNO) return FAIL(err, LF_ERR_IO, "cannot be read: %s", strerror(errno));
    return code == Z_OK ? LF_OK : FAIL(err, LF_ERR_INPUT, "its gzip data is damaged or cut short");
}

static lf_status read_part(gzFile file, void *out, size_t size, const char *part, lf_error *err)
{
    size_t found = gzfread(out, 1, size, file);
    lf_status status = check_stream(file, err);
    if (status || found == size) return status;
    return FAIL(err, LF_ERR_INPUT, "is cut short: %zu bytes of its %s are missing", size - found,
                part);
}

static lf_status read_header(gzFile file, header *h, lf_error *err)
{
    union {
        uint32_t size;
        nifti_1_header one;
        nifti_2_header two;
    } raw;
    lf_status status = read_part(file, &raw.size, sizeof raw.size, "header", err);
    if (status) return status;
    h->swapped = raw.size > UINT16_MAX;
    in_order(&raw.size, sizeof raw.size, h->swapped);
    if (raw.size != sizeof raw.one && raw.size != sizeof raw.two)
        return FAIL(err, LF_ERR_INPUT, "is not a NIfTI file");
    status =
        read_part(file, (char *)&raw + sizeof raw.size, raw.size - sizeof raw.size, "header", err);
    if (status) return status;
    if (raw.size == sizeof raw.one)
        take_version_1(&raw.one, h);
    else
        take_version_2(&raw.two, h);
    if (memcmp(h->magic, raw.size == sizeof raw.one ? "n+1" : "n+2", sizeof h->magic) != 0)
        return FAIL(err, LF_ERR_UNSUPPORTED,
                    "not supported: Analyze files and .hdr/.img pairs; save it as one .nii file");
    /* The standard takes any offset before the usual place to mean that place. */
    double usual = raw.size + sizeof(nifti1_extender);
    if (h->data_offset < usual) h->data_offset = usual;
    if (h->data_offset <= INT32_MAX) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "vox_offset %g is not a place for the voxels", h->data_offset);
}

static lf_status find_scalar(double datatype, lf_scalar *scalar, lf_error *err)
{
    static const struct {
        int code;
        lf_scalar scalar;
    } types[] = {{NIFTI_TYPE_UINT8, LF_UINT8},     {NIFTI_TYPE_INT8, LF_INT8},
                 {NIFTI_TYPE_UINT16, LF_UINT16},   {NIFTI_TYPE_INT16, LF_INT16},
                 {NIFTI_TYPE_UINT32, LF_UINT32},   {NIFTI_TYPE_INT32, LF_INT32},
                 {NIFTI_TYPE_UINT64, LF_UINT64},   {NIFTI_TYPE_INT64, LF_INT64},
                 {NIFTI_TYPE_FLOAT32, LF_FLOAT32}, {NIFTI_TYPE_FLOAT64, LF_FLOAT64}};
    for (size_t i = 0; i < COUNT(types); i++) {
        *scalar = types[i].scalar;
        if (datatype == types[i].code) return LF_OK;
    }
    return FAIL(err, LF_ERR_UNSUPPORTED,
                "not supported: datatype %g; voxels must be integers, float32 or float64",
                datatype);
}

static lf_status find_shape(const header *h, lf_scalar scalar, npy_shape *shape, lf_error *err)
{
    if (h->size[0] < 1 || h->size[0] > MAX_RANK)
        return FAIL(err, LF_ERR_INPUT, "dim[0] must be from 1 to %d, not %g", MAX_RANK, h->size[0]);
    double count = 1;
    shape->rank = (size_t)h->size[0];
    for (size_t axis = 1; axis <= shape->rank; axis++) {
        if (h->size[axis] < 1)
            return FAIL(err, LF_ERR_INPUT, "dim[%zu] must be 1 or more, not %g", axis,
                        h->size[axis]);
        shape->size[axis - 1] = (size_t)h->size[axis];
        count *= h->size[axis];
        if (count > (axis <= 3 ? 1.0 : MOST_VALUES_EACH) * LF_MAX_VOXELS)
            return FAIL(err, LF_ERR_INPUT, "it is larger than the limit of %g voxels",
                        (double)LF_MAX_VOXELS);
    }
    if (count * (double)lf_scalar_size(scalar) <= (double)system_memory_bytes()) return LF_OK;
    return FAIL(err, LF_ERR_MEMORY, "its %.3g values do not fit in memory", count);
}

static lf_status read_voxels(gzFile file, const char *path, const header *h, npy_array *array,
                             lf_error *err)
{
    lf_scalar scalar;
    npy_shape shape;
    lf_status status = find_scalar(h->datatype, &scalar, err);
    if (!status) status = find_shape(h, scalar, &shape, err);
    if (!status) status = npy_new(path, scalar, &shape, array, err);
    if (status) return status;
    array->fortran_order = true;
    array->fields[0].big_endian = h->swapped && array->item_size > 1;
    gzseek(file, (z_off_t)h->data_offset, SEEK_SET);
    status = read_part(file, array->data, array->count * array->item_size, "voxels", err);
    if (status) return status;
    gzgetc(file); /* The checksum lies past the last voxel. */
    return check_stream(file, err);
}

/* A form that is not in use may hold anything. */
static lf_status clean_frame(nii_frame *frame, lf_error *err)
{
    if (frame->qform < 0 || frame->qform > INT16_MAX) frame->qform = 0;
    if (frame->sform < 0 || frame->sform > INT16_MAX) frame->sform = 0;
    if (frame->sform <= 0) memset(frame->rows, 0, sizeof frame->rows);
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (frame->qform <= 0) frame->quaternion[axis] = frame->offset[axis] = 0;
        frame->step[axis] = isfinite(frame->step[axis]) ? fabs(frame->step[axis]) : 0;
        const double *row = frame->rows[axis];
        sum += frame->quaternion[axis] + frame->offset[axis] + row[0] + row[1] + row[2] + row[3];
    }
    return isfinite(sum) ? LF_OK : FAIL(err, LF_ERR_INPUT, "its qform or sform is not finite");
}

lf_status nii_read(const char *path, npy_array *array, nii_scale *scale, nii_frame *frame,
                   lf_error *err)
{
    *array = (npy_array){};
    gzFile file = gzopen(path, "rbe"); /* It passes a plain file through. */
    if (!file) return FAIL(err, LF_ERR_IO, "cannot open \"%s\": %s", path, strerror(errno));
    gzbuffer(file, READ_BUFFER_BYTES);
    header h = {};
    lf_status status = read_header(file, &h, err);
    if (!status) status = clean_frame(&h.frame, err);
    if (!status) status = read_voxels(file, path, &h, array, err);
    gzclose(file);
    if (status) error_prefix(err, "%s", path);
    bool scaled = isfinite(h.scale.slope) && h.scale.slope != 0;
    *scale = (nii_scale){scaled ? h.scale.slope : 1,
                         scaled && isfinite(h.scale.intercept) ? h.scale.intercept : 0};
    *frame = h.frame;
    return status;
}

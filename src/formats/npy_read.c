/* The frame of an NPY file: magic, version, header, data. */
#include "formats/npy_internal.h"

#include "base/error.h"
#include "base/file.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const unsigned char *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && !memcmp(bytes, magic, strlen(magic));
}

/* The header is the bytes from *start to *end. */
static lf_status find_header(const unsigned char *bytes, size_t size, size_t *start, size_t *end,
                             lf_error *err)
{
    if (!size) return FAIL(err, LF_ERR_INPUT, "the file is empty");
    if (starts_with(bytes, size, "PK\3\4"))
        return FAIL(err, LF_ERR_UNSUPPORTED,
                    "this is an .npz archive; unzip it, or save the array with numpy.save");
    if (!starts_with(bytes, size, NPY_MAGIC))
        return FAIL(err, LF_ERR_INPUT, "not an NPY file, such as numpy.save writes");

    size_t length_at = NPY_MAGIC_BYTES + 2;
    if (size < length_at + 4) return FAIL(err, LF_ERR_INPUT, "truncated in its header");
    unsigned major = bytes[NPY_MAGIC_BYTES], minor = bytes[NPY_MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor)
        return FAIL(err, LF_ERR_UNSUPPORTED, "NPY version %u.%u is not 1.0, 2.0 or 3.0", major,
                    minor);
    *start = length_at + (major == 1 ? 2 : 4);
    *end = *start;
    for (size_t i = length_at; i < *start; i++)
        *end += (size_t)bytes[i] << 8 * (i - length_at);
    return *end <= size ? LF_OK : FAIL(err, LF_ERR_INPUT, "truncated in its header");
}

static char *copy_as_utf8(const unsigned char *bytes, size_t size, bool latin1)
{
    unsigned char *text = malloc(2 * size + 1), *out = text;
    if (!text) return nullptr;
    for (size_t i = 0; i < size; i++) {
        bool widen = latin1 && bytes[i] >= 0x80;
        if (widen) *out++ = 0xc0 | bytes[i] >> 6;
        *out++ = widen ? bytes[i] & 0xbf : bytes[i];
    }
    *out = '\0';
    return (char *)text;
}

/* Bytes past the data are no fault: numpy.save can append a second array. */
static lf_status check_size(npy_array *array, size_t available, lf_error *err)
{
    size_t needed;
    npy_shape_text shape = npy_describe_shape(&array->shape);
    if (!npy_shape_count(&array->shape, &array->count) ||
        ckd_mul(&needed, array->count, array->item_size))
        return FAIL(err, LF_ERR_INPUT, "the shape %s is impossibly large", shape.text);
    if (needed <= available) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "truncated: shape %s needs %zu bytes of data, and it has %zu",
                shape.text, needed, available);
}

static lf_status parse(unsigned char *bytes, size_t size, npy_array *array, lf_error *err)
{
    size_t start, end;
    lf_status status = find_header(bytes, size, &start, &end, err);
    if (status) return status;
    char *header = copy_as_utf8(bytes + start, end - start, bytes[NPY_MAGIC_BYTES] < 3);
    if (!header) return FAIL(err, LF_ERR_MEMORY, "no memory for the header");
    status = npy_parse_header(header, array, err);
    free(header);
    array->data = bytes + end;
    return status ? status : check_size(array, size - end, err);
}

lf_status npy_parse(const char *name, void *bytes, size_t size, npy_array *array, lf_error *err)
{
    *array = (npy_array){.name = strdup(name)};
    lf_status status =
        array->name ? parse(bytes, size, array, err) : FAIL(err, LF_ERR_MEMORY, "no memory");
    if (!status) return LF_OK;
    error_prefix(err, "%s", name);
    npy_close(array);
    return status;
}

lf_status npy_read(const char *path, npy_array *array, lf_error *err)
{
    *array = (npy_array){};
    mapping file = {};
    char *memory = nullptr;
    size_t size = 0;
    /* Opening a named pipe only to find that it cannot be mapped would end its writer. */
    lf_status status = file_is_regular(path) ? mapping_open(path, &file, err)
                                             : file_read(path, &memory, &size, err);
    if (status) return status;
    status = npy_parse(path, memory ? memory : file.data, memory ? size : file.size, array, err);
    array->file = file;
    array->memory = memory;
    if (status) npy_close(array);
    return status;
}

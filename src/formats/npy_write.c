#include "formats/npy_internal.h"

#include "base/error.h"
#include "formats/array_view.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* The oldest version that can hold the header, as NumPy chooses. */
static int choose_version(const char *header)
{
    for (const char *c = header; *c; c++)
        if (*c & 0x80) return 3;
    return strlen(header) + ALIGNMENT > UINT16_MAX ? 2 : 1;
}

static lf_status write_header(FILE *stream, const char *descr, const npy_shape *shape,
                              lf_error *err)
{
    char *header;
    if (asprintf(&header, "{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr,
                 npy_describe_shape(shape).text) < 0)
        return FAIL(err, LF_ERR_MEMORY, "no memory for an NPY header");
    int version = choose_version(header);
    size_t length_bytes = version == 1 ? 2 : 4, before = NPY_MAGIC_BYTES + 2 + length_bytes;
    size_t length = (before + strlen(header) + ALIGNMENT) / ALIGNMENT * ALIGNMENT - before;
    fprintf(stream, NPY_MAGIC "%c%c", version, 0);
    fwrite(&length, 1, length_bytes, stream);
    fprintf(stream, "%-*s\n", (int)length - 1, header);
    free(header);
    return LF_OK;
}

static lf_status write_data(FILE *stream, size_t item_size, const npy_shape *shape,
                            const void *data, lf_error *err)
{
    size_t count;
    npy_shape_count(shape, &count);
    return array_write(stream, &(array_view){VALUE_UINT8, count * item_size, data, nullptr}, err);
}

lf_status npy_write_items(FILE *stream, const char *descr, size_t item_size, const npy_shape *shape,
                          const void *data, lf_error *err)
{
    lf_status status = write_header(stream, descr, shape, err);
    return status ? status : write_data(stream, item_size, shape, data, err);
}

lf_status npy_write_entries(FILE *stream, const lf_type *type, const npy_shape *shape,
                            const void *data, lf_error *err)
{
    npy_shape in_file = *shape;
    char *descr = npy_descr_of_type(type, &in_file);
    if (!descr) return FAIL(err, LF_ERR_MEMORY, "no memory for an NPY header");
    lf_status status = write_header(stream, descr, &in_file, err);
    free(descr);
    return status ? status : write_data(stream, type->size, shape, data, err);
}

lf_status npy_write(FILE *stream, lf_scalar scalar, const npy_shape *shape, const void *data,
                    lf_error *err)
{
    lf_field field;
    lf_type type = npy_scalar_type(scalar, &field);
    return npy_write_entries(stream, &type, shape, data, err);
}

#include "formats/array_view.h"

#include "base/error.h"

#include <isa-l/mem_routines.h>
#include <stdlib.h>

size_t value_bytes(value_type type)
{
    static const size_t bytes[] = {
        [VALUE_UINT8] = 1, [VALUE_UINT32] = 4, [VALUE_FLOAT] = 4, [VALUE_DOUBLE] = 8};
    return bytes[type];
}

size_t array_bytes(const array_view *array)
{
    return array->count * value_bytes(array->type);
}

size_t array_block_count(const array_view *array)
{
    return (array_bytes(array) + ARRAY_BLOCK_BYTES - 1) / ARRAY_BLOCK_BYTES;
}

const void *array_block(const array_view *array, size_t index, void *scratch, size_t *size)
{
    size_t start = index * ARRAY_BLOCK_BYTES, left = array_bytes(array) - start;
    *size = left < ARRAY_BLOCK_BYTES ? left : ARRAY_BLOCK_BYTES;
    if (!array->fill) return (const char *)array->source + start;
    size_t width = value_bytes(array->type);
    array->fill(array, start / width, *size / width, scratch);
    return scratch;
}

bool bytes_are_zero(const void *bytes, size_t size)
{
    return !isal_zero_detect((void *)bytes, size);
}

lf_status array_visit(const array_view *array, array_visitor *visit, void *user, lf_error *err)
{
    void *scratch = malloc(ARRAY_BLOCK_BYTES);
    if (!scratch) return FAIL(err, LF_ERR_MEMORY, "no memory to convert the output");
    lf_status status = LF_OK;
    for (size_t i = 0, size; !status && i < array_block_count(array); i++) {
        const void *block = array_block(array, i, scratch, &size);
        status = visit(user, block, size, err);
    }
    free(scratch);
    return status;
}

typedef struct raw_file {
    FILE *stream;
    size_t bytes_left;
} raw_file;

static lf_status write_block(void *user, const void *block, size_t size, lf_error *)
{
    raw_file *file = user;
    file->bytes_left -= size;
    /* The last block gives the file its length, and a pipe refuses to seek. */
    bool hole = file->bytes_left && bytes_are_zero(block, size) &&
                !fseeko(file->stream, (off_t)size, SEEK_CUR);
    if (!hole) fwrite(block, 1, size, file->stream);
    return LF_OK;
}

lf_status array_write(FILE *stream, const array_view *array, lf_error *err)
{
    raw_file file = {stream, array_bytes(array)};
    return array_visit(array, write_block, &file, err);
}

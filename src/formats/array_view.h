/* An array as a file wants it. It is converted piece by piece, so that no whole copy is made. */
#ifndef FORMATS_ARRAY_VIEW_H
#define FORMATS_ARRAY_VIEW_H

#include <lightfast/error.h>

#include <stddef.h>
#include <stdio.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are written as memory holds them");

enum { ARRAY_BLOCK_BYTES = 128 * 1024 }; /* Fits a core's cache, and is often all zeros. */

typedef enum value_type { VALUE_UINT8, VALUE_UINT32, VALUE_FLOAT, VALUE_DOUBLE } value_type;

typedef struct array_view array_view;

/* Stores `count` values, from number `first` on. Several threads may call it at once. */
typedef void array_fill(const array_view *array, size_t first, size_t count, void *values);

struct array_view {
    value_type type;
    size_t count;
    const void *source; /* The values themselves, or what `fill` makes them from. */
    array_fill *fill;   /* Or nullptr. */
};

size_t value_bytes(value_type type);
size_t array_bytes(const array_view *array);
size_t array_block_count(const array_view *array);

/* Gives block `index` and its size. It may lie in `scratch`, which holds ARRAY_BLOCK_BYTES. */
const void *array_block(const array_view *array, size_t index, void *scratch, size_t *size);

bool bytes_are_zero(const void *bytes, size_t size);

/* Takes the blocks in order. */
typedef lf_status array_visitor(void *user, const void *block, size_t size, lf_error *err);
lf_status array_visit(const array_view *array, array_visitor *visit, void *user, lf_error *err);

/* Writes the bare values. Blocks of zeros become holes in the file. */
lf_status array_write(FILE *stream, const array_view *array, lf_error *err);

#endif

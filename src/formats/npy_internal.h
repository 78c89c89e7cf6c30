/* What the files behind npy.h share. */
#ifndef FORMATS_NPY_INTERNAL_H
#define FORMATS_NPY_INTERNAL_H

#include "formats/npy.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MAGIC_BYTES = sizeof NPY_MAGIC - 1 };

/* Fills in all that the header says. `text` is in UTF-8. */
lf_status npy_parse_header(const char *text, npy_array *array, lf_error *err);

/* The dtype of entries of `type`, and the axes that it adds to `shape`. Free the result, which is
 * nullptr if memory ran out. */
char *npy_descr_of_type(const lf_type *type, npy_shape *shape);

/* `field` must outlive the result. */
lf_type npy_scalar_type(lf_scalar scalar, lf_field *field);

/* Describes the array's items as `type`s. It changes nothing if it fails. */
lf_status npy_set_type(npy_array *array, const lf_type *type, lf_error *err);

/* Zeroed room for the array's count of items of `item_size`. */
lf_status npy_allocate(const npy_array *array, size_t item_size, void **memory, lf_error *err);

/* Makes `memory`, which is in C order, the array's data. */
void npy_adopt(npy_array *array, void *memory);

#endif

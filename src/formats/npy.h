/* NumPy's NPY files, versions 1.0 to 3.0. */
#ifndef FORMATS_NPY_H
#define FORMATS_NPY_H

#include "base/mapping.h"

#include <lightfast/kernel.h>

#include <stdio.h>

enum { NPY_MAX_RANK = 64 };

typedef struct npy_shape {
    size_t rank;
    size_t size[NPY_MAX_RANK];
} npy_shape;

typedef enum npy_coding { NPY_AS_SCALAR, NPY_BOOL, NPY_FLOAT16 } npy_coding;

/* One number inside an item. */
typedef struct npy_field {
    char path[sizeof((lf_field *)0)->path]; /* As in lf_field: "", ".mass" or ".pos[2]". */
    lf_scalar scalar; /* Holds every value: LF_UINT8 for bool, LF_FLOAT32 for float16. */
    npy_coding coding;
    bool big_endian;
    size_t offset;
} npy_field;

typedef struct npy_array {
    char *name; /* For messages. */
    npy_shape shape;
    size_t count, item_size;
    bool fortran_order;
    /* The file's dtype, as a Python literal in UTF-8: '<f4' with its quotes, or a list. It is
     * nullptr in an array that is new or was converted. */
    char *descr;
    /* A plain array has one, whose path is "". Complex numbers, strings and dates have none, and
     * are left out of a structure. */
    npy_field *fields;
    size_t field_count;
    bool fields_left_out; /* The file has members that `fields` lacks. */
    void *data;           /* Never nullptr. Writing to it does not change the file. */

    mapping file; /* One of these two holds the data. */
    void *memory;
} npy_array;

/* Maps a file, or reads a pipe. The file must not be cut short while the array is open. After a
 * failure nothing is left to close. */
lf_status npy_read(const char *path, npy_array *array, lf_error *err);
/* The same for a file's contents, which must outlive the array. */
lf_status npy_parse(const char *name, void *bytes, size_t size, npy_array *array, lf_error *err);
/* Arrays of zeros. */
lf_status npy_new(const char *name, lf_scalar scalar, const npy_shape *shape, npy_array *array,
                  lf_error *err);
lf_status npy_new_entries(const char *name, const lf_type *type, const npy_shape *shape,
                          npy_array *array, lf_error *err);
/* Accepts a zeroed array too. */
void npy_close(npy_array *array);

/* Whether each item is one real number or integer, so that fields[0] describes it. */
bool npy_is_plain(const npy_array *array);

/* The next four change the array in place, in parallel if it is large (0 threads means all), and
 * copy nothing if it is already as asked. Afterwards it is in C order and aligned to 16 bytes. */

/* Keeps each item's bytes, so it takes any dtype. */
lf_status npy_to_c_order(npy_array *array, unsigned threads, lf_error *err);

/* Makes a plain array native `scalar`s. Rounding to a float is allowed. It refuses, with its index,
 * the first value that is out of range, would become infinite, or is no integer when it must be. */
lf_status npy_convert(npy_array *array, lf_scalar scalar, unsigned threads, lf_error *err);

/* Makes each item a `type`, whose field i comes from the array's field sources[i]. */
lf_status npy_convert_fields(npy_array *array, const lf_type *type, const size_t *sources,
                             unsigned threads, lf_error *err);

/* Makes each item an entry of `type`. A structured dtype is matched by name, and may have fields to
 * spare. A plain array's last axis must be as long as the type has numbers, and leaves its shape.
 */
lf_status npy_convert_entries(npy_array *array, const lf_type *type, unsigned threads,
                              lf_error *err);

/* As Python prints it: "()", "(3,)" or "(720, 960)". */
typedef struct npy_shape_text {
    char text[NPY_MAX_RANK * sizeof "18446744073709551615, "];
} npy_shape_text;

npy_shape_text npy_describe_shape(const npy_shape *shape);

/* False if the product overflows. */
bool npy_shape_count(const npy_shape *shape, size_t *count);

/* The writers take data in C order. Errors of the stream are left for whoever closes it. */

lf_status npy_write(FILE *stream, lf_scalar scalar, const npy_shape *shape, const void *data,
                    lf_error *err);
/* `shape` counts entries. A vector type adds a last axis; a struct becomes a structured dtype. */
lf_status npy_write_entries(FILE *stream, const lf_type *type, const npy_shape *shape,
                            const void *data, lf_error *err);
/* Items of any dtype, such as an npy_array's. */
lf_status npy_write_items(FILE *stream, const char *descr, size_t item_size, const npy_shape *shape,
                          const void *data, lf_error *err);

#endif

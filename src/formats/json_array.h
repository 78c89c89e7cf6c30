/* Arrays of numbers in JSON: nested lists, or JData objects, which may be compressed. */
#ifndef FORMATS_JSON_ARRAY_H
#define FORMATS_JSON_ARRAY_H

#include "formats/json_read.h"

enum { JSON_ARRAY_MAX_RANK = 6 };

typedef enum number_kind { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_REAL } number_kind;

typedef struct json_array {
    void *data; /* From malloc. */
    number_kind kind;
    size_t width; /* Bytes in an element. Lists hold doubles. */
    size_t count;
    size_t rank, size[JSON_ARRAY_MAX_RANK]; /* Sizes past the rank are 1. */
    bool first_fastest;                     /* Column-major. */
} json_array;

bool json_is_jdata(const cJSON *node);

/* A JData object that refers to `array`'s memory, which must outlive it. No text parses to one. */
cJSON *json_array_lend(const json_array *array);

/* Whether `node` is such an object. Then `array` has the lender's data, not to be freed or changed.
 */
bool json_array_borrow(const cJSON *node, json_array *array);

/* A lone number is an array of rank 0. On failure `data` is nullptr. A packed array of over `most`
 * numbers is refused before it is expanded; the caller judges any other. */
lf_status json_array_read(const cJSON *node, size_t most, json_array *array, lf_error *err);

/* The element at `index` in stored order. */
double json_array_at(const json_array *array, size_t index);

/* Rearranges the elements, if need be, so that the first or else the last index is fastest. */
lf_status json_array_reorder(json_array *array, bool first_fastest, lf_error *err);

/* Makes the elements floats. */
lf_status json_array_to_floats(json_array *array, lf_error *err);

/* Reads a row-major table of rank 2. A flat list is one row. */
lf_status json_table_read(const cJSON *node, size_t most, json_array *table, lf_error *err);

/* Reads from `least` to `most` numbers, and leaves the rest of `numbers` alone. */
lf_status json_vector_read(const cJSON *node, double *numbers, size_t least, size_t most,
                           lf_error *err);

#endif

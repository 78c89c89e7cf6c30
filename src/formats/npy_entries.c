/* Matching an array's numbers to the fields of a kernel's type. */
#include "formats/npy.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct field_path {
    char text[2 * sizeof((lf_field *)0)->path];
} field_path;

/* 2 for "z" or "s2". Negative if a vector has no such component. */
static int component_number(const char *name, size_t length)
{
    const char *names = length == 1                   ? "xyzw"
                        : length == 2 && *name == 's' ? "0123456789abcdef"
                                                      : "";
    const char *found = length ? strchr(names, name[length - 1]) : nullptr;
    return found ? (int)(found - names) : -1;
}

/* NumPy would hold a `float3 pos` as a subarray, so ".pos.z" may be ".pos[2]" there. */
static field_path as_subarray(const char *path)
{
    field_path out;
    const char *dot = strrchr(path, '.');
    int number = dot ? component_number(dot + 1, strlen(dot + 1)) : -1;
    if (number < 0)
        snprintf(out.text, sizeof out.text, "%s", path);
    else
        snprintf(out.text, sizeof out.text, "%.*s[%d]", (int)(dot - path), path, number);
    return out;
}

static bool find_field(const npy_array *array, const char *path, size_t *source)
{
    for (*source = 0; *source < array->field_count; ++*source)
        if (!strcmp(array->fields[*source].path, path)) return true;
    return false;
}

static lf_status match_by_name(const npy_array *array, const lf_type *type, size_t *sources,
                               lf_error *err)
{
    for (size_t k = 0; k < type->field_count; k++) {
        const char *path = type->fields[k].path;
        if (find_field(array, path, &sources[k]) ||
            find_field(array, as_subarray(path).text, &sources[k]))
            continue;
        if (!*path || !array->field_count)
            return FAIL(err, LF_ERR_INPUT, "%s: dtype %.400s cannot be converted to %s",
                        array->name, array->descr, type->name);
        return FAIL(err, LF_ERR_INPUT,
                    "%s: %s needs a number named \"%s\", but the dtype is %.400s", array->name,
                    type->name, path + 1, array->descr);
    }
    return LF_OK;
}

/* Makes each row along the last axis one item. */
static lf_status fold_last_axis(npy_array *array, unsigned threads, lf_error *err)
{
    lf_status status = npy_to_c_order(array, threads, err);
    if (status) return status;
    size_t length = array->shape.size[array->shape.rank - 1];
    npy_field number = array->fields[0];
    npy_field *fields = reallocarray(array->fields, length, sizeof *fields);
    if (!fields) return FAIL(err, LF_ERR_MEMORY, "%s: no memory for its dtype", array->name);
    for (size_t k = 0; k < length; k++) {
        fields[k] = number;
        fields[k].offset = k * array->item_size;
        snprintf(fields[k].path, sizeof fields[k].path, "[%zu]", k);
    }
    array->fields = fields;
    array->field_count = length;
    array->item_size *= length;
    array->shape.rank--;
    npy_shape_count(&array->shape, &array->count);
    return LF_OK;
}

static lf_status match_by_position(npy_array *array, const lf_type *type, size_t *sources,
                                   unsigned threads, lf_error *err)
{
    const npy_shape *shape = &array->shape;
    for (size_t k = 0; k < type->field_count; k++)
        sources[k] = k;
    if (type->field_count == 1) return LF_OK;
    if (shape->rank && shape->size[shape->rank - 1] == type->field_count)
        return fold_last_axis(array, threads, err);
    return FAIL(err, LF_ERR_INPUT, "%s: %s needs the shape (N, %zu) or a structured dtype, not %s",
                array->name, type->name, type->field_count, npy_describe_shape(shape).text);
}

lf_status npy_convert_entries(npy_array *array, const lf_type *type, unsigned threads,
                              lf_error *err)
{
    size_t *sources = calloc(type->field_count, sizeof *sources);
    if (!sources) return FAIL(err, LF_ERR_MEMORY, "%s: no memory for its dtype", array->name);
    lf_status status = npy_is_plain(array) ? match_by_position(array, type, sources, threads, err)
                                           : match_by_name(array, type, sources, err);
    array->fields_left_out |= array->field_count > type->field_count;
    if (!status) status = npy_convert_fields(array, type, sources, threads, err);
    free(sources);
    return status;
}

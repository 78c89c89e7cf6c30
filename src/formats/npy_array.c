/* An array's memory and shape. */
#include "formats/npy_internal.h"

#include "base/error.h"
#include "base/system.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

bool npy_shape_count(const npy_shape *shape, size_t *count)
{
    *count = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (ckd_mul(count, *count, shape->size[axis])) return false;
    return true;
}

npy_shape_text npy_describe_shape(const npy_shape *shape)
{
    npy_shape_text out = {"("};
    size_t used = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        used += (size_t)sprintf(out.text + used, "%s%zu", axis ? ", " : "", shape->size[axis]);
    sprintf(out.text + used, shape->rank == 1 ? ",)" : ")");
    return out;
}

bool npy_is_plain(const npy_array *array)
{
    return array->field_count == 1 && !array->fields[0].path[0];
}

lf_type npy_scalar_type(lf_scalar scalar, lf_field *field)
{
    *field = (lf_field){.scalar = scalar};
    return (lf_type){.size = lf_scalar_size(scalar), .fields = field, .field_count = 1};
}

lf_status npy_set_type(npy_array *array, const lf_type *type, lf_error *err)
{
    npy_field *fields = calloc(type->field_count, sizeof *fields);
    if (!fields) return FAIL(err, LF_ERR_MEMORY, "%s: no memory for its dtype", array->name);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = (npy_field){.scalar = type->fields[i].scalar, .offset = type->fields[i].offset};
        memcpy(fields[i].path, type->fields[i].path, sizeof fields[i].path);
    }
    free(array->descr);
    free(array->fields);
    array->descr = nullptr;
    array->fields = fields;
    array->field_count = type->field_count;
    array->item_size = type->size;
    return LF_OK;
}

lf_status npy_allocate(const npy_array *array, size_t item_size, void **memory, lf_error *err)
{
    /* The system may promise more than it has, and kill the program when that is used. */
    *memory = nullptr;
    if (!array->count || !item_size)
        *memory = malloc(1);
    else if (array->count <= system_memory_bytes() / item_size)
        *memory = calloc(array->count, item_size);
    if (*memory) return LF_OK;
    return FAIL(err, LF_ERR_MEMORY, "%s: no memory for %zu items of %zu bytes", array->name,
                array->count, item_size);
}

void npy_adopt(npy_array *array, void *memory)
{
    mapping_close(&array->file);
    free(array->memory);
    array->data = array->memory = memory;
    array->fortran_order = false;
}

lf_status npy_new_entries(const char *name, const lf_type *type, const npy_shape *shape,
                          npy_array *array, lf_error *err)
{
    *array = (npy_array){.name = strdup(name), .shape = *shape};
    lf_status status = LF_OK;
    if (!array->name || !npy_shape_count(shape, &array->count))
        status = FAIL(err, LF_ERR_MEMORY, "%s: no memory for the array", name);
    if (!status) status = npy_set_type(array, type, err);
    if (!status) status = npy_allocate(array, type->size, &array->memory, err);
    array->data = array->memory;
    if (status) npy_close(array);
    return status;
}

lf_status npy_new(const char *name, lf_scalar scalar, const npy_shape *shape, npy_array *array,
                  lf_error *err)
{
    lf_field field;
    lf_type type = npy_scalar_type(scalar, &field);
    return npy_new_entries(name, &type, shape, array, err);
}

void npy_close(npy_array *array)
{
    npy_adopt(array, nullptr);
    free(array->name);
    free(array->descr);
    free(array->fields);
    *array = (npy_array){};
}

/* From Fortran order to C order. */
#include "formats/npy_internal.h"

#include "base/parallel.h"

#include <string.h>

enum { ITEMS_PER_TASK = 1 << 16, ALIGNMENT = 16 };

typedef struct reordering {
    const npy_array *array;
    char *out;
    size_t stride[NPY_MAX_RANK]; /* Of the source, in bytes. */
} reordering;

static void reorder_some(void *shared, size_t first, size_t end)
{
    const reordering *r = shared;
    const npy_shape *shape = &r->array->shape;
    size_t width = r->array->item_size;
    size_t index[NPY_MAX_RANK], from = 0;
    for (size_t axis = shape->rank, rest = first; axis--; rest /= shape->size[axis]) {
        index[axis] = rest % shape->size[axis];
        from += index[axis] * r->stride[axis];
    }
    for (size_t i = first; i < end; i++) {
        memcpy(r->out + i * width, (const char *)r->array->data + from, width);
        for (size_t axis = shape->rank; axis--;) {
            from += r->stride[axis];
            if (++index[axis] < shape->size[axis]) break;
            from -= index[axis] * r->stride[axis];
            index[axis] = 0;
        }
    }
}

static bool order_matters(const npy_array *array)
{
    size_t long_axes = 0;
    for (size_t axis = 0; axis < array->shape.rank; axis++)
        long_axes += array->shape.size[axis] > 1;
    return long_axes > 1 && array->item_size;
}

lf_status npy_to_c_order(npy_array *array, unsigned threads, lf_error *err)
{
    array->fortran_order &= order_matters(array);
    if (!array->fortran_order && (uintptr_t)array->data % ALIGNMENT == 0) return LF_OK;
    void *out;
    lf_status status = npy_allocate(array, array->item_size, &out, err);
    if (status) return status;
    if (array->fortran_order) {
        reordering r = {array, out, {array->item_size}};
        for (size_t axis = 1; axis < array->shape.rank; axis++)
            r.stride[axis] = r.stride[axis - 1] * array->shape.size[axis - 1];
        parallel_ranges(array->count, ITEMS_PER_TASK, threads, reorder_some, &r);
    } else {
        memcpy(out, array->data, array->count * array->item_size);
    }
    npy_adopt(array, out);
    return LF_OK;
}

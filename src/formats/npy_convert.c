/* From the numbers in a file to the ones that a kernel takes. */
#include "formats/npy_internal.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "formats/numbers.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS_PER_TASK = 128 * NUMBERS_PER_BATCH };

typedef struct conversion {
    const npy_array *array;
    const lf_type *type;
    const size_t *sources;
    char *out;
    atomic_size_t first_bad; /* An item's number, or SIZE_MAX. */
} conversion;

static double from_float16(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static void load(const npy_array *array, const npy_field *field, size_t first, size_t count,
                 number_batch *batch)
{
    lf_scalar stored = field->coding == NPY_FLOAT16 ? LF_UINT16 : field->scalar;
    size_t stride = array->item_size, width = lf_scalar_size(stored);
    const char *from = (const char *)array->data + first * stride + field->offset;
    char swapped[NUMBERS_PER_BATCH * sizeof(double)];
    if (field->big_endian) {
        for (size_t i = 0; i < count; i++)
            for (size_t byte = 0; byte < width; byte++)
                swapped[i * width + byte] = from[i * stride + width - 1 - byte];
        from = swapped;
        stride = width;
    }
    numbers_load(batch, stored, from, stride, count);
    for (size_t i = 0; field->coding == NPY_BOOL && i < count; i++)
        batch->integers[i] = batch->integers[i] != 0;
    if (field->coding != NPY_FLOAT16) return;
    batch->wide = LF_FLOAT64;
    for (size_t i = 0; i < count; i++)
        batch->reals[i] = from_float16((unsigned)batch->integers[i]);
}

/* Gives how many of the items had a field `k` that survived. */
static size_t convert_field(const conversion *c, size_t k, size_t first, size_t count,
                            number_batch *batch)
{
    const lf_field *target = &c->type->fields[k];
    load(c->array, &c->array->fields[c->sources[k]], first, count, batch);
    char *to = c->out + first * c->type->size + target->offset;
    return numbers_store(batch, target->scalar, to, c->type->size);
}

static void convert_some(void *shared, size_t first, size_t end)
{
    conversion *c = shared;
    number_batch batch;
    for (; first < end && first < c->first_bad; first += NUMBERS_PER_BATCH) {
        size_t count = end - first < NUMBERS_PER_BATCH ? end - first : NUMBERS_PER_BATCH;
        for (size_t k = 0; k < c->type->field_count; k++) {
            size_t stored = convert_field(c, k, first, count, &batch);
            if (stored < count) parallel_keep_least(&c->first_bad, first + stored);
        }
    }
}

static lf_status explain_bad_item(const conversion *c, lf_error *err)
{
    const npy_array *array = c->array;
    number_batch batch;
    size_t k = 0;
    while (convert_field(c, k, c->first_bad, 1, &batch))
        k++;
    lf_status status = numbers_explain(&batch, 0, c->type->fields[k].scalar, err);

    npy_shape index = {array->shape.rank, {0}};
    for (size_t axis = index.rank, rest = c->first_bad; axis--; rest /= array->shape.size[axis])
        index.size[axis] = rest % array->shape.size[axis];
    npy_shape_text tuple = npy_describe_shape(&index);
    int digits = (int)strlen(tuple.text) - (index.rank == 1 ? 3 : 2);
    const char *path = array->fields[c->sources[k]].path;
    if (index.rank)
        error_prefix(err, "%s[%.*s]%s", array->name, digits, tuple.text + 1, path);
    else
        error_prefix(err, "%s%s%s", array->name, *path ? ": " : "", path);
    return status;
}

static bool already_is(const npy_array *array, const lf_type *type, const size_t *sources)
{
    bool same = array->item_size == type->size;
    for (size_t k = 0; k < type->field_count; k++) {
        const npy_field *have = &array->fields[sources[k]];
        same &= have->scalar == type->fields[k].scalar && have->offset == type->fields[k].offset &&
                have->coding == NPY_AS_SCALAR && !have->big_endian;
    }
    return same;
}

lf_status npy_convert_fields(npy_array *array, const lf_type *type, const size_t *sources,
                             unsigned threads, lf_error *err)
{
    lf_status status = npy_to_c_order(array, threads, err);
    if (status) return status;
    if (already_is(array, type, sources)) return npy_set_type(array, type, err);
    void *out;
    status = npy_allocate(array, type->size, &out, err);
    if (status) return status;

    conversion c = {array, type, sources, out, SIZE_MAX};
    parallel_ranges(array->count, ITEMS_PER_TASK, threads, convert_some, &c);
    status = c.first_bad == SIZE_MAX ? npy_set_type(array, type, err) : explain_bad_item(&c, err);
    if (status)
        free(out);
    else
        npy_adopt(array, out);
    return status;
}

lf_status npy_convert(npy_array *array, lf_scalar scalar, unsigned threads, lf_error *err)
{
    if (!npy_is_plain(array))
        return FAIL(err, LF_ERR_INPUT, "%s: dtype %.200s cannot be converted to %s", array->name,
                    array->descr, scalar_name(scalar));
    lf_field field;
    lf_type type = npy_scalar_type(scalar, &field);
    return npy_convert_fields(array, &type, &(size_t){}, threads, err);
}

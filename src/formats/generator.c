#include "formats/generator.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/splitmix.h"
#include "formats/numbers.h"

#include <float.h>
#include <math.h>

enum { ENTRIES_PER_TASK = 128 * NUMBERS_PER_BATCH };

/* One field of every entry. */
typedef struct column {
    const generator *how;
    lf_scalar scalar;
    char *data;
    size_t stride, count;
    uint64_t key;
    double least, most; /* Of a float: the ends of the range, as its own type has them. */
    __int128 low, span; /* Of an integer. */
} column;

/* In [0, 1). */
static double as_fraction(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

static double draw_normal(uint64_t key, size_t index)
{
    double radius = sqrt(-2 * log(1 - as_fraction(splitmix_at(key, 2 * index))));
    return radius * cos(2 * M_PI * as_fraction(splitmix_at(key, 2 * index + 1)));
}

/* The least of n uniform numbers leaves a share U^(1/n) of the range above it, so a sorted sample
 * can be drawn in order. `above` is the share that is left. */
static uint64_t draw_sorted(const column *c, size_t index, double *above)
{
    *above *= pow(1 - as_fraction(splitmix_at(c->key, index)), 1 / (double)(c->count - index));
    return (uint64_t)(fmin(1 - *above, 1 - 0x1p-53) * 0x1p64);
}

static void put_uniform(const column *c, uint64_t bits, number_batch *batch, size_t slot)
{
    if (batch->wide == LF_FLOAT64) {
        double half_step = as_fraction(bits) * (c->most / 2 - c->least / 2); /* Cannot overflow. */
        batch->reals[slot] = fmin(c->least + half_step + half_step, c->most);
    } else {
        batch->naturals[slot] =
            (uint64_t)c->low + (uint64_t)((unsigned __int128)c->span * bits >> 64);
    }
}

static void put_value(const column *c, size_t index, double *above, number_batch *batch,
                      size_t slot)
{
    switch (c->how->kind) {
    case GENERATE_RANGE: batch->naturals[slot] = index; break;
    case GENERATE_NORMAL: batch->reals[slot] = draw_normal(c->key, index); break;
    case GENERATE_SORTED: put_uniform(c, draw_sorted(c, index, above), batch, slot); break;
    case GENERATE_RUNS:
        put_uniform(c, splitmix_at(c->key, index / c->how->run), batch, slot);
        break;
    default: put_uniform(c, splitmix_at(c->key, index), batch, slot);
    }
}

static void fill_some(void *shared, size_t first, size_t end)
{
    const column *c = shared;
    number_batch batch = {.wide = scalar_is_unsigned(c->scalar) ? LF_UINT64 : LF_INT64};
    if (scalar_is_real(c->scalar) && c->how->kind != GENERATE_RANGE) batch.wide = LF_FLOAT64;
    for (double above = 1; first < end; first += batch.count) {
        batch.count = end - first < NUMBERS_PER_BATCH ? end - first : NUMBERS_PER_BATCH;
        for (size_t slot = 0; slot < batch.count; slot++)
            put_value(c, first + slot, &above, &batch, slot);
        numbers_store(&batch, c->scalar, c->data + first * c->stride, c->stride);
    }
}

/* Rounding to the type must not carry a value out of [low, high). */
static lf_status bound_reals(column *c, long double low, long double high, lf_error *err)
{
    bool single = c->scalar == LF_FLOAT32;
    if (fmaxl(-low, high) > (single ? FLT_MAX : DBL_MAX))
        return FAIL(err, LF_ERR_INPUT, "the bounds are out of range for %s",
                    scalar_name(c->scalar));
    c->least = single ? (float)low : (double)low;
    c->most = single ? nextafterf((float)high, -INFINITY) : nextafter((double)high, -INFINITY);
    if (c->least <= c->most) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "no %s lies between the bounds", scalar_name(c->scalar));
}

static lf_status bound_integers(column *c, long double low, long double high, lf_error *err)
{
    const char *name = scalar_name(c->scalar);
    long double values = ldexpl(1, 8 * (int)lf_scalar_size(c->scalar));
    long double least = scalar_is_unsigned(c->scalar) ? 0 : -values / 2;
    if (low != truncl(low) || high != truncl(high))
        return FAIL(err, LF_ERR_INPUT, "the bounds must be whole numbers for %s", name);
    if (low < least || high > least + values)
        return FAIL(err, LF_ERR_INPUT, "values from %.20Lg to %.20Lg do not fit in %s", low,
                    high - 1, name);
    c->low = (__int128)low;
    c->span = (__int128)high - c->low;
    return LF_OK;
}

static lf_status bound(column *c, lf_error *err)
{
    const generator *how = c->how;
    if (scalar_is_real(c->scalar))
        return how->bounded ? bound_reals(c, how->low, how->high, err) : bound_reals(c, 0, 1, err);
    if (how->kind == GENERATE_RANGE) return bound_integers(c, 0, c->count, err);
    if (how->kind == GENERATE_NORMAL)
        return FAIL(err, LF_ERR_INPUT, "normal makes floats, not %s", scalar_name(c->scalar));
    if (how->bounded) return bound_integers(c, how->low, how->high, err);
    return FAIL(err, LF_ERR_INPUT, "%s needs bounds, as in random:LEN:LOW:HIGH",
                scalar_name(c->scalar));
}

lf_status generator_fill(const generator *how, uint64_t seed, const char *name, const lf_type *type,
                         void *entries, size_t count, unsigned threads, lf_error *err)
{
    if (how->kind == GENERATE_ZEROS) return LF_OK;
    for (; *name; name++)
        seed = splitmix_at(seed, (unsigned char)*name);
    for (size_t k = 0; k < type->field_count; k++) {
        column c = {
            .how = how,
            .scalar = type->fields[k].scalar,
            .data = (char *)entries + type->fields[k].offset,
            .stride = type->size,
            .count = count,
            .key = splitmix_at(seed, k),
        };
        lf_status status = bound(&c, err);
        if (status) return status;
        parallel_ranges(count, how->kind == GENERATE_SORTED ? count + 1 : ENTRIES_PER_TASK, threads,
                        fill_some, &c);
    }
    return LF_OK;
}

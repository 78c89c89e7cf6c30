#include "formats/numbers.h"

#include "base/error.h"
#include "base/scalar.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH_SCALAR(X)                          \
    X(LF_INT8, int8_t, LF_INT64, integers)      \
    X(LF_INT16, int16_t, LF_INT64, integers)    \
    X(LF_INT32, int32_t, LF_INT64, integers)    \
    X(LF_INT64, int64_t, LF_INT64, integers)    \
    X(LF_UINT8, uint8_t, LF_INT64, integers)    \
    X(LF_UINT16, uint16_t, LF_INT64, integers)  \
    X(LF_UINT32, uint32_t, LF_INT64, integers)  \
    X(LF_UINT64, uint64_t, LF_UINT64, naturals) \
    X(LF_FLOAT32, float, LF_FLOAT64, reals)     \
    X(LF_FLOAT64, double, LF_FLOAT64, reals)

void numbers_load(number_batch *batch, lf_scalar scalar, const void *from, size_t stride,
                  size_t count)
{
    batch->count = count;
#define LOAD(name, type, wide_name, member)                                \
    case name:                                                             \
        batch->wide = wide_name;                                           \
        for (size_t i = 0; i < count; i++) {                               \
            type value;                                                    \
            memcpy(&value, (const char *)from + i * stride, sizeof value); \
            batch->member[i] = +value;                                     \
        }                                                                  \
        break;
    switch (scalar) {
        EACH_SCALAR(LOAD)
    }
}

static size_t count_finite_as_floats(const number_batch *batch)
{
    size_t i = 0;
    while (i < batch->count && (!isinf((float)batch->reals[i]) || isinf(batch->reals[i])))
        i++;
    return i;
}

static size_t count_fit_as_integers(const number_batch *batch, lf_scalar scalar)
{
    bool natural = scalar_is_unsigned(scalar);
    int bits = 8 * (int)lf_scalar_size(scalar) - !natural;
    uint64_t most = UINT64_MAX >> (64 - bits);
    int64_t least = natural ? 0 : -(int64_t)most - 1;
    size_t i = 0;
    if (batch->wide == LF_UINT64) {
        while (i < batch->count && batch->naturals[i] <= most)
            i++;
    } else if (batch->wide == LF_INT64) {
        while (i < batch->count &&
               (batch->integers[i] < 0 ? batch->integers[i] >= least : batch->naturals[i] <= most))
            i++;
    } else {
        double past_most = ldexp(1, bits); /* Exact, which `most` as a double is not. */
        while (i < batch->count && batch->reals[i] >= (double)least &&
               batch->reals[i] < past_most && batch->reals[i] == trunc(batch->reals[i]))
            i++;
    }
    return i;
}

static size_t count_survivors(const number_batch *batch, lf_scalar scalar)
{
    if (!scalar_is_real(scalar)) return count_fit_as_integers(batch, scalar);
    bool shrinks = scalar == LF_FLOAT32 && batch->wide == LF_FLOAT64;
    return shrinks ? count_finite_as_floats(batch) : batch->count;
}

size_t numbers_store(const number_batch *batch, lf_scalar scalar, void *to, size_t stride)
{
    size_t count = count_survivors(batch, scalar);
    lf_scalar wide = batch->wide;
#define STORE(name, type, wide_name, member)                            \
    case name:                                                          \
        for (size_t i = 0; i < count; i++) {                            \
            type value = wide == LF_FLOAT64 ? (type)batch->reals[i]     \
                         : wide == LF_INT64 ? (type)batch->integers[i]  \
                                            : (type)batch->naturals[i]; \
            memcpy((char *)to + i * stride, &value, sizeof value);      \
        }                                                               \
        break;
    switch (scalar) {
        EACH_SCALAR(STORE)
    }
    return count;
}

lf_status numbers_explain(const number_batch *batch, size_t index, lf_scalar scalar, lf_error *err)
{
    const char *name = scalar_name(scalar);
    if (batch->wide == LF_INT64)
        return FAIL(err, LF_ERR_INPUT, "%" PRId64 " is out of range for %s", batch->integers[index],
                    name);
    if (batch->wide == LF_UINT64)
        return FAIL(err, LF_ERR_INPUT, "%" PRIu64 " is out of range for %s", batch->naturals[index],
                    name);
    double value = batch->reals[index];
    if (isnan(value)) return FAIL(err, LF_ERR_INPUT, "NaN cannot be stored as %s", name);
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, nullptr) != value) snprintf(text, sizeof text, "%.17g", value);
    if (value != trunc(value))
        return FAIL(err, LF_ERR_INPUT, "%s is not a whole number, as %s needs", text, name);
    return FAIL(err, LF_ERR_INPUT, "%s is out of range for %s", text, name);
}

static bool parse_integer(const char *text, number_batch *batch)
{
    char *end;
    errno = 0;
    batch->wide = strchr(text, '-') ? LF_INT64 : LF_UINT64;
    int base = strpbrk(text, "xX") ? 16 : 10;
    if (batch->wide == LF_INT64)
        batch->integers[0] = strtoll(text, &end, base);
    else
        batch->naturals[0] = strtoull(text, &end, base);
    return end != text && !*end && !errno;
}

lf_status number_parse(const char *text, lf_scalar scalar, void *to, lf_error *err)
{
    number_batch batch = {.count = 1};
    if (scalar_is_real(scalar) || !parse_integer(text, &batch)) {
        char *end;
        errno = 0;
        batch.wide = LF_FLOAT64;
        batch.reals[0] = strtod(text, &end);
        if (end == text || *end) return FAIL(err, LF_ERR_INPUT, "\"%s\" is not a number", text);
        /* An integer just below the least int64 would round to it. */
        bool too_low = scalar == LF_INT64 && batch.reals[0] == (double)INT64_MIN;
        if (too_low || (errno && isinf(batch.reals[0])))
            return FAIL(err, LF_ERR_INPUT, "%s is out of range for %s", text, scalar_name(scalar));
    }
    return numbers_store(&batch, scalar, to, 0) ? LF_OK : numbers_explain(&batch, 0, scalar, err);
}

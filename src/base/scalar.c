#include "base/scalar.h"

#include "base/error.h"

static const struct {
    const char *name;
    size_t size;
} scalars[] = {
    [LF_INT8] = {"int8", 1},       [LF_UINT8] = {"uint8", 1},   [LF_INT16] = {"int16", 2},
    [LF_UINT16] = {"uint16", 2},   [LF_INT32] = {"int32", 4},   [LF_UINT32] = {"uint32", 4},
    [LF_INT64] = {"int64", 8},     [LF_UINT64] = {"uint64", 8}, [LF_FLOAT32] = {"float32", 4},
    [LF_FLOAT64] = {"float64", 8},
};

size_t lf_scalar_size(lf_scalar scalar)
{
    return (size_t)scalar < COUNT(scalars) ? scalars[scalar].size : 0;
}

const char *scalar_name(lf_scalar scalar)
{
    return scalars[scalar].name;
}

bool scalar_is_real(lf_scalar scalar)
{
    return scalars[scalar].name[0] == 'f';
}

bool scalar_is_unsigned(lf_scalar scalar)
{
    return scalars[scalar].name[0] == 'u';
}

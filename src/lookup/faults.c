#include "lookup/faults.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static int64_t index_at(const void *data, lf_scalar scalar, size_t i)
{
    switch (scalar) {
    case LF_INT8: return ((const int8_t *)data)[i];
    case LF_UINT8: return ((const uint8_t *)data)[i];
    case LF_INT16: return ((const int16_t *)data)[i];
    case LF_UINT16: return ((const uint16_t *)data)[i];
    case LF_INT32: return ((const int32_t *)data)[i];
    case LF_UINT32: return ((const uint32_t *)data)[i];
    default: return ((const int64_t *)data)[i];
    }
}

lf_status refuse_index(call *c, lf_array index, int64_t least, int64_t end)
{
    void *copy;
    const void *data = call_view(c, index, &copy);
    if (!data) return c->status;
    size_t i = 0;
    int64_t value = index_at(data, index.scalar, 0);
    while (value >= least && value < end && i + 1 < index.length)
        value = index_at(data, index.scalar, ++i);
    free(copy);
    return FAIL(c->err, LF_ERR_INPUT,
                "index[%zu]: must be from %" PRId64 " to %" PRId64 ", not %" PRId64, i, least,
                end - 1, value);
}

lf_status refuse_knot(call *c, lf_array xp)
{
    void *copy;
    const double *knots = call_view(c, xp, &copy);
    if (!knots) return c->status;
    size_t i = 0;
    while (i + 1 < xp.length && knots[i] >= knots[i ? i - 1 : 0])
        i++;
    if (isnan(knots[i]) || !i)
        error_set(c->err, "xp[%zu]: a knot cannot be NaN", i);
    else
        error_set(c->err, "xp[%zu]: knots may not fall, but %.17g follows %.17g", i, knots[i],
                  knots[i - 1]);
    free(copy);
    return LF_ERR_INPUT;
}

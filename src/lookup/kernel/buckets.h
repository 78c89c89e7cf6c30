/* Cuts the range of the knots into equal buckets. Rounding and all, a larger x is never in an
 * earlier bucket, so only the knots in x's own bucket need comparing with it. */
#include "lookup/kernel/block.h"

typedef struct ruler {
    double start, scale, last;
} ruler;

/* Knots that span nothing, or more than a double holds, all fall in the first bucket. */
FUNCTION ruler ruler_of(CONTEXT)
{
    ruler r;
    r.start = AT(xp, 0);
    r.last = ARG(buckets) - 1;
    double scale = ARG(buckets) / (AT(xp, LEN(xp) - 1) - r.start);
    r.scale = scale > 0 && scale < 1e308 ? scale : 0;
    return r;
}

FUNCTION int bucket_of(ruler r, double x)
{
    double place = (x - r.start) * r.scale;
    place = place > 0 ? place : 0; /* A NaN too. */
    return (int)(place < r.last ? place : r.last);
}

/* The first stride of a binary search that can go as far as `reach`. */
FUNCTION uint first_stride(uint reach)
{
    uint stride = reach > 0;
    while (stride && stride <= reach / 2)
        stride *= 2;
    return stride;
}

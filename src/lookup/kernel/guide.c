/* Checks the knots, and counts those before each bucket and before the end of the last. */
#include "lookup/kernel/buckets.h"

FUNCTION void check_knots(CONTEXT, block b)
{
    long faults = 0;
    SLOTS_OF (k, b) {
        ulong i = ENTRY_AT(b, k);
        faults |= !(AT(xp, i) <= AT(xp, i + 1 < LEN(xp) ? i + 1 : i));
    }
    if (faults) SET(fault, 0, 1);
}

/* Moves `count` on by `stride` knots if all of them are before the bucket. */
FUNCTION uint advance(CONTEXT, ruler r, ulong bucket, uint count, uint stride)
{
    uint next = stride < LEN(xp) - count ? count + stride : LEN(xp);
    return (ulong)bucket_of(r, AT(xp, next - 1)) < bucket ? next : count;
}

FUNCTION uint knots_before(CONTEXT, ruler r, ulong bucket)
{
    uint count = 0;
    for (uint stride = first_stride(LEN(xp)); stride; stride /= 2)
        count = advance(ctx, r, bucket, count, stride);
    return count;
}

KERNEL(make_guide, TABLE(double, xp), VALUE(uint, buckets), OUT(uint, guide), OUT(uint, fault))
{
    check_knots(ctx, block_of(ITEM, LEN(xp)));
    block b = block_of(ITEM, LEN(guide));
    if (!b.count) return;
    ruler r = ruler_of(ctx);
    uint count[SLOTS], least = knots_before(ctx, r, b.first);
    uint reach = knots_before(ctx, r, ENTRY_AT(b, b.count - 1)) - least;
    SLOTS_OF (k, b)
        count[k] = least;
    for (uint stride = first_stride(reach); stride; stride /= 2)
        SLOTS_OF (k, b)
            count[k] = advance(ctx, r, ENTRY_AT(b, k), count[k], stride);
    SLOTS_OF (k, b)
        if (k < b.count) SET(guide, ENTRY_AT(b, k), count[k]);
}

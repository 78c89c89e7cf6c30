/* Passes planes down one level of the tree. An item is one batch for one tile. The top level has
 * no `parents`. */
#include "planet/kernel/layout.h"

#include "planet/kernel/side.h"

FUNCTION uint lowest_bit(uint bits)
{
    return (float_bits((float)(bits & -bits)) >> 23) - 127;
}

FUNCTION uint candidate(CONTEXT, bool listed, ulong list, ulong i)
{
    return listed ? AT(parents, list + LIST_PLANES + i) : (uint)i;
}

/* clang-format off */
KERNEL(cull, TABLE(float4, planes), VALUE(plane_span, span), TABLE(tile_ball, tiles),
       TABLE(ushort, parents), VALUE(uint, parent_stride), OUT(ushort, lists), VALUE(uint, stride))
/* clang-format on */
{
    uint batch = (uint)ITEM / LEN(tiles), first = ARG(span).first + batch * ARG(span).batch;
    tile_ball t = AT(tiles, (uint)ITEM % LEN(tiles));
    ulong from = batch * ARG(parent_stride) + t.parent_list, to = batch * ARG(stride) + t.list;
    uint count = LEN(parents) ? AT(parents, from + LIST_COUNT) : UNCULLED, kept = 0;
    bool listed = count != UNCULLED;
    uint above = listed ? AT(parents, from + LIST_ABOVE) : 0;
    if (!listed) count = batch_size(ARG(span), first);

    /* Tests only set bits, so none of them waits for a branch or for the place of a store. */
    for (ulong done = 0; done < count; done += 32) {
        uint cuts = 0;
        for (ulong i = count < done + 32 ? count : done + 32; i > done; i--) {
            float4 plane = AT(planes, (ulong)first + candidate(ctx, listed, from, i - 1));
            float distance = above_plane(t.x, t.y, t.z, plane);
            cuts = 2 * cuts + (absf(distance) <= t.radius);
            above += distance > t.radius;
        }
        for (; cuts && kept <= t.room; cuts &= cuts - 1)
            SET(lists, to + LIST_PLANES + kept++,
                (ushort)candidate(ctx, listed, from, done + lowest_bit(cuts)));
    }
    SET(lists, to + LIST_ABOVE, (ushort)above);
    SET(lists, to + LIST_COUNT, (ushort)(kept <= t.room ? kept : UNCULLED));
    if (kept <= t.room) SET(lists, to + LIST_PLANES + kept, LIST_END);
}

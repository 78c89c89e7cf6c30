/* Tests the points of the leaves against the planes that may cut them. An item is a strip, which
 * is one or two vectors to a CPU and shares each read among its points on a GPU. sites.h describes
 * the points' tables. */
#include "planet/kernel/layout.h"

typedef struct strip {
    float x[STRIP_POINTS], y[STRIP_POINTS], z[STRIP_POINTS];
    int above[STRIP_POINTS];
} strip;

#include "planet/kernel/side.h"

FUNCTION void test_strip(strip *s, float4 plane)
{
    for (int i = 0; i < STRIP_POINTS; i++)
        s->above[i] += above_plane(s->x[i], s->y[i], s->z[i], plane) > 0.0f;
}

/* Gives the steps that all the strip's points take besides the 2 for each plane in `above`. */
FUNCTION int test_leaf(CONTEXT, strip *s, uint leaf)
{
    ulong list = AT(tiles, leaf).list;
    uint above = 0;
    for (uint first = ARG(span).first; first < ARG(span).end; first += ARG(span).batch) {
        if (AT(lists, list + LIST_COUNT) == UNCULLED) {
            for (uint i = 0; i < batch_size(ARG(span), first); i++)
                test_strip(s, AT(planes, first + i));
        } else {
            above += AT(lists, list + LIST_ABOVE);
            /* gcc would unroll a counted loop into the strip's, and halve its vectors. */
            for (ulong i = list + LIST_PLANES; AT(lists, i) != LIST_END; i++)
                test_strip(s, AT(planes, (ulong)first + AT(lists, i)));
        }
        list += ARG(stride);
    }
    return (int)(2 * above - (ARG(span).end - ARG(span).first));
}

/* Later spans of planes add to what the first one stored. */
FUNCTION void store_strip(CONTEXT, strip *s, ulong start, ulong count, bool map, int steps)
{
    for (int i = 0; i < STRIP_POINTS; i++)
        s->above[i] = 2 * s->above[i] + steps;
    if (map && count >= STRIP_POINTS) {
        if (ARG(span).first)
            for (int i = 0; i < STRIP_POINTS; i++)
                s->above[i] += AT(heights, start + i);
        for (int i = 0; i < STRIP_POINTS; i++)
            SET(heights, start + i, s->above[i]);
        return;
    }
    for (uint i = 0; i < STRIP_POINTS; i++) {
        if (i >= count) continue;
        ulong place = map ? start + i : AT(places, start + i);
        SET(heights, place, s->above[i] + (ARG(span).first ? AT(heights, place) : 0));
    }
}

/* clang-format off */
KERNEL(leaves, TABLE(float4, planes), VALUE(plane_span, span), TABLE(tile_ball, tiles),
       TABLE(ushort, lists), VALUE(uint, stride), TABLE(float, xs), TABLE(float, ys),
       TABLE(float, zs), TABLE(float, rings), TABLE(uint, places), VALUE(uint, width),
       INOUT(int, heights))
/* clang-format on */
{
    bool map = LEN(rings);
    uint leaf = (uint)ITEM / LEAF_STRIPS, across = LEN(xs) / STRIP_POINTS;
    ulong row = map ? leaf / across * LEAF_STRIPS + (uint)ITEM % LEAF_STRIPS : 0;
    ulong column = (map ? leaf % across : (uint)ITEM) * STRIP_POINTS;
    if (map ? row >= LEN(rings) : column >= ARG(width)) return;

    strip s;
    float ring = map ? AT(rings, row) : 1.0f;
    for (int i = 0; i < STRIP_POINTS; i++) {
        s.x[i] = ring * AT(xs, column + i);
        s.y[i] = ring * AT(ys, column + i);
        s.z[i] = map ? AT(zs, row) : AT(zs, column + i);
        s.above[i] = 0;
    }
    ulong start = row * ARG(width) + column;
    if (map) SOON(heights, start);
    store_strip(ctx, &s, start, ARG(width) - column, map, test_leaf(ctx, &s, leaf));
}

/* Tests every point against every plane. An item is a point; sites.h describes their tables. */
#include "planet/kernel/layout.h"

typedef struct point {
    float x, y, z;
    int above;
} point;

#include "planet/kernel/side.h"

FUNCTION point point_at(CONTEXT, uint item)
{
    uint row = item / ARG(width), column = item % ARG(width);
    float ring = LEN(rings) ? AT(rings, row) : 1.0f;
    point p = {ring * AT(xs, column), ring * AT(ys, column), AT(zs, LEN(rings) ? row : column), 0};
    return p;
}

/* clang-format off */
KERNEL(brute, TABLE(float4, planes), TABLE(float, xs), TABLE(float, ys), TABLE(float, zs),
       TABLE(float, rings), VALUE(uint, width), OUT(int, heights))
/* clang-format on */
{
    point p = point_at(ctx, (uint)ITEM);
    EACH (j, planes)
        p.above += above_plane(p.x, p.y, p.z, AT(planes, j)) > 0.0f;
    SET(heights, ITEM, 2 * p.above - (int)LEN(planes));
}

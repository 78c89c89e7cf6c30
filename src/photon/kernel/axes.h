/* Rays among planes that lie across the axes. */

/* Never 0, so that the place within a cell survives a flight along its walls. */
FUNCTION float speed_along(float component)
{
    return absf(component) + 1e-12f;
}

FUNCTION bool is_negative(float x)
{
    return (int)float_bits(x) < 0;
}

#define DOWNHILL vector(-1.0f, -1.0f, -1.0f)

/* One of the three is true. */
typedef struct axis_flags {
    bool x, y, z;
} axis_flags;

#define BY_AXIS(axis, for_x, for_y, for_z) ((axis).x ? (for_x) : (axis).y ? (for_y) : (for_z))

/* The first axis whose wall is the nearest one. */
FUNCTION axis_flags axis_of(vec3 walls, float nearest)
{
    axis_flags axis;
    axis.x = walls.x == nearest;
    axis.y = !axis.x & (walls.y == nearest);
    axis.z = !axis.x & !axis.y;
    return axis;
}

FUNCTION float on_axis(vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

FUNCTION vec3 with_axis(vec3 v, int axis, float value)
{
    return vector(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

FUNCTION vec3 grid_size(const grid *g)
{
    return vector((float)g->size_x, (float)g->size_y, (float)g->size_z);
}

FUNCTION vec3 clamped(vec3 v, vec3 most)
{
    return vector(minf(maxf(v.x, 0.0f), most.x), minf(maxf(v.y, 0.0f), most.y),
                  minf(maxf(v.z, 0.0f), most.z));
}

/* The coordinates of the cell nearest to `at`, which is counted in cells. */
FUNCTION vec3 grid_cell(const grid *g, vec3 at)
{
    vec3 floors = vector(round_down(at.x), round_down(at.y), round_down(at.z));
    return clamped(floors, moved(grid_size(g), DOWNHILL, 1.0f));
}

/* Where a ray meets the slabs of a box, as distances along it. */
typedef struct box_hit {
    vec3 near;
    float enter, leave;
} box_hit;

/* One over each component of a direction, kept finite. */
FUNCTION vec3 paces_of(vec3 d)
{
    return vector(with_sign(inverse(speed_along(d.x)), d.x),
                  with_sign(inverse(speed_along(d.y)), d.y),
                  with_sign(inverse(speed_along(d.z)), d.z));
}

FUNCTION box_hit hit_box(vec3 from, vec3 paces, vec3 low, vec3 high)
{
    vec3 a =
        vector((low.x - from.x) * paces.x, (low.y - from.y) * paces.y, (low.z - from.z) * paces.z);
    vec3 b = vector((high.x - from.x) * paces.x, (high.y - from.y) * paces.y,
                    (high.z - from.z) * paces.z);
    box_hit hit;
    hit.near = vector(minf(a.x, b.x), minf(a.y, b.y), minf(a.z, b.z));
    hit.enter = most3(hit.near.x, hit.near.y, hit.near.z);
    hit.leave = least3(maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z));
    return hit;
}

/* Follows a ray through a grid of cubes: the voxels, or a mesh's output grid. For each axis the
 * photon keeps the distance to the next wall, and its pace: the distance per unit of that axis.
 * No absolute position is kept, so no photon can stick to a wall or skip one. */

/* Never 0, so that the place within a cell survives a flight along its walls. */
FUNCTION float speed_along(float component)
{
    return absf(component) + 1e-12f;
}

FUNCTION bool is_negative(float x)
{
    return (int)float_bits(x) < 0;
}

FUNCTION float grid_wall(const photon *p)
{
    return least3(p->wall_x, p->wall_y, p->wall_z);
}

/* How far each axis has to go to the wall ahead, from a distance along the ray. */
FUNCTION vec3 grid_gaps(const photon *p, float at)
{
    return vector((p->wall_x - at) * speed_along(p->dx), (p->wall_y - at) * speed_along(p->dy),
                  (p->wall_z - at) * speed_along(p->dz));
}

/* Gaps to the walls ahead of a ray along `from` become those of a ray along `to`. */
FUNCTION vec3 regapped(vec3 gaps, vec3 from, vec3 to, float step)
{
    return vector(is_negative(from.x * to.x) ? step - gaps.x : gaps.x,
                  is_negative(from.y * to.y) ? step - gaps.y : gaps.y,
                  is_negative(from.z * to.z) ? step - gaps.z : gaps.z);
}

/* Offsets from a cell's lowest corner are the gaps of a ray along this. */
#define DOWNHILL vector(-1.0f, -1.0f, -1.0f)

FUNCTION void grid_aim(photon *p, vec3 gaps, vec3 d)
{
    float x = speed_along(d.x), y = speed_along(d.y), z = speed_along(d.z);
    float all = inverse(x * y * z); /* One division serves for three. */
    p->pace_x = all * z * y;
    p->pace_y = all * z * x;
    p->pace_z = all * (x * y);
    p->wall_x = absf(gaps.x) * p->pace_x; /* Rounding may have made a gap negative. */
    p->wall_y = absf(gaps.y) * p->pace_y;
    p->wall_z = absf(gaps.z) * p->pace_z;
}

/* Starts a new ray along `d` from a distance along the old one. */
FUNCTION void grid_turn(photon *p, float at, vec3 d, float step)
{
    grid_aim(p, regapped(grid_gaps(p, at), heading(p), d, step), d);
}

/* One of the three is true. */
typedef struct axis_flags {
    bool x, y, z;
} axis_flags;

#define BY_AXIS(axis, for_x, for_y, for_z) ((axis).x ? (for_x) : (axis).y ? (for_y) : (for_z))

/* Passes the wall at grid_wall(p), and returns its axis. */
FUNCTION axis_flags grid_pass(photon *p, float wall, float step)
{
    axis_flags axis;
    axis.x = p->wall_x == wall;
    axis.y = !axis.x & (p->wall_y == wall);
    axis.z = !axis.x & !axis.y;
    p->wall_x = axis.x ? fused(step, p->pace_x, wall) : p->wall_x;
    p->wall_y = axis.y ? fused(step, p->pace_y, wall) : p->wall_y;
    p->wall_z = axis.z ? fused(step, p->pace_z, wall) : p->wall_z;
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

/* Starts a ray at `at`, counted in cells, and returns the coordinates of its cell. */
FUNCTION vec3 grid_start(photon *p, const grid *g, vec3 at, vec3 d, float step)
{
    vec3 cell = grid_cell(g, at);
    vec3 offsets = clamped(moved(at, cell, -1.0f), vector(1.0f, 1.0f, 1.0f));
    grid_aim(p, regapped(scaled(offsets, step), DOWNHILL, d, step), d);
    return cell;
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

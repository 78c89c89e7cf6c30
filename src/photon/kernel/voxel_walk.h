/* Follows a ray through voxels. For each axis the
 * photon keeps the distance to the next wall, and its pace: the distance per unit of that axis.
 * No absolute position is kept, so no photon can stick to a wall or skip one. */

/* A vector counted in voxels along each axis. */
FUNCTION vec3 in_voxels(CONTEXT, vec3 v)
{
    return HAS(STRETCH) ? stretched(v, ARG(world).inverse_edges) : v;
}

FUNCTION float grid_wall(const photon *p)
{
    return least3(p->wall_x, p->wall_y, p->wall_z);
}

/* How far each axis has to go to the wall ahead, from a distance along the ray. */
FUNCTION vec3 grid_gaps(CONTEXT, const photon *p, float at)
{
    vec3 d = in_voxels(ctx, heading(p));
    return vector((p->wall_x - at) * speed_along(d.x), (p->wall_y - at) * speed_along(d.y),
                  (p->wall_z - at) * speed_along(d.z));
}

/* Gaps to the walls ahead of a ray along `from` become those of a ray along `to`. The gaps of a ray
 * along DOWNHILL are the offsets from the voxel's lowest corner. */
FUNCTION vec3 regapped(vec3 gaps, vec3 from, vec3 to)
{
    return vector(is_negative(from.x * to.x) ? 1.0f - gaps.x : gaps.x,
                  is_negative(from.y * to.y) ? 1.0f - gaps.y : gaps.y,
                  is_negative(from.z * to.z) ? 1.0f - gaps.z : gaps.z);
}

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
FUNCTION void grid_turn(CONTEXT, photon *p, float at, vec3 d)
{
    grid_aim(p, regapped(grid_gaps(ctx, p, at), heading(p), d), in_voxels(ctx, d));
}

/* Passes the wall at grid_wall(p), and returns its axis. */
FUNCTION axis_flags grid_pass(photon *p, float wall)
{
    axis_flags axis = axis_of(vector(p->wall_x, p->wall_y, p->wall_z), wall);
    p->wall_x = axis.x ? wall + p->pace_x : p->wall_x;
    p->wall_y = axis.y ? wall + p->pace_y : p->wall_y;
    p->wall_z = axis.z ? wall + p->pace_z : p->wall_z;
    return axis;
}

/* Starts a ray, given in voxels, and returns the coordinates of its cell. */
FUNCTION vec3 grid_start(photon *p, const grid *g, vec3 at, vec3 d)
{
    vec3 cell = grid_cell(g, at);
    vec3 offsets = clamped(moved(at, cell, -1.0f), vector(1.0f, 1.0f, 1.0f));
    grid_aim(p, regapped(offsets, DOWNHILL, d), d);
    return cell;
}

/* Transport in voxels: how far it is to the next wall, and what lies behind it. transport.h says
 * what each geometry_ function must do. */

#define IS_MESH false
#define BOOKS_IN_PIECES ARG(gated)
/* `behind` is the voxel that it last left, through a wall across `axis`. */
/* clang-format off */
#define GEOMETRY_FIELDS(F) \
    F(uint, cell, true) F(uint, behind, true) F(int, axis, true) \
    F(float, wall_x, true) F(float, wall_y, true) F(float, wall_z, true) \
    F(float, pace_x, true) F(float, pace_y, true) F(float, pace_z, true)
/* clang-format on */

#include "photon/kernel/state.h"

#include "photon/kernel/common.h"

#include "photon/kernel/voxel_walk.h"

FUNCTION uint voxel_at(CONTEXT, vec3 cell)
{
    return cell_index(&ARG(world).grid, ARG(bricks), (uint)cell.x, (uint)cell.y, (uint)cell.z);
}

FUNCTION vec3 voxel_coordinates(CONTEXT, uint cell)
{
    coordinates at = cell_coordinates(&ARG(world).grid, ARG(bricks), cell);
    return vector((float)at.i, (float)at.j, (float)at.k);
}

FUNCTION uint next_voxel(CONTEXT, const photon *p, axis_flags axis)
{
    const uint jump_x = ARG(bricks) ? BRICK_CELLS : 1, cell = p->cell;
    const uint jump_y = ARG(world).grid.jump_y, jump_z = ARG(world).grid.jump_z;
    uint back = -(float_bits(BY_AXIS(axis, p->dx, p->dy, p->dz)) >> 31); /* All ones, or 0. */
    uint jump = (BY_AXIS(axis, jump_x, jump_y, jump_z) ^ back) - back;
    if (!ARG(bricks)) return cell + jump;
    /* Count up or down in this axis's two bits, and move to the next brick if they wrap. */
    uint mask = BY_AXIS(axis, 9u, 18u, 36u), bits = ((cell & mask) + (-mask | back)) & mask;
    return ((cell & ~mask) | bits) + (bits == (mask & back) ? jump : 0);
}

FUNCTION uint label_at(CONTEXT, uint cell)
{
    uint index = cell + ARG(world).grid.margin;
    return ARG(storage) == STORAGE_LABEL8 ? AT(labels8, index) : AT(labels16, index);
}

FUNCTION bool geometry_will_scatter(CONTEXT, const photon *p)
{
    return (p->stage == FLYING) & (p->scatter_at < grid_wall(p));
}

FUNCTION bool geometry_will_cross(CONTEXT, const photon *p)
{
    return (p->stage == FLYING) & !(p->scatter_at < grid_wall(p));
}

FUNCTION void geometry_aim(CONTEXT, photon *p)
{
    /* The walls are always known. */
}

FUNCTION void geometry_land(CONTEXT, photon *p)
{
    /* A visit is booked by its length alone. */
}

FUNCTION void geometry_turn(CONTEXT, photon *p, float at, vec3 d)
{
    grid_turn(ctx, p, at, d);
}

FUNCTION void geometry_cross(CONTEXT, photon *p)
{
    float wall = grid_wall(p);
    piece done = book(ctx, p, wall);
    owe(p, done, p->cell);
    if (!done.whole) return;
    end_visit(ctx, p, wall);
    axis_flags axis = grid_pass(p, wall);
    p->axis = BY_AXIS(axis, 0, 1, 2);
    p->behind = p->cell;
    p->cell = next_voxel(ctx, p, axis);
}

FUNCTION bool geometry_is_large(CONTEXT)
{
    return ARG(bricks) && ARG(storage) == STORAGE_LABEL8;
}

FUNCTION void geometry_peek(CONTEXT, photon *p)
{
    SOON(labels8, p->cell + ARG(world).grid.margin);
}

FUNCTION void geometry_look(CONTEXT, photon *p)
{
    bool same = ARG(storage) <= STORAGE_LABEL16 && label_at(ctx, p->cell) == p->label;
    p->stage = same ? FLYING : CHANGING;
    uint index = p->cell + ARG(world).grid.margin;
    if (ARG(storage) == STORAGE_OPTICS) SOON(media, index);
    if (ARG(storage) == STORAGE_DECAY_PATH) SOON(decay_paths, index);
    if (ARG(storage) == STORAGE_DECAY) SOON(decays, index);
}

FUNCTION side geometry_beyond(CONTEXT, const photon *p)
{
    const world *w = &ARG(world);
    uint index = p->cell + w->grid.margin;
    side s = {{0.0f, w->base_path, w->base_g, w->base_n}, 0};
    if (ARG(storage) <= STORAGE_LABEL16) {
        s.label = label_at(ctx, p->cell);
        s.medium = AT(media, s.label);
        return s;
    }
    if (ARG(storage) == STORAGE_OPTICS) {
        s.medium = AT(media, index);
    } else if (ARG(storage) == STORAGE_DECAY_PATH) {
        float2 pair = AT(decay_paths, index);
        s.medium.decay = pair.x;
        s.medium.free_path = pair.y;
    } else {
        s.medium.decay = AT(decays, index);
    }
    s.label = s.medium.decay >= 0.0f;
    return s;
}

FUNCTION void geometry_pass(CONTEXT, photon *p)
{
    /* The photon is in the next voxel already. */
}

FUNCTION bool geometry_has_wall(const photon *p)
{
    return p->axis >= 0;
}

FUNCTION vec3 geometry_normal(const photon *p)
{
    return with_axis(vector(0.0f, 0.0f, 0.0f), p->axis, 1.0f);
}

FUNCTION uint geometry_face(const photon *p)
{
    return (uint)p->axis + (is_negative(on_axis(heading(p), p->axis)) ? 0 : 3);
}

FUNCTION void geometry_bounce(photon *p)
{
    p->cell = p->behind;
    p->wall_x = p->axis == 0 ? p->pace_x : p->wall_x;
    p->wall_y = p->axis == 1 ? p->pace_y : p->wall_y;
    p->wall_z = p->axis == 2 ? p->pace_z : p->wall_z;
}

FUNCTION void geometry_wrap(CONTEXT, photon *p)
{
    float last = on_axis(grid_size(&ARG(world).grid), p->axis) - 1.0f;
    vec3 cell = voxel_coordinates(ctx, p->behind);
    p->cell = voxel_at(ctx, with_axis(cell, p->axis, geometry_face(p) < 3 ? last : 0.0f));
}

FUNCTION vec3 point_in_voxel(CONTEXT, const photon *p, uint cell, vec3 gaps)
{
    vec3 at = moved(voxel_coordinates(ctx, cell), regapped(gaps, heading(p), DOWNHILL), 1.0f);
    return HAS(STRETCH) ? stretched(at, ARG(world).edges) : at;
}

FUNCTION vec3 geometry_position(CONTEXT, const photon *p)
{
    return point_in_voxel(ctx, p, p->behind,
                          with_axis(grid_gaps(ctx, p, p->entered_at), p->axis, 0.0f));
}

FUNCTION vec3 geometry_point(CONTEXT, const photon *p, float at)
{
    return point_in_voxel(ctx, p, p->cell, grid_gaps(ctx, p, at));
}

FUNCTION uint geometry_element(const photon *p)
{
    return 0;
}

FUNCTION void geometry_give(CONTEXT, photon *p)
{
    give(ctx, p, p->slot, p->real, p->imaginary);
}

FUNCTION void geometry_release(CONTEXT, photon *p)
{
    /* Each piece went to the tally at once. */
}

/* Fluence is divided by the voxel's volume, and reflectance should be by the area of its face. */
FUNCTION void geometry_escape(CONTEXT, photon *p, bool by_face)
{
    const world *w = &ARG(world);
    if (by_face) return;
    float amount = p->weight * gain_now(ctx, p) * w->escape_gain;
    if (HAS(STRETCH) && w->escape_per_area) amount *= on_axis(w->edges, p->axis);
    if (amount != 0.0f) give_escape(ctx, p, p->cell, -amount);
}

/* Rounding must not move a source off the wall that it was put on. */
FUNCTION float snapped(float at)
{
    float wall = round_down(at + 0.5f);
    return absf(at - wall) <= 0x1p-22f * absf(at) ? wall : at;
}

/* A low face belongs to the volume and a high face does not. A beam that points straight out of a
 * low face is a mistake, not light that enters and leaves at once. */
FUNCTION bool starts_within(float at, float size, float d, bool spreads)
{
    return at < size && (at > 0.0f || (at == 0.0f && (spreads || d >= 0.0f)));
}

FUNCTION void geometry_start(CONTEXT, photon *p, emission e)
{
    const grid *g = &ARG(world).grid;
    vec3 size = grid_size(g), at = in_voxels(ctx, e.position), d = in_voxels(ctx, heading(p));
    if (HAS(STRETCH)) at = vector(snapped(at.x), snapped(at.y), snapped(at.z));
    p->axis = -1;
    if (!(starts_within(at.x, size.x, d.x, e.spreads) &&
          starts_within(at.y, size.y, d.y, e.spreads) &&
          starts_within(at.z, size.z, d.z, e.spreads))) {
        box_hit hit = hit_box(at, paces_of(d), vector(0.0f, 0.0f, 0.0f), size);
        p->stage = MISSED;
        if (hit.enter < 0.0f || hit.enter >= hit.leave || hit.enter > 1e9f) return;
        /* Of two faces that meet at the point of entry, take the one that is met more squarely. */
        vec3 facing = vector(hit.near.x == hit.enter ? absf(d.x) : -1.0f,
                             hit.near.y == hit.enter ? absf(d.y) : -1.0f,
                             hit.near.z == hit.enter ? absf(d.z) : -1.0f);
        float best = most3(facing.x, facing.y, facing.z);
        p->axis = facing.z == best ? 2 : facing.y == best ? 1 : 0;
        p->path = hit.enter;
        float face = is_negative(on_axis(d, p->axis)) ? on_axis(size, p->axis) : 0.0f;
        at = with_axis(moved(at, d, hit.enter), p->axis, face);
    }
    p->cell = voxel_at(ctx, grid_start(p, g, at, d));
    p->stage = geometry_beyond(ctx, p).label ? ENTERING : FLYING;
}

/* Voxels need only the last. */
#define GEOMETRY_SEARCH
#define GEOMETRY_AIM
#define GEOMETRY_DEPOSIT
#define GEOMETRY_LOOK OF_THOSE(has_crossed, geometry_look)

#include "photon/kernel/transport.h"

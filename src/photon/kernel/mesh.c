/* Transport in tetrahedra: how far it is to the next wall, and what lies behind it. transport.h
 * says what each geometry_ function must do.
 *
 * The photon carries its element's four planes. Most flights end inside them, which is cheap to
 * see, so distances are worked out only for those that do not. A wall of the output grid is one
 * more kind of stop along the ray, so a step makes at most one deposit. The grid has no say in the
 * path. */

#define IS_MESH true
#define WALKS_GRID (ARG(basis) == BASIS_GRID)
#define TO_NODES (ARG(basis) == BASIS_NODES)
#define HOLDS_LIGHT (TO_NODES & ARG(saves) & !HAS(MARKS))
#define BOOKS_IN_PIECES true
/* clang-format off */
#define PLANE_FIELDS(F, f) F(float, nx##f, true) F(float, ny##f, true) F(float, nz##f, true) F(float, d##f, true) \
    F(uint, link##f, true)
#define NODE_FIELDS(F, f) F(float, slope##f, false) F(uint, node##f, false) \
    F(float, held##f, HOLDS_LIGHT) F(uint, held_slot##f, HOLDS_LIGHT)
#define LEFT_FIELDS(F, f) F(float, left##f, false) F(uint, left_slot##f, false)
#define GEOMETRY_FIELDS(F) \
    F(float, x, true) F(float, y, true) F(float, z, true) /* Where the ray starts. */ \
    F(uint, element, true) \
    PLANE_FIELDS(F, 0) PLANE_FIELDS(F, 1) PLANE_FIELDS(F, 2) PLANE_FIELDS(F, 3) \
    F(int, face, true) F(uint, link, true) \
    F(int, stalls, true) /* Faces in a row that it crossed without moving. */ \
    /* The centre of its cell in the output grid, counted in cells. */ \
    F(float, cell_x, WALKS_GRID) F(float, cell_y, WALKS_GRID) F(float, cell_z, WALKS_GRID) \
    /* For nodes: the moments of the light not yet shared out. */ \
    F(int, closing, false) F(float, light, TO_NODES) \
    F(float, light_x, TO_NODES) F(float, light_y, TO_NODES) F(float, light_z, TO_NODES) \
    NODE_FIELDS(F, 0) NODE_FIELDS(F, 1) NODE_FIELDS(F, 2) NODE_FIELDS(F, 3) \
    LEFT_FIELDS(F, 1) LEFT_FIELDS(F, 2) LEFT_FIELDS(F, 3)
/* clang-format on */

#include "photon/kernel/state.h"

#include "photon/kernel/common.h"

#include "photon/kernel/mesh_faces.h"

#include "photon/kernel/mesh_grid.h"
#include "photon/kernel/mesh_nodes.h"
#include "photon/kernel/mesh_search.h"
#include "photon/kernel/mesh_surface.h"

enum { MOST_STALLS = 48, CACHED_ELEMENTS = 1 << 14 };

FUNCTION bool is_aiming(CONTEXT, const photon *p)
{
    return p->stage == AIMING;
}

/* Roulette is played between visits, so a long stay in a dark element counts as several. */
FUNCTION bool must_pause(const photon *p)
{
    return p->decay * p->entered_at < -4.0f;
}

FUNCTION void geometry_aim(CONTEXT, photon *p)
{
    vec3 end = moved(origin(p), heading(p), p->scatter_at);
    bool stays = within_planes(p, end);
    bool unbooked = TO_NODES ? HAS(MARKS) | !gate_lasts(ctx, p, p->scatter_at)
                             : WALKS_GRID && !within_cell(ctx, p, end);
    p->face = stays ? NO_FACE : 0; /* Which one is left to geometry_cross. */
    p->stage = (!stays | unbooked | must_pause(p)) ? BLOCKED : FLYING;
}

FUNCTION bool geometry_will_scatter(CONTEXT, const photon *p)
{
    return p->stage == FLYING;
}

FUNCTION bool geometry_will_cross(CONTEXT, const photon *p)
{
    return p->stage == BLOCKED;
}

/* Nodes need to know where each flight lay, not only how long it was. */
FUNCTION void geometry_land(CONTEXT, photon *p)
{
    if (TO_NODES) gather_light(p, book_length(ctx, p, p->scatter_at - p->entered_at));
}

FUNCTION void geometry_turn(CONTEXT, photon *p, float at, vec3 d)
{
    set_origin(p, moved(origin(p), heading(p), at));
}

FUNCTION void geometry_cross(CONTEXT, photon *p)
{
    float exit_at = p->face == NO_FACE ? FAR : find_exit(p);
    if (must_pause(p)) {
        exit_at = 0.0f;
        p->face = NO_FACE;
    }
    vec3 walls = WALKS_GRID ? cell_walls(ctx, p) : vector(FAR, FAR, FAR);
    float wall = least3(walls.x, walls.y, walls.z); /* Rounding can put it behind the photon. */
    float stop = least3(exit_at, p->scatter_at, maxf(wall, p->entered_at + p->booked));
    bool leaves = stop == exit_at;
    piece done = book(ctx, p, stop);
    if (TO_NODES)
        gather_and_close(p, done, leaves);
    else
        owe(p, done, WALKS_GRID ? output_cell(ctx, p) : p->element);
    bool scatters = stop == p->scatter_at;
    if (p->stage == BLOCKED) p->stage = (done.whole & scatters) ? FLYING : AIMING;
    if (WALKS_GRID)
        next_cell(p, axis_of(walls, wall), (done.whole & !leaves & !scatters) ? 1.0f : 0.0f);
    if (!(done.whole & leaves)) return;
    p->stalls = stop > p->entered_at ? 0 : p->stalls + 1;
    p->link = link_ahead(p);
    end_visit(ctx, p, stop);
}

FUNCTION void geometry_pass(CONTEXT, photon *p)
{
    take_element(ctx, p, p->link & LINK_ELEMENT_MASK);
}

FUNCTION bool geometry_is_large(CONTEXT)
{
    return LEN(links) > CACHED_ELEMENTS;
}

FUNCTION void geometry_peek(CONTEXT, photon *p)
{
    uint next = p->link & LINK_ELEMENT_MASK;
    SOON(planes, 4 * (ulong)next);
    SOON(links, next);
    if (!TO_NODES) return;
    SOON(slopes, next);
    SOON(corners, next);
}

/* Says whether it has gone on into another element, whose planes it then needs. */
FUNCTION bool follow_link(CONTEXT, photon *p)
{
    bool stalled = p->stalls > MOST_STALLS, follows = !stalled & (p->face != NO_FACE);
    uint kind = p->link >> LINK_SHIFT;
    bool goes_on = follows & (kind == LINK_SAME);
    bool lost = stalled | (follows & (kind == LINK_SEAM));
    p->stage = lost ? SEARCHING : (follows & !goes_on) ? CHANGING : AIMING;
    p->element = goes_on ? p->link & LINK_ELEMENT_MASK : p->element;
    return goes_on;
}

FUNCTION void geometry_look(CONTEXT, photon *p)
{
    if (follow_link(ctx, p)) FETCH(p, element, ELEMENT_ROWS);
}

FUNCTION side geometry_beyond(CONTEXT, const photon *p)
{
    uint kind = p->link >> LINK_SHIFT;
    side s;
    s.label = kind == LINK_OTHER ? AT(labels16, p->link & LINK_ELEMENT_MASK) : 0;
    s.medium = AT(media, s.label);
    s.medium.decay = kind == LINK_SURFACE ? DECAY_EDGE : s.medium.decay;
    return s;
}

FUNCTION bool geometry_has_wall(const photon *p)
{
    return p->face != NO_FACE;
}

FUNCTION vec3 geometry_normal(const photon *p)
{
    return face_normal(p);
}

FUNCTION uint geometry_face(const photon *p)
{
    return 0; /* The whole surface is one boundary. */
}

FUNCTION void geometry_bounce(photon *p)
{
    /* The photon is still in its element. */
}

FUNCTION void geometry_wrap(CONTEXT, photon *p)
{
    /* The host refuses a cyclic mesh. */
}

FUNCTION void geometry_escape(CONTEXT, photon *p, bool by_face)
{
    if (HAS(SURFACE)) book_surface(ctx, p);
}

FUNCTION vec3 geometry_point(CONTEXT, const photon *p, float at)
{
    return moved(origin(p), heading(p), at);
}

FUNCTION vec3 geometry_position(CONTEXT, const photon *p)
{
    return geometry_point(ctx, p, p->entered_at);
}

FUNCTION uint geometry_element(const photon *p)
{
    return p->element;
}

FUNCTION void geometry_give(CONTEXT, photon *p)
{
    if (TO_NODES)
        give_to_nodes(ctx, p, geometry_point(ctx, p, p->mark_at));
    else
        give(ctx, p, p->slot, p->real, p->imaginary);
}

FUNCTION void geometry_release(CONTEXT, photon *p)
{
    if (HOLDS_LIGHT) give_held(ctx, p);
}

FUNCTION void start_ray(CONTEXT, photon *p, vec3 at)
{
    set_origin(p, at);
    if (WALKS_GRID) find_cell(ctx, p);
}

FUNCTION void geometry_start(CONTEXT, photon *p, emission e)
{
    start_ray(ctx, p, e.position);
    p->stalls = 0;
    p->face = NO_FACE;
    p->link = link_into((uint)e.start_element);
    p->stage = e.start_element < 0 ? SEARCHING : ENTERING;
}

FUNCTION bool is_searching(CONTEXT, const photon *p)
{
    return p->stage == SEARCHING;
}

/* Finds the next element where no link leads to it: for a new photon, at a seam, and for a ray
 * that circles a node. That last one is nudged along, so every search makes progress. */
FUNCTION void search(CONTEXT, photon *p)
{
    float nudge = 8.0f * ARG(world).tolerance;
    bool outside = !p->label, stalled = p->stalls > MOST_STALLS;
    if (stalled) set_origin(p, moved(origin(p), heading(p), nudge));
    p->stalls = stalled ? 0 : p->stalls;
    vec3 step = outside || stalled ? heading(p) : face_normal(p);
    vec3 at = geometry_position(ctx, p);
    finding found = search_tree(ctx, at, step, stalled ? 0.0f : nudge, outside);
    if (!outside) {
        p->link = found.any ? link_into(found.element) : (uint)LINK_SURFACE << LINK_SHIFT;
        p->stage = found.any ? FOUND : AT_INTERFACE;
        return;
    }
    p->stage = found.any ? ENTERING : MISSED;
    if (!found.any) return;
    p->link = link_into(found.element);
    p->face = found.face;
    p->path = found.distance;
    take_element(ctx, p, found.element);
    start_ray(ctx, p, found.point);
}

#define GEOMETRY_SEARCH APART(is_searching, search)
#define GEOMETRY_AIM TOGETHER(is_aiming, geometry_aim)
#define GEOMETRY_LOOK FETCH_IF(has_crossed, follow_link, element, ELEMENT_ROWS)
#define GEOMETRY_DEPOSIT                                                               \
    if (TO_NODES) {                                                                    \
        IN_THREE(has_light, element, NODE_ROWS, hold_light, has_left_more, give_left); \
        TOGETHER(is_closing, forget_light);                                            \
    }

#include "photon/kernel/transport.h"

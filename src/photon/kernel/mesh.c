/* Transport in tetrahedra: how far it is to the next wall, and what lies behind it. transport.h
 * says what each geometry_ function must do.
 *
 * The photon carries its element's four planes. A wall of the output grid is one more kind of
 * stop along the ray, so each step makes at most one deposit, and the grid has no say in the path.
 */

#define IS_MESH true
#define WALKS_GRID (ARG(basis) == BASIS_GRID)
#define SHARES_OUT (ARG(basis) == BASIS_NODES)
#define BOOKS_IN_PIECES true
/* clang-format off */
#define PLANE_FIELDS(F, f) F(float, nx##f, true) F(float, ny##f, true) F(float, nz##f, true) F(float, d##f, true) \
    F(uint, link##f, true)
#define GEOMETRY_FIELDS(F) \
    F(float, x, true) F(float, y, true) F(float, z, true) /* Where the ray starts. */ \
    F(uint, element, true) \
    PLANE_FIELDS(F, 0) PLANE_FIELDS(F, 1) PLANE_FIELDS(F, 2) PLANE_FIELDS(F, 3) \
    F(float, exit_at, true) F(int, face, true) F(uint, link, true) \
    F(int, stalls, true) /* Faces in a row that it crossed without moving. */ \
    F(int, cell_x, WALKS_GRID) F(int, cell_y, WALKS_GRID) F(int, cell_z, WALKS_GRID) \
    /* For nodes: where the next booking is due, and the moments of the light not yet shared out. */ \
    F(float, due_at, SHARES_OUT) F(int, closing, false) F(float, light, SHARES_OUT) \
    F(float, light_x, SHARES_OUT) F(float, light_y, SHARES_OUT) F(float, light_z, SHARES_OUT)
/* clang-format on */

#include "photon/kernel/state.h"

#include "photon/kernel/common.h"

#include "photon/kernel/mesh_faces.h"

#include "photon/kernel/mesh_nodes.h"
#include "photon/kernel/mesh_search.h"

enum { MOST_STALLS = 48 };

FUNCTION bool is_aiming(CONTEXT, const photon *p)
{
    return p->stage == AIMING;
}

FUNCTION void aim(CONTEXT, photon *p)
{
    find_exit(p);
    /* Roulette is played between visits, so a long stay in a dark element counts as several. */
    bool pause = p->decay * p->entered_at < -4.0f;
    p->exit_at = pause ? 0.0f : p->exit_at;
    p->face = pause ? NO_FACE : p->face;
    if (SHARES_OUT) p->due_at = p->scatter_at;
    p->stage = FLYING;
}

/* The next place where the tally needs a booking. */
FUNCTION float tally_wall(CONTEXT, const photon *p)
{
    return WALKS_GRID ? grid_wall(p) : SHARES_OUT ? p->due_at : FAR;
}

FUNCTION float geometry_wall(CONTEXT, const photon *p)
{
    return minf(p->exit_at, tally_wall(ctx, p));
}

FUNCTION void geometry_turn(CONTEXT, photon *p, float at, vec3 d)
{
    if (WALKS_GRID) grid_turn(p, at, d, ARG(world).grid.step);
    set_origin(p, moved(origin(p), heading(p), at));
}

/* Rounding can take the ray a hair outside the grid. */
FUNCTION uint within(int coordinate, uint size)
{
    int least = coordinate < (int)size - 1 ? coordinate : (int)size - 1;
    return (uint)(least > 0 ? least : 0);
}

FUNCTION int sign_of(float x)
{
    return (int)float_bits(x) >> 31 | 1;
}

FUNCTION uint output_cell(CONTEXT, const photon *p)
{
    if (!WALKS_GRID) return p->element;
    const grid *g = &ARG(world).grid;
    return cell_index(g, false, within(p->cell_x, g->size_x), within(p->cell_y, g->size_y),
                      within(p->cell_z, g->size_z));
}

FUNCTION void geometry_cross(CONTEXT, photon *p)
{
    float wall = geometry_wall(ctx, p);
    bool leaves = p->exit_at == wall;
    piece done = book(ctx, p, wall);
    if (SHARES_OUT)
        gather_light(p, done, leaves);
    else
        owe(p, done, output_cell(ctx, p));
    if (!done.whole) return;
    if (leaves) {
        p->stalls = wall > p->entered_at ? 0 : p->stalls + 1;
        end_visit(ctx, p, wall);
    } else if (WALKS_GRID) {
        axis_flags axis = grid_pass(p, wall, ARG(world).grid.step);
        p->cell_x += axis.x ? sign_of(p->dx) : 0;
        p->cell_y += axis.y ? sign_of(p->dy) : 0;
        p->cell_z += axis.z ? sign_of(p->dz) : 0;
    } else if (SHARES_OUT) {
        p->due_at = FAR;
    }
}

FUNCTION void geometry_pass(CONTEXT, photon *p)
{
    take_element(ctx, p, p->link & LINK_ELEMENT_MASK);
}

FUNCTION void geometry_look(CONTEXT, photon *p)
{
    p->stage = p->stalls > MOST_STALLS ? SEARCHING : AIMING;
    if (p->stage == SEARCHING || p->face == NO_FACE) return;
    p->link = link_ahead(p);
    uint kind = p->link >> LINK_SHIFT;
    if (kind == LINK_SAME)
        geometry_pass(ctx, p);
    else
        p->stage = kind == LINK_SEAM ? SEARCHING : CHANGING;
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

FUNCTION void geometry_escape(CONTEXT, photon *p)
{
    /* A mesh has no cells outside the tissue to hold reflectance. */
}

FUNCTION vec3 geometry_position(CONTEXT, const photon *p)
{
    return moved(origin(p), heading(p), p->entered_at);
}

FUNCTION void start_ray(CONTEXT, photon *p, vec3 at)
{
    set_origin(p, at);
    if (!WALKS_GRID) return;
    const grid *g = &ARG(world).grid;
    vec3 in_cells = scaled(moved(at, g->corner, -1.0f), 1.0f / g->step);
    vec3 cell = grid_start(p, g, in_cells, heading(p), g->step);
    p->cell_x = (int)cell.x;
    p->cell_y = (int)cell.y;
    p->cell_z = (int)cell.z;
}

FUNCTION void geometry_start(CONTEXT, photon *p, vec3 at)
{
    start_ray(ctx, p, at);
    p->stalls = 0;
    p->face = NO_FACE;
    p->link = link_to((uint)ARG(world).start_element);
    p->stage = ARG(world).start_element < 0 ? SEARCHING : ENTERING;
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
        p->link = found.any ? link_to(found.element) : (uint)LINK_SURFACE << LINK_SHIFT;
        p->stage = found.any ? FOUND : AT_INTERFACE;
        return;
    }
    p->stage = found.any ? ENTERING : MISSED;
    if (!found.any) return;
    p->link = link_to(found.element);
    p->face = found.face;
    p->path = found.distance;
    take_element(ctx, p, found.element);
    start_ray(ctx, p, found.point);
}

#define GEOMETRY_SEARCH APART(is_searching, search)
#define GEOMETRY_AIM TOGETHER(is_aiming, aim)
#define GEOMETRY_DEPOSIT \
    if (SHARES_OUT) OF_THOSE(is_closing, share_out)

#include "photon/kernel/transport.h"

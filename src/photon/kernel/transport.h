/* A turn in the life of a photon, in any geometry. The file that includes this one supplies:
 *
 *   geometry_start     puts a new photon at a point, and sets its stage
 *   geometry_aim       after a scattering, prepares the answer to these two:
 *   geometry_will_scatter, geometry_will_cross      which comes first along the ray
 *   geometry_land      ends a flight at a scattering
 *   geometry_turn      starts a new ray from a distance along the old one
 *   geometry_cross     books the way to the next wall, and ends the visit if the wall bounds it
 *   geometry_is_large, geometry_peek      whether and how to ask early for what is behind it
 *   geometry_look      goes on if the same medium lies behind the wall
 *   geometry_beyond    what lies there
 *   geometry_pass, geometry_bounce, geometry_wrap, geometry_escape      the four ways to go on
 *   geometry_has_wall, geometry_normal, geometry_face, geometry_position   where that happens
 *   geometry_point, geometry_element      where it is between walls
 *   geometry_give      deposits a marked piece
 *   geometry_release   deposits any light that it holds back
 *   GEOMETRY_SEARCH, GEOMETRY_AIM, GEOMETRY_DEPOSIT, GEOMETRY_LOOK      its own phases of the turn
 *
 * Frequent steps run TOGETHER, which the CPU vectorises. Those that touch memory run APART. */
#include "photon/kernel/detectors.h"

#include "photon/kernel/waypoints.h"

#include "photon/kernel/events.h"

FUNCTION void deflect(CONTEXT, photon *p, float cosine)
{
    float azimuth = draw_turns(p);
    geometry_land(ctx, p);
    turn(ctx, p, p->scatter_at,
         ARG(flat) ? deflected_in_plane(heading(p), ARG(world).flat_axis, cosine, azimuth)
                   : deflected(heading(p), cosine, azimuth));
    p->scatter_at = draw_exponential(p) * p->free_path;
    p->scatters += 1.0f;
    p->momentum += 1.0f - cosine;
    geometry_aim(ctx, p);
}

FUNCTION void scatter(CONTEXT, photon *p)
{
    deflect(ctx, p, hg_sample_cos(p->g, draw_signed(p)));
}

FUNCTION void look_up_cosine(CONTEXT, photon *p)
{
    p->cosine = table_sample(ctx, ARG(world).phase_at, ARG(world).phase_steps, draw_uniform(p));
}

FUNCTION void scatter_by_table(CONTEXT, photon *p)
{
    deflect(ctx, p, p->cosine);
}

/* A weight that has sunk to 0 can change nothing but a detector's count. Between mirrors such a
 * photon would fly on to the end of the last gate, however late that is. */
FUNCTION bool is_spent(CONTEXT, const photon *p)
{
    return !ARG(detects) & !HAS(WAYPOINTS) & (p->weight == 0.0f) & (p->label != 0);
}

FUNCTION void run_out_of_time(CONTEXT, photon *p)
{
    p->clock = FAR;
}

/* Time is looked at only when a visit is booked, so send a late photon straight to a wall. */
FUNCTION bool is_overdue(CONTEXT, const photon *p)
{
    return (p->stage == FLYING) &
           (fused(-p->entered_at, p->n, p->clock) > ARG(world).time.end - p->epoch);
}

FUNCTION void stop_scattering(CONTEXT, photon *p)
{
    p->scatter_at = FAR;
    p->stage = UNDER_WAY;
}

FUNCTION bool has_crossed(CONTEXT, const photon *p)
{
    return p->stage == CROSSED;
}

FUNCTION bool owes(CONTEXT, const photon *p)
{
    return ARG(saves) & (p->quanta != 0);
}

FUNCTION void deposit(CONTEXT, photon *p)
{
    exact amount = {p->quanta, p->plane};
    ADD(field, p->slot, amount);
    p->quanta = 0;
}

FUNCTION void expect_shares(CONTEXT, photon *p)
{
    SOON_ADD(field, p->slot * values_given(ctx));
}

FUNCTION void route(CONTEXT, photon *p)
{
    exact amount = {p->quanta, p->plane};
    give(ctx, p, p->slot, from_exact(amount), 0.0f);
    p->quanta = 0;
}

/* Takes the place of the piece's plain deposit. */
FUNCTION void deposit_marked(CONTEXT, photon *p)
{
    if (HAS(RETRACE)) credit(ctx, p);
    if (p->real != 0.0f || p->imaginary != 0.0f) geometry_give(ctx, p);
    p->marked = p->quanta = 0;
}

FUNCTION bool is_changing(CONTEXT, const photon *p)
{
    return p->stage == CHANGING;
}

FUNCTION bool is_launching(CONTEXT, const photon *p)
{
    return (p->stage == LAUNCHING) | (p->stage == MISSED);
}

FUNCTION bool is_entering(CONTEXT, const photon *p)
{
    return p->stage == ENTERING;
}

FUNCTION bool is_waiting(CONTEXT, const photon *p)
{
    return p->stage >= WEARY;
}

/* The dials say how often each kind of step is offered between two chances to settle. */
/* clang-format off */
KERNEL(transport,
       VALUE(world, world), VALUE(beam, source), VALUE(ulong, seed),
       DIAL(int, scatters), DIAL(int, crossings), DIAL(int, rounds),
       CONSTANT(int, storage), CONSTANT(int, bricks), CONSTANT(int, flat), CONSTANT(int, basis),
       CONSTANT(int, shape), CONSTANT(int, profile), CONSTANT(int, spread),
       CONSTANT(int, gated), CONSTANT(int, saves), CONSTANT(int, detects), CONSTANT(int, ledger_rows),
       CONSTANT(int, extras),
       TABLE(optics, media), TABLE(uchar, labels8), TABLE(ushort, labels16),
       TABLE(float, decays), TABLE(float2, decay_paths),
       TABLE(float4, planes), TABLE(uint4, links), TABLE(tree_box, boxes), TABLE(uint, leaves),
       TABLE(uint4, corners), TABLE(float4, slopes),
       TABLE(float, samples), TABLE(float4, detectors),
       TABLE(emitter, emitters), TABLE(errand, errands), TABLE(uint, surface),
       TALLY(exact, field), SCRATCH(uint, notes), RECORDS(uint, records))
/* clang-format on */
{
    REFILL(begin);
    APART_WHILE(is_launching, launch, 16);
    GEOMETRY_SEARCH;
    APART(is_entering, arrive);
    GEOMETRY_AIM;
    REPEAT (ARG(rounds)) {
        REPEAT (ARG(scatters)) {
            if (HAS(WAYPOINTS)) APART(geometry_will_scatter, note_scatter);
            if (HAS(PHASE)) {
                APART(geometry_will_scatter, look_up_cosine);
                TOGETHER(geometry_will_scatter, scatter_by_table);
            } else {
                TOGETHER(geometry_will_scatter, scatter);
            }
        }
        REPEAT (ARG(crossings)) {
            if (HAS(MARKS)) {
                TOGETHER(geometry_will_cross, mark);
            }
            TOGETHER_THEN(geometry_will_cross, geometry_cross, {
                if (HAS(COMPLEX) && !HAS(RETRACE)) {
                    TOGETHER(is_marked, modulate);
                }
                if (HAS(MARKS)) {
                    OF_THOSE(is_marked, deposit_marked);
                }
                if (geometry_is_large(ctx)) AHEAD(has_crossed, geometry_peek);
                GEOMETRY_DEPOSIT;
                if (HAS(SHARING)) AHEAD(owes, expect_shares);
                GEOMETRY_LOOK;
                if (HAS(ROUTES)) {
                    OF_THOSE(owes, route);
                } else {
                    OF_THOSE(owes, deposit);
                }
                OF_THOSE(is_changing, change_medium);
            });
            MAKE_ROOM(field, values_given(ctx));
            GEOMETRY_AIM;
        }
    }
    TOGETHER(is_spent, run_out_of_time);
    TOGETHER(is_overdue, stop_scattering);
    APART(is_waiting, settle);
}

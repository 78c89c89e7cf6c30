/* Shares light among an element's nodes by their barycentric weights. Those are linear in position,
 * so the first moments of a whole visit give the exact shares. The next element has three of the
 * same nodes, so the photon holds their light, and mostly adds to just the one that it leaves. */

FUNCTION void gather_light(photon *p, piece done)
{
    vec3 start = moved(origin(p), heading(p), done.start);
    p->light += done.amount;
    p->light_x += fused(start.x, done.amount, p->dx * done.moment);
    p->light_y += fused(start.y, done.amount, p->dy * done.moment);
    p->light_z += fused(start.z, done.amount, p->dz * done.moment);
}

FUNCTION void gather_and_close(photon *p, piece done, bool leaves)
{
    gather_light(p, done);
    p->slot = done.slot;
    p->closing = leaves | !done.whole;
}

FUNCTION bool is_closing(CONTEXT, const photon *p)
{
    return p->closing != 0;
}

/* The weights of the element's four nodes at a point. */
FUNCTION float4 node_shares(const photon *p, vec3 at, float4 slopes)
{
    /* In a sliver the heights are mostly rounding, so keep them positive and adding up to 1. */
#define LIFT(f) maxf(HEIGHT(p, f, at), 1e-20f)
    float4 lifts = {LIFT(0) * slopes.x, LIFT(1) * slopes.y, LIFT(2) * slopes.z, LIFT(3) * slopes.w};
    float each = inverse(lifts.x + lifts.y + lifts.z + lifts.w);
    float4 shares = {each * lifts.x, each * lifts.y, each * lifts.z, each * lifts.w};
    return shares;
}

FUNCTION vec3 centre_of_light(const photon *p)
{
    return scaled(vector(p->light_x, p->light_y, p->light_z), 1.0f / p->light);
}

FUNCTION void forget_light(CONTEXT, photon *p)
{
    p->closing = 0;
    p->light = p->light_x = p->light_y = p->light_z = 0.0f;
}

FUNCTION void give_to_four(CONTEXT, photon *p, uint4 slots, float4 shares, float real,
                           float imaginary)
{
    KEEP_ROLLED for (uint f = 0; f < 4; f++)
    {
        float share = f & 2 ? (f & 1 ? shares.w : shares.z) : (f & 1 ? shares.y : shares.x);
        if (share != 0.0f) give(ctx, p, of_face(slots, f), real * share, imaginary * share);
    }
}

FUNCTION uint4 node_slots(const photon *p, uint4 nodes)
{
    uint4 slots = {p->slot + nodes.x, p->slot + nodes.y, p->slot + nodes.z, p->slot + nodes.w};
    return slots;
}

/* Gives a marked piece, whose centre is at a point, straight to the nodes. */
FUNCTION void give_to_nodes(CONTEXT, photon *p, vec3 centre)
{
    uint4 slots = node_slots(p, AT(corners, p->element));
    float4 shares = node_shares(p, centre, AT(slopes, p->element));
    give_to_four(ctx, p, slots, shares, p->real, p->imaginary);
}

FUNCTION bool has_light(CONTEXT, const photon *p)
{
    return HOLDS_LIGHT & (p->closing != 0) & (p->light != 0.0f);
}

#define NODE_ROWS(R)                                       \
    R(float4, slopes, key, slope0, slope1, slope2, slope3) \
    R(uint4, corners, key, node0, node1, node2, node3)

/* Adds light to what is held for its slot. Gives it back if that is none of the four. */
FUNCTION float keep(float4 *held, uint4 slots, uint slot, float light)
{
#define KEEP_FOR(member)                                 \
    held->member += slot == slots.member ? light : 0.0f; \
    light = slot == slots.member ? 0.0f : light
    KEEP_FOR(x);
    KEEP_FOR(y);
    KEEP_FOR(z);
    KEEP_FOR(w);
    return light;
}

/* Light that is held for other nodes or another gate is left behind. The first of it is owed. */
FUNCTION void hold_light(CONTEXT, photon *p)
{
    float4 slopes = {p->slope0, p->slope1, p->slope2, p->slope3};
    float4 shares = node_shares(p, centre_of_light(p), slopes);
    float4 held = {p->light * shares.x, p->light * shares.y, p->light * shares.z,
                   p->light * shares.w};
    uint4 nodes = {p->node0, p->node1, p->node2, p->node3}, slots = node_slots(p, nodes);
    float left = keep(&held, slots, p->held_slot0, p->held0);
    piece first = {left, 0.0f, 0.0f, p->held_slot0, true};
#define HAND_OVER(f)                                                  \
    left = keep(&held, slots, p->held_slot##f, p->held##f);           \
    p->left_slot##f = p->held_slot##f;                                \
    p->left##f = first.amount == 0.0f ? 0.0f : left;                  \
    first.slot = first.amount == 0.0f ? p->held_slot##f : first.slot; \
    first.amount = first.amount == 0.0f ? left : first.amount
    HAND_OVER(1);
    HAND_OVER(2);
    HAND_OVER(3);
    owe(p, first, 0);
    p->held0 = held.x, p->held1 = held.y, p->held2 = held.z, p->held3 = held.w;
    p->held_slot0 = slots.x, p->held_slot1 = slots.y;
    p->held_slot2 = slots.z, p->held_slot3 = slots.w;
}

FUNCTION bool has_left_more(CONTEXT, const photon *p)
{
    return (p->left1 != 0.0f) | (p->left2 != 0.0f) | (p->left3 != 0.0f);
}

FUNCTION void give_left(CONTEXT, photon *p)
{
    uint4 slots = {0, p->left_slot1, p->left_slot2, p->left_slot3};
    float4 left = {0.0f, p->left1, p->left2, p->left3};
    give_to_four(ctx, p, slots, left, 1.0f, 0.0f);
    p->left1 = p->left2 = p->left3 = 0.0f;
}

FUNCTION void give_held(CONTEXT, photon *p)
{
    uint4 slots = {p->held_slot0, p->held_slot1, p->held_slot2, p->held_slot3};
    float4 held = {p->held0, p->held1, p->held2, p->held3};
    give_to_four(ctx, p, slots, held, 1.0f, 0.0f);
    p->held0 = p->held1 = p->held2 = p->held3 = 0.0f;
}

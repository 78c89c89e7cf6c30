/* Shares light among an element's nodes by their barycentric weights. Those are linear in position,
 * so the first moments of a whole visit give the exact shares, in four adds. */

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

/* Gives light whose centre is at a point to the nodes, in a run that has routes. */
FUNCTION void give_to_nodes(CONTEXT, photon *p, vec3 centre, float real, float imaginary)
{
    float4 shares = node_shares(p, centre, AT(slopes, p->element));
    uint4 corners = AT(corners, p->element);
    KEEP_ROLLED for (uint f = 0; f < 4; f++)
    {
        float share = f & 2 ? (f & 1 ? shares.w : shares.z) : (f & 1 ? shares.y : shares.x);
        give(ctx, p, p->slot + of_face(corners, f), real * share, imaginary * share);
    }
}

FUNCTION bool has_light(CONTEXT, const photon *p)
{
    return ARG(saves) & !HAS(MARKS) & (p->closing != 0) & (p->light != 0.0f);
}

FUNCTION void route_light(CONTEXT, photon *p)
{
    give_to_nodes(ctx, p, centre_of_light(p), p->light, 0.0f);
}

/* A plain run does the same in three phases, so that the CPU can vectorise the second. */
#define NODE_ROWS(R)                                       \
    R(float4, slopes, key, slope0, slope1, slope2, slope3) \
    R(uint4, corners, key, node0, node1, node2, node3)

FUNCTION void weigh_nodes(CONTEXT, photon *p)
{
    float4 slopes = {p->slope0, p->slope1, p->slope2, p->slope3};
    float4 shares = node_shares(p, centre_of_light(p), slopes);
    p->plane = 0;
#define OWE_NODE(f, share)                                          \
    exact amount##f = to_exact(p->light * (share), dither_bits(p)); \
    p->owed##f = amount##f.quanta;                                  \
    p->plane |= amount##f.plane << 8 * (f)
    OWE_NODE(0, shares.x);
    OWE_NODE(1, shares.y);
    OWE_NODE(2, shares.z);
    OWE_NODE(3, shares.w);
}

FUNCTION void pay_nodes(CONTEXT, photon *p)
{
#define PAY_NODE(f)                                            \
    exact amount##f = {p->owed##f, p->plane >> 8 * (f) & 255}; \
    ADD(field, p->slot + p->node##f, amount##f);
    EACH_FACE(PAY_NODE)
}

/* Shares light among an element's nodes by their barycentric weights. Those are linear in position,
 * so the first moments of a whole visit give the exact shares, in four adds. */

FUNCTION void gather_light(photon *p, piece done, bool leaves)
{
    vec3 start = moved(origin(p), heading(p), done.start);
    p->light += done.amount;
    p->light_x += fused(start.x, done.amount, p->dx * done.moment);
    p->light_y += fused(start.y, done.amount, p->dy * done.moment);
    p->light_z += fused(start.z, done.amount, p->dz * done.moment);
    p->slot = done.slot;
    p->closing = leaves | !done.whole;
}

FUNCTION bool is_closing(CONTEXT, const photon *p)
{
    return p->closing != 0;
}

/* Gives light whose centre is at a point to the element's four nodes. */
FUNCTION void give_to_nodes(CONTEXT, photon *p, vec3 centre, float real, float imaginary)
{
    float4 slopes = AT(slopes, p->element);
    /* In a sliver the heights are mostly rounding, so keep them positive and adding up to 1. */
#define LIFT(f) maxf(HEIGHT(p, f, centre), 1e-20f)
    float share0 = LIFT(0) * slopes.x, share1 = LIFT(1) * slopes.y;
    float share2 = LIFT(2) * slopes.z, share3 = LIFT(3) * slopes.w;
    float each = inverse(share0 + share1 + share2 + share3);
    uint4 corners = AT(corners, p->element);
#define GIVE(f) \
    ADD(field, p->slot + of_face(corners, f), to_exact(real * (each * share##f), dither_bits(p)));
    if (!HAS(ROUTES)) {
        EACH_FACE(GIVE)
        return;
    }
    KEEP_ROLLED for (uint f = 0; f < 4; f++)
    {
        float share = each * (f & 2 ? (f & 1 ? share3 : share2) : (f & 1 ? share1 : share0));
        give(ctx, p, p->slot + of_face(corners, f), real * share, imaginary * share);
    }
}

FUNCTION void share_out(CONTEXT, photon *p)
{
    if (ARG(saves) && !HAS(MARKS) && p->light != 0.0f) {
        vec3 centre = scaled(vector(p->light_x, p->light_y, p->light_z), 1.0f / p->light);
        give_to_nodes(ctx, p, centre, p->light, 0.0f);
    }
    p->closing = 0;
    p->light = p->light_x = p->light_y = p->light_z = 0.0f;
}

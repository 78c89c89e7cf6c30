/* Finds tissue through the mesh's search tree. */

typedef struct finding {
    bool any;
    uint element;
    int face; /* By which the ray enters, or NO_FACE if it starts inside. */
    float distance;
    vec3 point;
} finding;

FUNCTION vec3 normal_of(float4 plane)
{
    return vector(plane.x, plane.y, plane.z);
}

FUNCTION bool element_holds(CONTEXT, uint element, vec3 at)
{
    bool holds = true;
    KEEP_ROLLED for (uint f = 0; f < 4; f++)
    {
        float4 plane = AT(planes, 4 * element + f);
        holds &= dot_plus(normal_of(plane), at, -plane.w) <= ARG(world).tolerance;
    }
    return holds;
}

/* Light can come in only by a face that has no tissue behind it. Asking for such a face, not for
 * any element that the ray touches, gives the right normal to a ray that is aimed at a node. */
FUNCTION void try_entry(CONTEXT, uint element, vec3 from, vec3 d, finding *best)
{
    KEEP_ROLLED for (uint f = 0; f < 4; f++)
    {
        if (of_face(AT(links, element), f) >> LINK_SHIFT <= LINK_OTHER) continue;
        float4 plane = AT(planes, 4 * element + f);
        float rate = dot3(normal_of(plane), d), height = dot_plus(normal_of(plane), from, -plane.w);
        if (rate > -1e-6f || height < -ARG(world).tolerance) continue;
        float distance = maxf(height / -rate, 0.0f);
        vec3 point = moved(from, d, distance);
        if (distance >= best->distance || !element_holds(ctx, element, point)) continue;
        finding nearer = {true, element, (int)f, distance, point};
        *best = nearer;
    }
}

FUNCTION box_hit hit_tree_box(CONTEXT, tree_box box, vec3 from, vec3 paces)
{
    float slack = 2.0f * ARG(world).tolerance;
    return hit_box(from, paces, moved(vector(box.low[0], box.low[1], box.low[2]), DOWNHILL, slack),
                   moved(vector(box.high[0], box.high[1], box.high[2]), DOWNHILL, -slack));
}

/* Finds tissue that holds the point `nudge` along the ray. Failing that, if the ray is to be
 * followed, it finds where it first enters tissue. */
FUNCTION finding search_tree(CONTEXT, vec3 from, vec3 d, float nudge, bool follow)
{
    /* Start near the mesh, where floats are as fine as its tolerance supposes. */
    vec3 paces = paces_of(d);
    float skipped = 0.99999f * hit_tree_box(ctx, AT(boxes, 0), from, paces).enter - 4.0f * nudge;
    skipped = follow ? maxf(skipped, 0.0f) : 0.0f;
    from = moved(from, d, skipped);

    finding best = {false, 0, NO_FACE, follow ? FAR : nudge, from};
    vec3 probe = moved(from, d, nudge);
    for (uint i = 0; i < (uint)LEN(boxes);) {
        tree_box box = AT(boxes, i);
        box_hit hit = hit_tree_box(ctx, box, from, paces);
        bool met = maxf(hit.enter, 0.0f) <= minf(hit.leave, maxf(best.distance, nudge));
        i = met ? i + 1 : box.skip;
        uint count = met ? box.leaf & LEAF_COUNT_MASK : 0;
        KEEP_ROLLED for (uint k = 0; k < count; k++)
        {
            uint element = AT(leaves, (box.leaf >> LEAF_SHIFT) + k);
            if (!AT(labels16, element)) continue;
            if (hit.enter <= nudge && skipped == 0.0f && element_holds(ctx, element, probe)) {
                finding inside = {true, element, NO_FACE, 0.0f, from};
                return inside;
            }
            if (follow) try_entry(ctx, element, from, d, &best);
        }
    }
    best.distance += skipped;
    return best;
}

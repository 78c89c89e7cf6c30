/* What rays hit. No answer depends on the order in which spheres are tried, and the boxes are wider
 * than any rounding error, so the tree gives exactly what trying every sphere gives. */

typedef struct bundle {
    wide3 start, heading;
    wide reach;  /* How far each ray still looks. Negative once it has its answer. */
    wide sphere; /* The nearest so far, as sphere_tag gives it. */
} bundle;

/* Gives the square of half the chord, and how far off its middle is. Going by the point of closest
 * approach keeps the digits that the usual quadratic loses for a small, distant sphere. */
FUNCTION wide chord(const bundle *b, float4 sphere, wide *middle)
{
    wide3 from = three(b->start.x - sphere.x, b->start.y - sphere.y, b->start.z - sphere.z);
    *middle = inner(from, times(b->heading, widen(-1.0f)));
    wide3 miss = along(from, b->heading, *middle);
    return sphere.w * sphere.w - inner(miss, miss);
}

FUNCTION void try_nearest(bundle *b, float4 sphere, uint index)
{
    wide middle, square = chord(b, sphere, &middle), tag = widen(sphere_tag(index));
    uint hit = below(widen(0.0f), square);
    if (!hit) return;
    wide entry = middle - wide_root(square);
    uint wins =
        below(entry, b->reach) | ((ALL_RAYS ^ below(b->reach, entry)) & below(tag, b->sphere));
    hit &= wins & below(widen(0.0f), entry);
    b->reach = pick(hit, entry, b->reach);
    b->sphere = pick(hit, tag, b->sphere);
}

/* A ray that leaves a sphere has that sphere's chord behind it, so it needs no head start. */
FUNCTION uint blocks(const bundle *b, float4 sphere)
{
    wide middle, square = chord(b, sphere, &middle);
    return below(widen(0.0f), sooner(sooner(square, middle), b->reach - middle));
}

/* Says whether any ray still looks. */
FUNCTION bool try_spheres(CONTEXT, bundle *b, uint first, uint count, bool nearest)
{
    uint blocked = 0;
    for (uint i = first; i < first + count; i++) {
        if (nearest)
            try_nearest(b, AT(spheres, i), i);
        else
            blocked |= blocks(b, AT(spheres, i));
    }
    b->reach = pick(blocked, widen(-1.0f), b->reach);
    return below(widen(0.0f), b->reach);
}

/* A ray is at coordinate c when it has gone c rate + offset. */
typedef struct slopes {
    wide3 rate, pace, offset; /* `pace` is the size of `rate`. */
} slopes;

FUNCTION wide rate_along(wide heading)
{
    wide least = widen(1e-15f);
    return wide_inverse(pick(below(wide_abs(heading), least), least, heading));
}

FUNCTION slopes slopes_of(const bundle *b)
{
    wide3 r = three(rate_along(b->heading.x), rate_along(b->heading.y), rate_along(b->heading.z));
    slopes s = {r, three(wide_abs(r.x), wide_abs(r.y), wide_abs(r.z)),
                three(-b->start.x * r.x, -b->start.y * r.y, -b->start.z * r.z)};
    return s;
}

/* Which rays pass through a box, and where they enter it. */
FUNCTION uint cross_box(const slopes *s, wide reach, float4 centre, float4 side, wide *entry)
{
    wide x = wide_fma(widen(centre.x), s->rate.x, s->offset.x), dx = widen(side.x);
    wide y = wide_fma(widen(centre.y), s->rate.y, s->offset.y), dy = widen(side.y);
    wide z = wide_fma(widen(centre.z), s->rate.z, s->offset.z), dz = widen(side.z);
    *entry = later(later(wide_fma(-dx, s->pace.x, x), wide_fma(-dy, s->pace.y, y)),
                   later(wide_fma(-dz, s->pace.z, z), widen(0.0f)));
    wide leave = sooner(sooner(wide_fma(dx, s->pace.x, x), wide_fma(dy, s->pace.y, y)),
                        sooner(wide_fma(dz, s->pace.z, z), reach));
    return below(*entry, leave);
}

FUNCTION void put_in_order(uint *a, uint *b)
{
    uint low = min(*a, *b);
    *b = max(*a, *b);
    *a = low;
}

/* In a large scene a CPU would spend half its time waiting for memory. Link 0 asks for nothing new.
 */
FUNCTION void fetch_ahead(CONTEXT, uint link)
{
    uint leaf = -(link & LEAF_BIT), node = link & ~leaf, first = (link & leaf) >> LEAF_FIRST_SHIFT;
    SOON(boxes, node);
    SOON(boxes, node + NODE_ENTRIES / 2);
    SOON(spheres, first);
    SOON(spheres, first + LEAF_MOST / 2);
}

enum { MOST_WAITING = (NODE_BOXES - 1) * TREE_LEVELS + 2 };

/* Boxes that wait to be opened, the nearest on top. */
typedef struct agenda {
    uint *links;
    wide *entries; /* Where each ray enters them, or ENDLESS. */
    uint depth;
    bool rechecks; /* Whether a box may be out of every ray's reach by the time its turn comes. */
} agenda;

/* A CPU could not predict a branch here, so it stacks every box and counts those that are crossed.
 * A GPU is shorter of loads and stores, and with one ray a key is all that it needs. */
FUNCTION void open_node(CONTEXT, const slopes *s, wide reach, uint node, agenda *a)
{
    uint keys[NODE_BOXES]; /* Where one ray enters a box, with its number in the last bits. */
    per_ray entries[NODE_BOXES];
    for (uint i = 0; i < NODE_BOXES; i++) {
        float4 centre = AT(boxes, node + 2 * i);
        wide entry;
        uint crossed = cross_box(s, reach, centre, AT(boxes, node + 2 * i + 1), &entry);
        entries[i].all = pick(crossed, entry, widen(ENDLESS));
        keys[i] = float_bits(entries[i].each[first_ray(crossed)]) / NODE_BOXES * NODE_BOXES + i;
        fetch_ahead(ctx, float_bits(centre.w) & -(uint)(crossed != 0));
    }
    put_in_order(&keys[0], &keys[1]);
    put_in_order(&keys[2], &keys[3]);
    put_in_order(&keys[0], &keys[2]);
    put_in_order(&keys[1], &keys[3]);
    put_in_order(&keys[1], &keys[2]);
    for (int i = NODE_BOXES - 1; i >= 0; i--) {
        uint box = keys[i] % NODE_BOXES;
        bool crossed = keys[i] < float_bits(ENDLESS / 2);
        if (BUNDLE == 1 && !crossed) continue;
        a->links[a->depth] = float_bits(AT(boxes, node + 2 * box).w);
        if (a->rechecks)
            a->entries[a->depth] =
                BUNDLE == 1 ? widen(bits_float(keys[i] - box)) : entries[box].all;
        a->depth += crossed;
    }
}

FUNCTION uint next_link(agenda *a, wide reach)
{
    do
        a->depth--;
    while (a->rechecks && !below(a->entries[a->depth], reach));
    return a->links[a->depth];
}

FUNCTION void trace(CONTEXT, bundle *b, bool nearest)
{
    if (ARG(brute_force)) {
        try_spheres(ctx, b, 0, (uint)LEN(spheres), nearest);
        return;
    }
    slopes s = slopes_of(b);
    uint links[MOST_WAITING];
    wide entries[MOST_WAITING];
    agenda a = {links, entries, 1, nearest || BUNDLE > 1};
    links[0] = LEAF_BIT; /* Marks the end. */
    entries[0] = widen(-ENDLESS);
    for (uint link = 0;; link = next_link(&a, b->reach)) {
        /* An inner loop for the nodes lets a warp's threads reach their leaves together. */
        for (; !(link & LEAF_BIT); link = next_link(&a, b->reach))
            open_node(ctx, &s, b->reach, link, &a);
        if (!a.depth) return;
        if (!try_spheres(ctx, b, link >> LEAF_FIRST_SHIFT, (link >> 1) % LEAF_MOST + 1, nearest))
            return;
    }
}

/* Gives the rays that hit something, and for those how far off it is and its sphere_tag. */
FUNCTION uint find_nearest(CONTEXT, wide3 start, wide3 heading, wide *distance, wide *sphere)
{
    bundle b = {start, heading, widen(ENDLESS), widen(0.0f)};
    trace(ctx, &b, true);
    *distance = b.reach;
    *sphere = b.sphere;
    return below(widen(0.0f), b.sphere);
}

/* Gives those of the `wanted` rays that go as far as `reach` unhindered. */
FUNCTION uint find_clear(CONTEXT, uint wanted, wide3 start, wide3 heading, float reach)
{
    bundle b = {start, heading, pick(wanted, widen(reach), widen(-1.0f)), widen(0.0f)};
    trace(ctx, &b, false);
    return below(widen(0.0f), b.reach);
}

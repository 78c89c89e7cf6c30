/* Where a pixel's rays go. Its samples form a lattice in the unit square, which serves for the
 * pixel, the lamp's disc and each patch of sky. Neighbouring pixels shift it by very different
 * amounts, so that the error is a fine grain, which the eye averages away. */

typedef struct lattice_point {
    wide u, v; /* From 0 to 1. */
} lattice_point;

typedef struct samples {
    wide x, y; /* In pixels from the middle of the picture. */
    lattice_point lamp, sky;
} samples;

/* Every other bit of a number below TILE_PIXELS. */
FUNCTION uint even_bits(uint n)
{
    n &= 0x5555;
    n = (n | n >> 1) & 0x3333;
    n = (n | n >> 2) & 0x0f0f;
    return (n | n >> 4) & 0xff;
}

FUNCTION float fraction(uint turns)
{
    return (float)(int)(turns >> 8) * 5.9604645e-8f;
}

/* Which pixel sample `n` belongs to. Unlike a division, this vectorises. */
FUNCTION uint pixel_of(const shot *s, uint n)
{
    return (uint)(int)(((float)(int)n + 0.5f) * (1.0f / (float)s->samples));
}

/* Samples `first` onwards, counted through the block whose corner is (left, top). The constants are
 * fractions of 2^32: Jimenez's and Roberts's dithers, and the golden and silver ratios. */
FUNCTION samples choose_samples(const shot *s, uint left, uint top, uint first)
{
    per_ray at_x, at_y, lamp_u, lamp_v, sky_u, sky_v;
    float share = 1.0f / (float)s->samples;
    for (uint i = 0; i < BUNDLE; i++) {
        uint pixel = pixel_of(s, first + i), k = first + i - pixel * s->samples;
        uint x = left + even_bits(pixel), y = top + even_bits(pixel >> 1);
        uint shift_u = x * 0x8e433b09u + y * 0x4f2c44edu,
             shift_v = x * 0xc13fa9a9u + y * 0x91e10da5u;
        float rank = (float)(int)k, across = (rank + 0.5f) * share;
        at_x.each[i] = (float)(int)(2 * x - s->width) * 0.5f + across;
        at_y.each[i] = (float)(int)(2 * y - s->height) * 0.5f +
                       fraction((k - s->samples / 2) * 0x9e3779b9u + 0x80000000u);
        lamp_u.each[i] = (rank + fraction(shift_v)) * share;
        lamp_v.each[i] = fraction(k * 0x6a09e667u + shift_u);
        sky_u.each[i] = (rank + fraction(shift_u)) * share;
        sky_v.each[i] = fraction(k * 0x9e3779b9u + shift_v);
    }
    samples out = {at_x.all, at_y.all, {lamp_u.all, lamp_v.all}, {sky_u.all, sky_v.all}};
    return out;
}

FUNCTION wide3 gradient_at(const gradient *g, const samples *at)
{
    return along(along(widen3(g->middle), widen3(g->right), at->x), widen3(g->down), at->y);
}

typedef struct bearing {
    wide cosine, sine;
} bearing;

/* For 0 <= turns <= 1. */
FUNCTION bearing bearing_of(wide turns)
{
    per_ray angle = {turns}, cosine, sine;
    for (uint i = 0; i < BUNDLE; i++) {
        cosine.each[i] = cos_turns(angle.each[i] - 0.5f);
        sine.each[i] = sin_turns(angle.each[i] - 0.5f);
    }
    bearing b = {cosine.all, sine.all};
    return b;
}

FUNCTION wide3 towards_lamp(const shot *s, lattice_point p)
{
    bearing b = bearing_of(p.v);
    wide radius = wide_root(p.u);
    wide3 across = along(widen3(s->lamp), widen3(s->lamp_across), radius * b.cosine);
    return unit(along(across, widen3(s->lamp_over), radius * b.sine));
}

/* Lifts a point of the unit disc onto the hemisphere about `n`, so that even points give directions
 * in proportion to their cosine. It is the reflection that swaps `n` with the farther pole of z. */
FUNCTION wide3 towards_sky(wide3 n, wide square_radius, bearing b)
{
    wide radius = wide_root(square_radius);
    wide pole = pick(below(n.z, widen(0.0f)), widen(-1.0f), widen(1.0f));
    wide3 lifted = three(radius * b.cosine, radius * b.sine,
                         -pole * wide_root(positive(1.0f - square_radius)));
    wide3 mirror = three(n.x, n.y, n.z + pole);
    return along(lifted, mirror, -inner(lifted, mirror) * wide_inverse(pole * mirror.z));
}

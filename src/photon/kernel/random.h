/* Each photon has its own xoshiro128+ stream, started by SplitMix64 from its number and the seed
 * (Blackman and Vigna, doi:10.1145/3460772). */

FUNCTION ulong scramble(ulong z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
    z = (z ^ z >> 27) * 0x94d049bb133111ebul;
    return z ^ z >> 31;
}

/* The halves cannot both be 0, and no two pairs of seed and number give the same state. */
FUNCTION void seed_stream(photon *p, ulong seed, ulong number)
{
    const ulong golden = 0x9e3779b97f4a7c15ul;
    ulong a = scramble(seed + (number + 1) * golden);
    ulong b = scramble(a + number + 1);
    p->r0 = (uint)a;
    p->r1 = (uint)(a >> 32);
    p->r2 = (uint)b;
    p->r3 = (uint)(b >> 32);
    p->dither = p->r1 + p->r2;
}

FUNCTION uint draw_bits(photon *p)
{
    uint bits = p->r0 + p->r3, shifted = p->r1 << 9;
    p->r2 ^= p->r0;
    p->r3 ^= p->r1;
    p->r1 ^= p->r2;
    p->r0 ^= p->r3;
    p->r2 ^= shifted;
    p->r3 = p->r3 << 11 | p->r3 >> 21;
    return bits;
}

FUNCTION float draw_one_to_two(photon *p)
{
    return bits_float(draw_bits(p) >> 9 | 0x3f800000u);
}

/* Strictly between 0 and 1. */
FUNCTION float draw_uniform(photon *p)
{
    return draw_one_to_two(p) - 0x1.fffffep-1f;
}

/* Strictly between -1 and 1. */
FUNCTION float draw_signed(photon *p)
{
    return bits_float(draw_bits(p) >> 9 | 0x40000000u) - 3.0f + 0x1p-23f;
}

/* From -1/2 to 1/2. */
FUNCTION float draw_turns(photon *p)
{
    return draw_one_to_two(p) - 1.5f;
}

/* Of mean 1. It uses 31 bits, so that the tail reaches 22. */
FUNCTION float draw_exponential(photon *p)
{
    float u = fused((float)(int)(draw_bits(p) >> 1), 0x1p-31f, 0x1p-32f);
    return absf(log_two(u)) * LN2;
}

/* Bits for rounding a deposit. They have a generator of their own, so no tally can change a path.
 */
FUNCTION uint dither_bits(photon *p)
{
    p->dither = p->dither * 0x915f77f5u + 1u;
    return p->dither;
}

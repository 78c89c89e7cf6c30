/* The arithmetic of exact tallies, whose format is in layout.h. */

typedef struct exact {
    int quanta;
    uint plane;
} exact;

/* Rounds `value`, in quanta, without bias if the top bits of `noise` are uniform. */
FUNCTION exact to_exact(float value, uint noise)
{
    /* The main plane takes biased exponents from 134, and 2731 / 2^16 divides by 24. */
    uint exponent = float_bits(minf(maxf(absf(value), 0x1p-41f), 0x1p31f)) >> 23;
    uint plane = (exponent - (134 - EXACT_SHIFT * EXACT_MAIN)) * 2731 >> 16;
    float scale =
        bits_float(((127u + EXACT_SHIFT * EXACT_MAIN) << 23) - plane * (EXACT_SHIFT << 23));
    float dither = bits_float(noise >> 9 | 0x3f800000u) - 1.5f;
    exact rounded = {round_to_int(fused(value, scale, dither)), plane};
    return rounded;
}

FUNCTION float from_exact(exact amount)
{
    uint exponent = 127u + EXACT_SHIFT * amount.plane - EXACT_SHIFT * EXACT_MAIN;
    return (float)amount.quanta * bits_float(exponent << 23);
}

/* What quanta of a plane are worth, modulo EXACT_MODULUS. */
FUNCTION long residue(long quanta, uint plane)
{
    return quanta * (int)(1u << plane);
}

FUNCTION bool overflows(int word, int addend)
{
    int sum = (int)((uint)word + (uint)addend);
    return ((word ^ sum) & (addend ^ sum)) < 0;
}

/* What the next plane is owed after adding `addend` overflowed a word. */
FUNCTION int carry_of(int addend)
{
    return addend < 0 ? -(1 << (32 - EXACT_SHIFT)) : 1 << (32 - EXACT_SHIFT);
}

/* Whether anything was added to a range of cells. */
FUNCTION bool exact_any(GLOBAL const int *words, array_shape shape, uint first, uint count)
{
    int any = 0;
    for (uint copy = 0; copy < shape.ways && !any; copy++) {
        for (uint plane = 0; plane < shape.extent; plane++) {
            GLOBAL const int *range =
                words + ((ulong)(copy * EXACT_PLANES + plane) * shape.length + first);
            for (uint i = 0; i < count; i++)
                any |= range[i];
        }
    }
    return any;
}

/* A cell's value in quanta. Its copies and planes are first reduced to the one form in which each
 * digit lies within half a unit of the next, so the float does not depend on who added what. */
FUNCTION float exact_read(GLOBAL const int *words, array_shape shape, uint cell, long *check)
{
    long digits[EXACT_PLANES], any = 0;
    for (uint plane = 0; plane < EXACT_PLANES; plane++) {
        digits[plane] = 0;
        for (uint copy = 0; plane < shape.extent && copy < shape.ways; copy++)
            digits[plane] += words[(ulong)(copy * EXACT_PLANES + plane) * shape.length + cell];
        *check += residue(digits[plane], plane);
        any |= digits[plane];
    }
    if (!any) return 0.0f;
    float value = 0.0f, unit = 0x1p-48f;
    long carry = 0;
    for (uint plane = 0; plane < EXACT_PLANES; plane++) {
        long digit = digits[plane] + carry;
        carry = (digit + (1 << (EXACT_SHIFT - 1))) >> EXACT_SHIFT;
        value = fused((float)(int)(digit - carry * (1 << EXACT_SHIFT)), unit, value);
        unit *= 0x1p24f;
    }
    return fused((float)(int)carry, unit, value);
}

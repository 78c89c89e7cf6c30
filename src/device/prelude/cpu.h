/* What a kernel needs to compile as C. The maths is minimax polynomials and selects, because a loop
 * that calls libm does not vectorise. Every operation is correctly rounded and every fusion is
 * written out, so all vector widths give the same bits. */
#ifndef DEVICE_PRELUDE_CPU_H
#define DEVICE_PRELUDE_CPU_H

#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tgmath.h>

#define FUNCTION static inline __attribute__((always_inline, unused))
#define FILE_CONSTANT static
#define GLOBAL
#define KEEP_ROLLED _Pragma("GCC unroll 1")

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define fused __builtin_fmaf
#define absf __builtin_fabsf
#define with_sign __builtin_copysignf
#define root __builtin_sqrtf
#define round_down __builtin_floorf
#define add_atomic(word, value) __atomic_fetch_add(word, value, __ATOMIC_RELAXED)

FUNCTION uint float_bits(float x)
{
    uint bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

FUNCTION float bits_float(uint bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

FUNCTION float minf(float a, float b)
{
    return a < b ? a : b;
}

FUNCTION float maxf(float a, float b)
{
    return a > b ? a : b;
}

/* libm's would not vectorise. */
#define WITHOUT_NAN(name, type, sign)           \
    FUNCTION type name(type a, type b)          \
    {                                           \
        return ((a sign b) | (b != b)) ? a : b; \
    }
WITHOUT_NAN(lesser_float, float, <)
WITHOUT_NAN(greater_float, float, >)
#define fminf lesser_float
#define fmaxf greater_float
#define rsqrt(x) (1 / sqrt(x))
#define rsqrtf(x) (1 / sqrtf(x))
#include "device/prelude/generic.h"

FUNCTION float inverse(float x)
{
    return 1.0f / x;
}

FUNCTION int round_to_int(float x)
{
    return (int)__builtin_rintf(x);
}

/* For x <= 0. Below -126.5 it gives 0. */
FUNCTION float power_of_two(float x)
{
    x = maxf(x, -127.0f);
    float whole = __builtin_rintf(x), f = x - whole;
    float p = fused(f, 0.000153533605f, 0.0013398875f);
    p = fused(f, fused(f, fused(f, p, 0.00961843692f), 0.0555033237f), 0.240226477f);
    p = fused(f, fused(f, p, 0.693147182f), 1.0f);
    return p * bits_float((uint)((int)whole + 127) << 23);
}

/* For normal x > 0. */
FUNCTION float log_two(float x)
{
    int exponent = (int)(float_bits(x) - 0x3f3504f3u) >> 23; /* Leaves sqrt(1/2) to sqrt(2). */
    float f = bits_float(float_bits(x) - ((uint)exponent << 23)) - 1.0f;
    float p =
        fused(f, fused(f, fused(f, -0.149731308f, 0.235708863f), -0.248323113f), 0.286868989f);
    p = fused(f, fused(f, fused(f, fused(f, p, -0.360263437f), 0.480931163f), -0.721352458f),
              1.4426949f);
    return fused(f, p, (float)exponent);
}

/* The sine of 2 pi x, for |x| <= 1/4. */
FUNCTION float quarter_sine(float x)
{
    float s = x * x;
    return x *
           fused(s,
                 fused(s, fused(s, fused(s, 39.536705f, -76.5497818f), 81.6010056f), -41.3416557f),
                 6.28318501f);
}

/* The cosine and sine of 2 pi x, for |x| <= 1/2. */
FUNCTION float cos_turns(float x)
{
    return quarter_sine(0.25f - absf(x));
}

FUNCTION float sin_turns(float x)
{
    return quarter_sine(with_sign(minf(absf(x), 0.5f - absf(x)), x));
}

#endif

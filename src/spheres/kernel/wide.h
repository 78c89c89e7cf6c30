/* A `wide` holds one float for each ray of a bundle, and takes C's arithmetic operators. A GPU
 * thread has one ray, and there it is a plain float. A CPU thread has a vector of them, which walk
 * the tree together. No result depends on how many there are.
 *
 * A comparison gives a mask, with a bit for each ray. `later` and `sooner` are max and min, but
 * need get only the sign of a negative result right, so the CPU's idle integer units can do them.
 */
#if defined __AVX2__ && !defined __OPENCL_VERSION__
#include <immintrin.h>

#ifdef __AVX512F__
#define BUNDLE 16
typedef __m512 wide;
typedef __m512i wide_bits;
#define VECTOR(operation) _mm512_##operation
#define COMPARE(a, b, how) ((uint)_mm512_cmp_ps_mask(a, b, how))
#define pick(mask, yes, no) _mm512_mask_blend_ps((__mmask16)(mask), no, yes)
#else
#define BUNDLE 8
typedef __m256 wide;
typedef __m256i wide_bits;
#define VECTOR(operation) _mm256_##operation
#define COMPARE(a, b, how) ((uint)_mm256_movemask_ps(_mm256_cmp_ps(a, b, how)))
#define pick(mask, yes, no)                                                  \
    _mm256_blendv_ps(no, yes,                                                \
                     (wide)_mm256_sllv_epi32(_mm256_set1_epi32((int)(mask)), \
                                             _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24)))
#endif

#define first_ray(mask) __builtin_ctz((mask) | 1u << (BUNDLE - 1))
#define widen VECTOR(set1_ps)
#define wide_fma VECTOR(fmadd_ps)
#define wide_max VECTOR(max_ps)
#define wide_abs(x) VECTOR(andnot_ps)(widen(-0.0f), x)
#define wide_root VECTOR(sqrt_ps)
#define wide_inverse(x) (1.0f / (x))
#define below(a, b) COMPARE(a, b, _CMP_LT_OQ)
#define later(a, b) ((wide)VECTOR(max_epi32)((wide_bits)(a), (wide_bits)(b)))
#define sooner(a, b) ((wide)VECTOR(min_epi32)((wide_bits)(a), (wide_bits)(b)))

#else
#define BUNDLE 1
typedef float wide;
#define pick(mask, yes, no) ((mask) ? (yes) : (no))
#define first_ray(mask) 0
#define widen(x) (x)
#define wide_fma fused
#define wide_max maxf
#define wide_abs absf
#define wide_root root
#define wide_inverse inverse
#define below(a, b) ((uint)((a) < (b)))
#define later maxf
#define sooner minf
#endif

#define ALL_RAYS ((1u << BUNDLE) - 1)

/* For work that is done ray by ray. */
typedef union per_ray {
    wide all;
    float each[BUNDLE];
} per_ray;

typedef struct wide3 {
    wide x, y, z;
} wide3;

FUNCTION wide3 three(wide x, wide y, wide z)
{
    wide3 v = {x, y, z};
    return v;
}

FUNCTION wide3 widen3(triple v)
{
    return three(widen(v.x), widen(v.y), widen(v.z));
}

FUNCTION wide3 times(wide3 v, wide k)
{
    return three(v.x * k, v.y * k, v.z * k);
}

/* from + k step */
FUNCTION wide3 along(wide3 from, wide3 step, wide k)
{
    return three(wide_fma(step.x, k, from.x), wide_fma(step.y, k, from.y),
                 wide_fma(step.z, k, from.z));
}

FUNCTION wide inner(wide3 a, wide3 b)
{
    return wide_fma(a.x, b.x, wide_fma(a.y, b.y, a.z * b.z));
}

FUNCTION wide3 unit(wide3 v)
{
    return times(v, wide_inverse(wide_root(wide_max(inner(v, v), widen(1e-36f)))));
}

FUNCTION wide positive(wide x)
{
    return wide_max(x, widen(0.0f));
}

/* A sphere's index as a float that rises with it, so that a `wide` can hold and compare it. */
FUNCTION float sphere_tag(uint index)
{
    return bits_float(index + float_bits(1.0f));
}

FUNCTION uint tagged_sphere(float tag)
{
    return float_bits(tag) - float_bits(1.0f);
}

/* Uses each function and constant that the language promises, and counts those that are wrong. */
/* clang-format off */
#define NEAR(got, expected) wrong += !(fabs((float)(got) - (float)(expected)) < 1e-4f);
#define ONE(f, ff, at, expected) NEAR(f(at), expected) NEAR(ff(at), expected)
#define TWO(f, ff, a, b, expected) NEAR(f(a, b), expected) NEAR(ff(a, b), expected)

const float extremes[] = {INFINITY, NAN, FLT_MAX, FLT_MIN, FLT_EPSILON};

KERNEL(library, VALUE(float, h), OUT(int, out))
{
    int wrong = 0, one = (int)(2 * h);
    ONE(sqrt, sqrtf, h, 0.707107) ONE(rsqrt, rsqrtf, h, 1.414214) ONE(cbrt, cbrtf, h, 0.793701)
    ONE(fabs, fabsf, -h, 0.5) ONE(floor, floorf, -h, -1) ONE(ceil, ceilf, h, 1)
    ONE(trunc, truncf, -h, 0) ONE(round, roundf, h, 1) ONE(rint, rintf, h, 0)
    ONE(exp, expf, h, 1.648721) ONE(exp2, exp2f, h, 1.414214) ONE(expm1, expm1f, h, 0.648721)
    ONE(log, logf, h, -0.693147) ONE(log2, log2f, h, -1) ONE(log10, log10f, h, -0.30103)
    ONE(log1p, log1pf, h, 0.405465) ONE(sin, sinf, h, 0.479426) ONE(cos, cosf, h, 0.877583)
    ONE(tan, tanf, h, 0.546302) ONE(asin, asinf, h, 0.523599) ONE(acos, acosf, h, 1.047198)
    ONE(atan, atanf, h, 0.463648) ONE(sinh, sinhf, h, 0.521095) ONE(cosh, coshf, h, 1.127626)
    ONE(tanh, tanhf, h, 0.462117) ONE(erf, erff, h, 0.5205) ONE(erfc, erfcf, h, 0.4795)
    TWO(fmin, fminf, h, NAN, 0.5) TWO(fmax, fmaxf, h, 1.0f, 1) TWO(fmod, fmodf, h, 0.3f, 0.2)
    TWO(copysign, copysignf, h, -h, -0.5) TWO(hypot, hypotf, h, h, 0.707107)
    TWO(pow, powf, h, h, 0.707107) TWO(atan2, atan2f, h, h, M_PI / 4)
    NEAR(fma(h, h, h) + fmaf(h, h, h), 1.5)

    /* Numbers of any types may be mixed. */
    NEAR(min(h, one) + max(one, 2u) + abs(-h) + abs(-one), 4)
    NEAR(sqrt(4 * one) + sqrtf(4 * one) + pow(h, 2) + pow(2, one) + powf(2, one), 8.25)
    NEAR(fmax(h, 0.0) + fmaxf(h, 0.0) + fmin(0, h) + fma(h, 2, 1.0), 3)

    wrong += !isinf(extremes[one - 1]) + !isnan(extremes[one]) + !isfinite(extremes[one + 1]);
    wrong += (DBL_MAX < FLT_MAX) + (INT_MIN + INT_MAX != -1) + (UINT_MAX + 1 != 0);
    wrong += sizeof(size_t) + sizeof(int64_t) + sizeof(uint8_t) + sizeof(long long) != 25;
    SET(out, 0, wrong);
}

#include "base/exact_sum.h"

#include "base/error.h"

#include <float.h>
#include <math.h>
#include <stdint.h>

enum { LEAST_EXPONENT = -320, BIN_WIDTH = 32 };

void exact_sum_add(exact_sum *sum, double term)
{
    int exponent;
    double fraction = frexp(term, &exponent);
    unsigned place = (unsigned)(exponent - LEAST_EXPONENT);
    if (!isfinite(term) || place >= BIN_WIDTH * COUNT(sum->bins)) return;
    int64_t digits = (int64_t)(fraction * (double)(INT64_C(1) << DBL_MANT_DIG));
    sum->bins[place / BIN_WIDTH] += (__int128)digits * (INT64_C(1) << place % BIN_WIDTH);
}

double exact_sum_value(const exact_sum *sum)
{
    double value = 0;
    for (int bin = 0; bin < (int)COUNT(sum->bins); bin++)
        value += ldexp((double)sum->bins[bin], LEAST_EXPONENT + bin * BIN_WIDTH - DBL_MANT_DIG);
    return value;
}

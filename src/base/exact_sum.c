#include "base/exact_sum.h"

#include "base/error.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { LEAST_EXPONENT = -320, BIN_WIDTH = 32 };

void exact_sum_add(exact_sum *sum, double term)
{
    enum { FRACTION_BITS = DBL_MANT_DIG - 1 };
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    /* 0, infinity and NaN are out of range too. */
    int exponent = (int)(bits << 1 >> DBL_MANT_DIG) + DBL_MIN_EXP - 1;
    unsigned place = (unsigned)(exponent - LEAST_EXPONENT);
    if (place >= BIN_WIDTH * COUNT(sum->bins)) return;
    int64_t digits =
        (int64_t)(bits % (UINT64_C(1) << FRACTION_BITS) | UINT64_C(1) << FRACTION_BITS);
    if (signbit(term)) digits = -digits;
    sum->bins[place / BIN_WIDTH] += (__int128)digits * (INT64_C(1) << place % BIN_WIDTH);
}

double exact_sum_value(const exact_sum *sum)
{
    double value = 0;
    for (int bin = 0; bin < (int)COUNT(sum->bins); bin++)
        value += ldexp((double)sum->bins[bin], LEAST_EXPONENT + bin * BIN_WIDTH - DBL_MANT_DIG);
    return value;
}

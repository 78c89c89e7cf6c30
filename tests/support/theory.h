/* Closed forms that several tests compare with. */
#ifndef TESTS_SUPPORT_THEORY_H
#define TESTS_SUPPORT_THEORY_H

#include <math.h>

#define LIGHT_MM_PER_S 299792458e3

/* The reflectance for unpolarised light that goes from n1 into n2 at `angle` radians. */
static inline double fresnel(double n1, double n2, double angle)
{
    double sine = n1 / n2 * sin(angle);
    if (sine >= 1) return 1;
    double ci = cos(angle), ct = sqrt(1 - sine * sine);
    double s = (n1 * ci - n2 * ct) / (n1 * ci + n2 * ct);
    double p = (n1 * ct - n2 * ci) / (n1 * ct + n2 * ci);
    return (s * s + p * p) / 2;
}

/* The share of a beam that is absorbed between two distances along it. */
static inline double absorbed_between(double mua, double from_mm, double to_mm)
{
    return -exp(-mua * from_mm) * expm1(-mua * (to_mm - from_mm));
}

#endif

/* Three-vectors on the host. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <math.h>

static inline double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cross(const double a[3], const double b[3], double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* The length. Unlike the root of a dot product, it neither overflows nor vanishes. */
static inline double norm(const double v[3])
{
    return hypot(hypot(v[0], v[1]), v[2]);
}

#endif

/* Vectors in double precision, for working out what the engine should have done. */
#ifndef TESTS_SUPPORT_VEC_H
#define TESTS_SUPPORT_VEC_H

#include <math.h>

typedef struct vec {
    double x, y, z;
} vec;

static inline vec vec_of(const double v[3])
{
    return (vec){v[0], v[1], v[2]};
}

static inline void vec_store(double out[3], vec v)
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline double component(vec v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline vec scale(vec v, double factor)
{
    return (vec){v.x * factor, v.y * factor, v.z * factor};
}

/* from + distance * step */
static inline vec along(vec from, vec step, double distance)
{
    return (vec){from.x + distance * step.x, from.y + distance * step.y,
                 from.z + distance * step.z};
}

static inline vec minus(vec a, vec b)
{
    return along(a, b, -1);
}

static inline double dot(vec a, vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec cross(vec a, vec b)
{
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double norm(vec v)
{
    return sqrt(dot(v, v));
}

static inline vec unit(vec v)
{
    return scale(v, 1 / norm(v));
}

static inline double angle_between(vec a, vec b)
{
    return atan2(norm(cross(a, b)), dot(a, b));
}

static inline double radians(double degrees)
{
    return degrees * M_PI / 180;
}

/* +z, turned towards +x. */
static inline vec tilted(double degrees)
{
    return (vec){sin(radians(degrees)), 0, cos(radians(degrees))};
}

#endif

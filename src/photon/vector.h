/* Three-vectors as values, for the host's geometry. */
#ifndef PHOTON_VECTOR_H
#define PHOTON_VECTOR_H

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vector_add(vector a, vector b)
{
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vector vector_subtract(vector a, vector b)
{
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vector vector_scale(vector a, double factor)
{
    return (vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline vector vector_between(vector a, vector b, double part)
{
    return vector_add(a, vector_scale(vector_subtract(b, a), part));
}

static inline double vector_dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector vector_cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#endif

/* Vectors of three floats. */

FUNCTION vec3 vector(float x, float y, float z)
{
    vec3 v = {x, y, z};
    return v;
}

FUNCTION vec3 scaled(vec3 v, float k)
{
    return vector(v.x * k, v.y * k, v.z * k);
}

FUNCTION vec3 stretched(vec3 v, vec3 by)
{
    return vector(v.x * by.x, v.y * by.y, v.z * by.z);
}

/* from + k step */
FUNCTION vec3 moved(vec3 from, vec3 step, float k)
{
    return vector(fused(step.x, k, from.x), fused(step.y, k, from.y), fused(step.z, k, from.z));
}

FUNCTION float dot_plus(vec3 a, vec3 b, float c)
{
    return fused(a.x, b.x, fused(a.y, b.y, fused(a.z, b.z, c)));
}

FUNCTION float dot3(vec3 a, vec3 b)
{
    return fused(a.x, b.x, fused(a.y, b.y, a.z * b.z));
}

FUNCTION vec3 cross3(vec3 a, vec3 b)
{
    return vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* A zero vector, which a photon drawn exactly at its focus would have, becomes `fallback`. */
FUNCTION vec3 unit_or(vec3 v, vec3 fallback)
{
    float square = dot3(v, v);
    return square > 1e-30f ? scaled(v, inverse(root(square))) : fallback;
}

FUNCTION float least3(float a, float b, float c)
{
    return minf(a, minf(b, c));
}

FUNCTION float most3(float a, float b, float c)
{
    return maxf(a, maxf(b, c));
}

FUNCTION vec3 heading(const photon *p)
{
    return vector(p->dx, p->dy, p->dz);
}

FUNCTION void set_heading(photon *p, vec3 d)
{
    p->dx = d.x;
    p->dy = d.y;
    p->dz = d.z;
}

/* New directions: by scattering, and at a change of refractive index. */

/* Cosine of a Henyey-Greenstein deflection, for |g| <= 1 and s uniform inside (-1, 1).
 * The usual inverse CDF divides by g, so it needs a branch at g = 0 and loses digits near it.
 * Here g has been cancelled out. */
FUNCTION float hg_sample_cos(float g, float s)
{
    float t = (s + g) * inverse(fused(g, s, 1.0f));
    return fused(0.5f * g, fused(-t, t, 1.0f), t);
}

/* Interpolates a table of `steps` equal steps, at u from (0, 1). */
FUNCTION float table_sample(CONTEXT, uint first, uint steps, float u)
{
    float place = u * (float)steps, step = minf(round_down(place), (float)steps - 1.0f);
    float low = AT(samples, first + (uint)step), high = AT(samples, first + (uint)step + 1);
    return fused(high - low, place - step, low);
}

FUNCTION float sine_of(float cosine)
{
    return root(absf(fused(-cosine, cosine, 1.0f))); /* Rounding may put the cosine past 1. */
}

/* Turns `d` by a polar angle, at an azimuth in turns. This mirrors the new direction from the frame
 * of the nearer pole into that of `d`, which has no special case and on average shrinks an error in
 * the length of `d`, so no normalising is needed. */
FUNCTION vec3 deflected(vec3 d, float cosine, float azimuth)
{
    float sine = sine_of(cosine), u = sine * cos_turns(azimuth), v = sine * sin_turns(azimuth);
    float along = fused(d.x, u, d.y * v);
    float k = fused(-along, inverse(1.0f + absf(d.z)), cosine);
    float z = fused(cosine, absf(d.z), -along);
    return vector(fused(d.x, k, u), fused(d.y, k, v),
                  bits_float(float_bits(z) ^ (float_bits(d.z) & 0x80000000u)));
}

/* The same within the plane across `normal`: left or right, as the sign of `azimuth` says. */
FUNCTION vec3 deflected_in_plane(vec3 d, vec3 normal, float cosine, float azimuth)
{
    vec3 turned = moved(scaled(d, cosine), cross3(normal, d), with_sign(sine_of(cosine), azimuth));
    /* Adding 0 turns -0 into +0, or a photon that lies on a face would leave by it. */
    return moved(vector(0.0f, 0.0f, 0.0f), turned, fused(-0.5f, dot3(turned, turned), 1.5f));
}

FUNCTION vec3 reflected(vec3 d, vec3 normal)
{
    return moved(d, normal, -2.0f * dot3(d, normal));
}

typedef struct refraction {
    float reflectance; /* Of unpolarised light. */
    vec3 direction;    /* Of the part that passes. */
} refraction;

/* `normal` may point either way. */
FUNCTION refraction refract_from(float n_here, float n_there, vec3 d, vec3 normal)
{
    refraction r = {0.0f, d};
    if (n_here == n_there) return r;
    float along = dot3(d, normal), cos_in = absf(along), ratio = n_here * inverse(n_there);
    float cos_out_square = fused(ratio * ratio, fused(cos_in, cos_in, -1.0f), 1.0f);
    r.reflectance = 1.0f;
    if (cos_out_square <= 0.0f) return r;
    float cos_out = root(cos_out_square);
    float s = (ratio * cos_in - cos_out) * inverse(ratio * cos_in + cos_out);
    float p = (ratio * cos_out - cos_in) * inverse(ratio * cos_out + cos_in);
    r.reflectance = 0.5f * fused(s, s, p * p);
    vec3 tangent = scaled(moved(d, normal, -along), ratio);
    r.direction = unit_or(moved(tangent, normal, with_sign(cos_out, along)), d);
    return r;
}

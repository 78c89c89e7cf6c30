/* Draws a photon's first place, weight and direction. docs/sources.md defines each source. */

typedef struct emission {
    vec3 position, direction;
    float weight;
    bool spreads;
    int start_element;
} emission;

FUNCTION float wrapped(float turns)
{
    return turns - round_down(turns + 0.5f);
}

/* Which of `count` equal parts holds u, from (0, 1). */
FUNCTION float part_of(float u, float count)
{
    return minf(round_down(u * count), count - 1.0f);
}

/* The unit vector across the beam at an azimuth in turns. */
FUNCTION vec3 radial(const beam *b, float azimuth)
{
    return moved(scaled(b->first, cos_turns(azimuth)), b->second, sin_turns(azimuth));
}

FUNCTION vec3 within_box(const beam *b, float along_a, float along_b, float along_c)
{
    return moved(moved(scaled(b->side_a, along_a), b->side_b, along_b), b->side_c, along_c);
}

/* The weight at a place in a box, given as a share of each side. */
FUNCTION float profile_weight(CONTEXT, photon *p, const emitter *from, vec3 u)
{
    const beam *b = &from->beam;
    if (from->profile == PROFILE_PATTERN) {
        uint i = (uint)part_of(u.x, b->counts.x), j = (uint)part_of(u.y, b->counts.y);
        uint k = (uint)part_of(u.z, b->counts.z);
        p->pixel = i + (uint)b->counts.x * (j + (uint)b->counts.y * k);
        return AT(samples, from->pattern_at + p->pixel);
    }
    if (from->profile == PROFILE_FLAT) return 1.0f;
    float a = fused(b->waves_a, u.x, b->phase_a), c = fused(b->waves_b, u.y, b->phase_b);
    float wave = from->profile == PROFILE_WAVE ? cos_turns(wrapped(a + c))
                                               : sin_turns(wrapped(a)) * sin_turns(wrapped(c));
    return fused(0.5f * b->modulation, wave, 0.5f);
}

/* Gives the position relative to the beam's origin. */
FUNCTION emission draw_place(CONTEXT, photon *p, const emitter *from)
{
    const beam *b = &from->beam;
    emission e = {vector(0.0f, 0.0f, 0.0f), b->axis, 1.0f, from->spread != SPREAD_NONE,
                  from->start_element};
    if (from->shape == SHAPE_BOX || from->shape == SHAPE_ARRAY) {
        vec3 u;
        u.x = draw_uniform(p);
        u.y = draw_uniform(p);
        u.z = draw_uniform(p);
        e.weight = profile_weight(ctx, p, from, u);
        e.position = from->shape == SHAPE_BOX ? within_box(b, u.x, u.y, u.z)
                                              : within_box(b, part_of(u.x, b->counts.x),
                                                           part_of(u.y, b->counts.y), 0.0f);
    } else if (from->shape != SHAPE_POINT) {
        float square = from->shape == SHAPE_ANNULUS ? fused(b->outer_square - b->inner_square,
                                                            draw_uniform(p), b->inner_square)
                                                    : 0.5f * b->outer_square * draw_exponential(p);
        float azimuth = wrapped(fused(b->azimuth_span, draw_uniform(p), b->azimuth));
        e.position = scaled(radial(b, azimuth), root(square));
        if (from->shape == SHAPE_HYPERBOLOID) {
            vec3 sideways = cross3(b->axis, e.position);
            e.position = moved(e.position, sideways, b->twist);
            e.direction = unit_or(moved(sideways, b->axis, b->rayleigh), b->axis);
        }
    }
    return e;
}

FUNCTION vec3 draw_direction(CONTEXT, photon *p, const emitter *from, emission e)
{
    const beam *b = &from->beam;
    if (from->spread == SPREAD_NONE) return e.direction;
    if (from->spread == SPREAD_FOCUS)
        return unit_or(scaled(moved(b->focus, e.position, -1.0f), b->focus_sign), b->axis);
    float u = draw_uniform(p), azimuth = draw_turns(p), cosine, sine;
    if (from->spread == SPREAD_FAN) return radial(b, wrapped(2.0f * b->spread_a * azimuth));
    if (from->spread == SPREAD_SLIT) {
        float r = root(2.0f * draw_exponential(p));
        vec3 d = moved(b->axis, b->first, r * b->spread_a * cos_turns(azimuth));
        return unit_or(moved(d, b->second, r * b->spread_b * sin_turns(azimuth)), b->axis);
    }
    if (from->spread == SPREAD_CONE) {
        float drop = u * b->spread_a;
        cosine = 1.0f - drop;
        sine = root(drop * (2.0f - drop));
    } else if (from->spread == SPREAD_LAMBERT) {
        cosine = root(1.0f - u);
        sine = root(u);
    } else {
        if (from->spread == SPREAD_ZGAUSSIAN)
            u = fused(-2.0f, u, 1.0f) * root(2.0f * draw_exponential(p));
        cosine = cos_turns(wrapped(u * b->spread_a));
        sine = sin_turns(wrapped(u * b->spread_a));
    }
    return moved(scaled(b->axis, cosine), radial(b, azimuth), sine);
}

FUNCTION vec3 draw_tabled_angle(CONTEXT, photon *p, const emitter *from, vec3 direction)
{
    float u = draw_uniform(p), count = (float)from->angle_count;
    float angle = from->angle_flags & ANGLES_DISCRETE
                      ? AT(samples, from->angles_at + (uint)part_of(u, count))
                      : table_sample(ctx, from->angles_at, from->angle_count - 1, u);
    vec3 axis = from->angle_flags & ANGLES_ADD ? direction : from->beam.axis;
    /* The cosine of a small angle has too few digits, so go by way of a direction across. */
    vec3 across = deflected(axis, 0.0f, draw_turns(p));
    return moved(scaled(axis, cos_turns(0.5f * angle)), across, sin_turns(0.5f * angle));
}

/* A plain run's one source is folded into the kernel. This must copy it: a choice between two
 * addresses would keep all the arguments in a GPU thread's memory. */
FUNCTION emitter emitter_of(CONTEXT, const photon *p)
{
    if (HAS(EMITTERS)) return AT(emitters, p->source);
    emitter only = {
        ARG(source), ARG(shape), ARG(profile), ARG(spread), ARG(world).start_element, 1.0f, 0, 0,
        0,           0};
    return only;
}

FUNCTION emission emit(CONTEXT, photon *p)
{
    const emitter chosen = emitter_of(ctx, p), *from = &chosen;
    const beam *b = &from->beam;
    emission e = draw_place(ctx, p, from);
    e.direction = draw_direction(ctx, p, from, e);
    e.weight *= from->weight;
    if (from->angle_count) {
        e.direction = draw_tabled_angle(ctx, p, from, e.direction);
        e.spreads = true;
    }
    if (ARG(flat)) {
        vec3 normal = ARG(world).flat_axis;
        e.direction = unit_or(moved(e.direction, normal, -dot3(e.direction, normal)), b->axis);
    }
    e.position = moved(b->origin, e.position, 1.0f);
    /* Adding 0 turns -0 into +0, so a ray along a wall stays on the side where it starts. */
    e.direction = vector(e.direction.x + 0.0f, e.direction.y + 0.0f, e.direction.z + 0.0f);
    return e;
}

/* Reduces each type of source to the kernel's shape, profile and spread. */
#include "photon/scene.h"

#include "base/error.h"
#include "base/vector.h"
#include "photon/vector.h"

#include <math.h>
#include <stdlib.h>

constexpr double turn = 2 * M_PI;
constexpr double farthest = 1e9;
constexpr double most_count = 1 << 23;

/* A source on its way to the kernel's form. Places are relative to its position. */
typedef struct draft {
    const double *p1, *p2;
    double focus;
    vector axis, first, second, side_a, side_b, side_c;
    double radius; /* Beyond which next to no light starts. */
    source_tables *out;
} draft;

static vector from_array(const double *v)
{
    return (vector){v[0], v[1], v[2]};
}

/* Unlike vector_scale, it never gives -0. */
static vector times(vector v, double k)
{
    return vector_add((vector){}, vector_scale(v, k));
}

static double length(vector v)
{
    return norm((double[]){v.x, v.y, v.z});
}

static vector unit_or(vector v, vector fallback)
{
    double size = length(v);
    return size > 0 ? (vector){v.x / size, v.y / size, v.z / size} : fallback;
}

static vec3 narrowed(vector v)
{
    return (vec3){(float)v.x, (float)v.y, (float)v.z};
}

static bool at_pole(vector axis)
{
    return hypot(axis.x, axis.y) < 1e-9;
}

/* The direction in which the polar angle of the unit vector `axis` grows, or +x at the poles. */
static vector downward(vector axis)
{
    vector east = vector_cross((vector){0, 0, 1}, axis);
    return at_pole(axis) ? (vector){1, 0, 0} : unit_or(vector_cross(east, axis), axis);
}

static void set_spread(draft *d, int spread, double a)
{
    d->out->spread = spread;
    d->out->beam.spread_a = (float)a;
}

static lf_status draft_point(draft *d, lf_source_type type, lf_error *err)
{
    double angle = fmin(d->p1[0], M_PI);
    if (type == LF_SOURCE_CONE && angle < 0)
        return FAIL(err, LF_ERR_INPUT, "source.param1: the cone's half-angle, %g, is negative",
                    angle);
    if (type == LF_SOURCE_ISOTROPIC) set_spread(d, SPREAD_CONE, 2);
    if (type == LF_SOURCE_ARCSINE) set_spread(d, SPREAD_ANGLE, 0.5);
    if (type == LF_SOURCE_ZGAUSSIAN) set_spread(d, SPREAD_ZGAUSSIAN, d->p1[0] / turn);
    if (type == LF_SOURCE_CONE && d->p1[1] > 0) set_spread(d, SPREAD_ANGLE, angle / turn);
    if (type == LF_SOURCE_CONE && d->p1[1] <= 0)
        set_spread(d, SPREAD_CONE, 2 * pow(sin(angle / 2), 2));
    return LF_OK;
}

static lf_status draft_round(draft *d, lf_source_type type, lf_error *err)
{
    beam *b = &d->out->beam;
    const double *p1 = d->p1;
    double radius = p1[0];
    if (radius < 0)
        return FAIL(err, LF_ERR_INPUT, "source.param1: the radius, %g, is negative", radius);
    b->azimuth_span = 1;
    if (type == LF_SOURCE_DISK || type == LF_SOURCE_RING) {
        d->out->shape = SHAPE_ANNULUS;
        d->radius = fmax(radius, fabs(p1[1]));
        b->inner_square = (float)(p1[1] * p1[1]);
        if (type == LF_SOURCE_RING && (p1[2] > 0 || p1[3] > 0)) {
            b->azimuth = (float)(p1[2] / turn);
            b->azimuth_span = (float)((p1[3] - p1[2]) / turn);
        }
    } else if (type == LF_SOURCE_GAUSSIAN) {
        d->out->shape = SHAPE_GAUSSIAN;
        if (isfinite(d->focus) && radius > 0)
            radius = hypot(radius, d->focus * p1[1] / (M_PI * radius));
        d->radius = 4 * radius;
    } else {
        if (!(p1[2] > 0))
            return FAIL(err, LF_ERR_INPUT, "source.param1: the Rayleigh range, %g, is not above 0",
                        p1[2]);
        d->out->shape = SHAPE_HYPERBOLOID;
        b->twist = (float)(-p1[1] / p1[2]);
        b->rayleigh = (float)p1[2];
        d->radius = 4 * radius * hypot(1, b->twist);
    }
    b->outer_square = (float)(radius * radius);
    if (d->radius <= farthest) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "source.param1: the beam is wider than %g", farthest);
}

static lf_status draft_line(draft *d, lf_source_type type, lf_error *err)
{
    const double *p2 = d->p2;
    d->out->shape = SHAPE_BOX;
    d->side_a = from_array(d->p1);
    vector along = unit_or(d->side_a, d->second), across = vector_cross(along, d->axis);
    if (type == LF_SOURCE_LINE) {
        if (!length(d->side_a))
            return FAIL(err, LF_ERR_INPUT, "source.param1: the line has no length");
        d->first = unit_or(vector_cross(across, along), downward(along));
        d->second = vector_cross(along, d->first);
        set_spread(d, SPREAD_FAN, p2[0] > 0 ? p2[0] / turn : 0.5);
    } else if (p2[0] || p2[1]) {
        if (d->focus) return LF_OK; /* Which sets the directions instead. */
        d->first = unit_or(across, d->first);
        d->second = along;
        set_spread(d, SPREAD_SLIT, p2[0]);
        d->out->beam.spread_b = (float)p2[1];
    }
    return LF_OK;
}

static lf_status take_pattern(draft *d, const lf_source *source, vector counts, lf_error *err)
{
    source_tables *out = d->out;
    counts = (vector){floor(counts.x), floor(counts.y), floor(counts.z)};
    double cells = counts.x * counts.y * counts.z, peak = 0;
    if (fmin(counts.x, fmin(counts.y, counts.z)) < 1 || cells > UINT32_MAX ||
        fmax(counts.x, fmax(counts.y, counts.z)) > most_count)
        return FAIL(err, LF_ERR_INPUT, "source.param1: a pattern cannot have %g x %g x %g cells",
                    counts.x, counts.y, counts.z);
    size_t given = source->pattern ? source->pattern_count : 0;
    size_t sets = source->pattern_sets ? source->pattern_sets : 1;
    if (sets > 1 && (double)given != cells * (double)sets)
        return FAIL(
            err, LF_ERR_INPUT,
            "source.pattern: it has %zu values, but %zu patterns of %g x %g x %g are asked for",
            given, sets, counts.x, counts.y, counts.z);
    if (sets == 1 && (double)given != cells)
        return FAIL(
            err, LF_ERR_INPUT,
            "source.pattern: it has %zu values, but the source's parameters ask for %g x %g x %g",
            given, counts.x, counts.y, counts.z);
    for (size_t i = 0; i < given; i++) {
        if (!isfinite(source->pattern[i]))
            return FAIL(err, LF_ERR_INPUT,
                        "source.pattern: value %zu, counted from 0, is not finite", i);
        peak = fmax(peak, fabsf(source->pattern[i]));
    }
    if (!peak)
        return FAIL(err, LF_ERR_INPUT, "source.pattern: every value is 0, so it gives no light");
    out->pattern = malloc(given * sizeof *out->pattern);
    if (!out->pattern)
        return FAIL(err, LF_ERR_MEMORY, "source.pattern: no memory for %zu values", given);
    for (size_t i = 0; i < given; i++)
        out->pattern[i] = (float)(source->pattern[i] / peak);
    out->pattern_count = given;
    out->weight *= peak;
    out->profile = PROFILE_PATTERN;
    out->beam.counts = narrowed(counts);
    return LF_OK;
}

static lf_status draft_waves(draft *d, lf_source_type type, lf_error *err)
{
    beam *b = &d->out->beam;
    const double *p1 = d->p1, *p2 = d->p2;
    d->out->profile = type == LF_SOURCE_FOURIERX2D ? PROFILE_TWO_WAVES : PROFILE_WAVE;
    if (type == LF_SOURCE_FOURIER) {
        b->waves_a = (float)floor(p1[3]);
        b->waves_b = (float)floor(p2[3]);
        b->phase_a = (float)(p1[3] - floor(p1[3]));
        b->modulation = (float)(1 - (p2[3] - floor(p2[3])));
        return LF_OK;
    }
    if (!length(d->side_a))
        return FAIL(err, LF_ERR_INPUT, "source.param1: the first side has no length");
    d->side_b = times(vector_cross(d->axis, d->side_a), p1[3] / length(d->side_a));
    b->waves_a = (float)p2[0];
    b->waves_b = (float)p2[1];
    b->phase_a = (float)p2[2];
    b->phase_b = type == LF_SOURCE_FOURIERX2D ? (float)p2[3] : 0;
    b->modulation = type == LF_SOURCE_FOURIERX2D ? 1 : (float)(1 - p2[3]);
    if (fabsf(b->modulation) <= 1) return LF_OK;
    return FAIL(err, LF_ERR_INPUT,
                "source.param2: 1 - %g is not a depth of modulation from -1 to 1", p2[3]);
}

/* A side with one point, or none, has that point at its start. */
static lf_status draft_array(draft *d, lf_error *err)
{
    double a = fmax(floor(d->p1[3]), 1), b = fmax(floor(d->p2[3]), 1);
    if (fmax(a, b) > most_count)
        return FAIL(err, LF_ERR_INPUT, "source.param1: an array cannot have %g x %g pencils", a, b);
    d->out->shape = SHAPE_ARRAY;
    d->out->beam.counts = (vec3){(float)a, (float)b, 1};
    if (a == 1) d->side_a = (vector){};
    if (b == 1) d->side_b = (vector){};
    return LF_OK;
}

static lf_status draft_box(draft *d, const lf_source *source, lf_error *err)
{
    d->out->shape = SHAPE_BOX;
    d->side_a = from_array(d->p1);
    d->side_b = from_array(d->p2);
    switch (source->type) {
    case LF_SOURCE_PLANAR: return LF_OK;
    case LF_SOURCE_PENCILARRAY: return draft_array(d, err);
    case LF_SOURCE_PATTERN: return take_pattern(d, source, (vector){d->p1[3], d->p2[3], 1}, err);
    case LF_SOURCE_PATTERN3D:
        d->side_a = (vector){.x = d->p1[0]};
        d->side_b = (vector){.y = d->p1[1]};
        d->side_c = (vector){.z = d->p1[2]};
        return take_pattern(d, source, from_array(d->p1), err);
    default: return draft_waves(d, source->type, err);
    }
}

static void apply_focus(draft *d)
{
    if (isnan(d->focus)) {
        set_spread(d, SPREAD_CONE, 2);
    } else if (isinf(d->focus)) {
        set_spread(d, SPREAD_LAMBERT, 0);
    } else if (d->focus) {
        vector centre = times(vector_add(vector_add(d->side_a, d->side_b), d->side_c), 0.5);
        set_spread(d, SPREAD_FOCUS, 0);
        d->out->beam.focus = narrowed(vector_add(centre, vector_scale(d->axis, d->focus)));
        d->out->beam.focus_sign = d->focus > 0 ? 1 : -1;
    }
}

static void bound(const draft *d, const double position[3])
{
    const double sides[3][3] = {{d->side_a.x, d->side_b.x, d->side_c.x},
                                {d->side_a.y, d->side_b.y, d->side_c.y},
                                {d->side_a.z, d->side_b.z, d->side_c.z}};
    const double across[3] = {hypot(d->first.x, d->second.x), hypot(d->first.y, d->second.y),
                              hypot(d->first.z, d->second.z)};
    for (int i = 0; i < 3; i++) {
        d->out->low[i] = position[i] - d->radius * across[i];
        d->out->high[i] = position[i] + d->radius * across[i];
        for (int side = 0; side < 3; side++)
            (sides[i][side] < 0 ? d->out->low : d->out->high)[i] += sides[i][side];
    }
}

static const struct source_kind {
    const char *name;
    enum { POINT, ROUND, LINE, BOX } family;
    bool focuses;
} kinds[LF_SOURCE_TYPES] = {
    [LF_SOURCE_PENCIL] = {"pencil", POINT, false},
    [LF_SOURCE_ISOTROPIC] = {"isotropic", POINT, false},
    [LF_SOURCE_CONE] = {"cone", POINT, false},
    [LF_SOURCE_ARCSINE] = {"arcsine", POINT, false},
    [LF_SOURCE_ZGAUSSIAN] = {"zgaussian", POINT, false},
    [LF_SOURCE_DISK] = {"disk", ROUND, true},
    [LF_SOURCE_RING] = {"ring", ROUND, true},
    [LF_SOURCE_GAUSSIAN] = {"gaussian", ROUND, true},
    [LF_SOURCE_HYPERBOLOID] = {"hyperboloid", ROUND, false},
    [LF_SOURCE_PLANAR] = {"planar", BOX, true},
    [LF_SOURCE_PATTERN] = {"pattern", BOX, true},
    [LF_SOURCE_PATTERN3D] = {"pattern3d", BOX, true},
    [LF_SOURCE_FOURIER] = {"fourier", BOX, true},
    [LF_SOURCE_FOURIERX] = {"fourierx", BOX, true},
    [LF_SOURCE_FOURIERX2D] = {"fourierx2d", BOX, true},
    [LF_SOURCE_PENCILARRAY] = {"pencilarray", BOX, true},
    [LF_SOURCE_LINE] = {"line", LINE, false},
    [LF_SOURCE_SLIT] = {"slit", LINE, true},
};

const char *lf_source_name(lf_source_type type)
{
    return (unsigned)type < LF_SOURCE_TYPES ? kinds[type].name : "unknown";
}

static bool within_reach(const double *values)
{
    return length(from_array(values)) <= farthest && fabs(values[3]) <= farthest;
}

static lf_status check(const lf_source *s, const lf_scene *scene, vector origin, lf_error *err)
{
    vector d = from_array(s->direction);
    vec3 flat = scene->world.flat_axis;
    if ((unsigned)s->type >= LF_SOURCE_TYPES)
        return FAIL(err, LF_ERR_INPUT, "source.type: %d is not a type of source", s->type);
    if (!(length(origin) <= farthest))
        return FAIL(err, LF_ERR_INPUT, "source.position: it is not within %g of the scene",
                    farthest);
    if (!(length(d) > 0 && isfinite(length(d))))
        return FAIL(err, LF_ERR_INPUT, "source.direction: (%g, %g, %g) points nowhere", d.x, d.y,
                    d.z);
    if (scene->flat && fabs(d.x * flat.x + d.y * flat.y + d.z * flat.z) > 1e-6 * length(d))
        return FAIL(err, LF_ERR_INPUT,
                    "source.direction: a volume one voxel thick is two-dimensional, "
                    "so the direction must lie in its plane");
    if (kinds[s->type].focuses && s->focus != -INFINITY && fabs(s->focus) > 1e15)
        return FAIL(err, LF_ERR_INPUT, "source.focus: %g is not a focal length, NaN or -inf",
                    s->focus);
    if (!(s->weight > 0 && isfinite(s->weight)))
        return FAIL(err, LF_ERR_INPUT, "source.weight: %g is not above 0", s->weight);
    if (!within_reach(s->param1) || !within_reach(s->param2))
        return FAIL(err, LF_ERR_INPUT, "source.param%d: a value is not a number within %g of 0",
                    within_reach(s->param1) ? 2 : 1, farthest);
    return LF_OK;
}

lf_status source_prepare(const lf_source *source, const lf_scene *scene, source_tables *out,
                         lf_error *err)
{
    vector origin = vector_subtract(from_array(source->position), from_array(scene->centre));
    lf_status status = check(source, scene, origin, err);
    if (status) return status;

    const struct source_kind *kind = &kinds[source->type];
    draft d = {source->param1, source->param2, kind->focuses ? source->focus : 0,
               unit_or(from_array(source->direction), origin), .out = out};
    d.first = downward(d.axis);
    /* At either pole the azimuth runs from +x towards +y. */
    d.second = at_pole(d.axis) ? (vector){0, 1, 0} : vector_cross(d.axis, d.first);
    d.out->weight = source->weight;
    switch (kind->family) {
    case POINT: status = draft_point(&d, source->type, err); break;
    case ROUND: status = draft_round(&d, source->type, err); break;
    case LINE: status = draft_line(&d, source->type, err); break;
    case BOX: status = draft_box(&d, source, err); break;
    }
    if (status) return status;
    apply_focus(&d);
    bound(&d, source->position);

    beam *b = &d.out->beam;
    bool array = d.out->shape == SHAPE_ARRAY;
    b->origin = narrowed(origin);
    b->axis = narrowed(d.axis);
    b->first = narrowed(d.first);
    b->second = narrowed(d.second);
    b->side_a = narrowed(times(d.side_a, array ? 1 / fmax(b->counts.x - 1, 1) : 1));
    b->side_b = narrowed(times(d.side_b, array ? 1 / fmax(b->counts.y - 1, 1) : 1));
    b->side_c = narrowed(d.side_c);
    return LF_OK;
}

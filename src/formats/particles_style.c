#include "formats/particles_style.h"

#include "base/error.h"
#include "formats/colour_read.h"
#include "formats/particles_kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBES = 16 };

struct particle_style {
    style_options options;
    kind_table kinds;
    double radius, guessed_radius; /* For those that the list does not name. 0 if there is none. */
    bool coloured;                 /* It has `paint` for them. */
    colour paint;
    float lowest, highest, brightest; /* Of the values, and of red, green and blue. */
};

particle_style *style_new(const style_options *options)
{
    particle_style *s = calloc(1, sizeof *s);
    if (!s) return nullptr;
    s->options = *options;
    s->kinds.lists = s->options.lists;
    span_number(list_fallback(options->lists[STYLE_RADII]), &s->radius);
    s->coloured = colour_read(list_fallback(options->lists[STYLE_COLOURS]), &s->paint);
    s->lowest = INFINITY;
    s->highest = -INFINITY;
    return s;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A little over half the usual distance to a nearest neighbour, so that a crystal's atoms touch. */
static double radius_by_spacing(const particle_frame *frame)
{
    double probes[3][PROBES], squares[PROBES];
    for (size_t p = 0; p < PROBES; p++) {
        squares[p] = INFINITY;
        for (int a = 0; a < 3; a++)
            probes[a][p] = frame->positions[3 * (frame->count * p / PROBES) + a];
    }
    for (const double *at = frame->positions; at < frame->positions + 3 * frame->count; at += 3) {
        for (size_t p = 0; p < PROBES; p++) {
            double x = at[0] - probes[0][p], y = at[1] - probes[1][p], z = at[2] - probes[2][p];
            double square = x * x + y * y + z * z;
            squares[p] = square > 0 && square < squares[p] ? square : squares[p];
        }
    }
    qsort(squares, COUNT(squares), sizeof *squares, by_size);
    return isinf(squares[PROBES / 2]) ? 1 : 0.55 * sqrt(squares[PROBES / 2]);
}

/* What a particle's kinds say together. Later columns are the more particular. */
[[gnu::always_inline]] static inline kind kind_of(particle_style *s, const particle_frame *frame,
                                                  size_t i)
{
    kind all = {.radius = -1};
    for (particle_name column = 0; column < PARTICLE_NAMES; column++) {
        if (!frame->names[column]) continue;
        const kind *k = kinds_find(&s->kinds, column, frame->names[column][i]);
        bool paints =
            column == PARTICLE_CLASS || k->element || (!all.known && column <= PARTICLE_TYPE);
        if (k->coloured || (paints && !all.coloured)) {
            all.paint = k->known ? k->paint : kinds_spare_colour(frame->names[column][i]);
            all.known = true;
        }
        if (k->known && k->radius >= 0) all.radius = k->radius;
        if (k->element) all.element = k->element;
        all.hidden |= k->hidden;
        all.coloured |= k->coloured;
    }
    return all;
}

static double radius_of(particle_style *s, const particle_frame *frame, size_t i, const kind *k)
{
    if (k->radius >= 0) return k->radius;
    if (s->radius > 0) return s->radius;
    if (frame->numbers[PARTICLE_RADIUS]) return frame->numbers[PARTICLE_RADIUS][i];
    if (k->element) return k->element->radius;
    if (s->guessed_radius == 0) s->guessed_radius = radius_by_spacing(frame);
    return s->guessed_radius;
}

static void move_particle(particle_frame *frame, size_t from, size_t to)
{
    memcpy(frame->positions + 3 * to, frame->positions + 3 * from, 3 * sizeof(double));
    for (int n = 0; n < PARTICLE_NUMBERS; n++)
        if (frame->numbers[n]) frame->numbers[n][to] = frame->numbers[n][from];
    for (int n = 0; n < PARTICLE_NAMES; n++)
        if (frame->names[n]) frame->names[n][to] = frame->names[n][from];
}

static void widen_ranges(particle_style *s, const particle_frame *frame)
{
    const float *values = frame->numbers[PARTICLE_VALUE];
    for (size_t i = 0; values && i < frame->count; i++) {
        if (values[i] < s->lowest) s->lowest = values[i];
        if (values[i] > s->highest) s->highest = values[i];
    }
    for (int n = PARTICLE_RED; n <= PARTICLE_BLUE; n++)
        for (size_t i = 0; frame->numbers[n] && i < frame->count; i++)
            if (frame->numbers[n][i] > s->brightest) s->brightest = frame->numbers[n][i];
}

lf_status style_size(particle_style *s, particle_frame *frame, lf_error *err)
{
    lf_status status = kinds_learn(&s->kinds, frame, err);
    if (status) return status;
    size_t kept = 0;
    for (size_t i = 0; i < frame->count; i++) {
        kind k = kind_of(s, frame, i);
        if (k.hidden) continue;
        frame->radii[kept] = (float)(radius_of(s, frame, i, &k) * s->options.scale);
        if (kept < i) move_particle(frame, i, kept);
        kept++;
    }
    frame->count = kept;
    widen_ranges(s, frame);
    return LF_OK;
}

bool style_range(const particle_style *s, double range[2])
{
    bool given = s->options.range[0] != s->options.range[1];
    range[0] = given ? s->options.range[0] : s->lowest;
    range[1] = given ? s->options.range[1] : s->highest;
    return s->lowest <= s->highest;
}

/* Nine stops of van der Walt and Smith's "viridis". */
static colour colour_of_value(const particle_style *s, float value)
{
    static const colour stops[] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                   {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                   {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
    double range[2];
    if (isnan(value) || !style_range(s, range)) return (colour){190, 190, 190};
    double share = range[0] == range[1] ? 0.5 : (value - range[0]) / (range[1] - range[0]);
    return colour_ramp(stops, COUNT(stops), share);
}

static colour paint_of(particle_style *s, const particle_frame *frame, size_t i)
{
    float *const *numbers = frame->numbers, full = s->brightest > 1 ? 1 : 255;
    kind k = kind_of(s, frame, i);
    if (k.coloured) return k.paint;
    if (s->coloured) return s->paint;
    if (numbers[PARTICLE_VALUE]) return colour_of_value(s, numbers[PARTICLE_VALUE][i]);
    if (numbers[PARTICLE_RED])
        return (colour){(uint8_t)lrintf(numbers[PARTICLE_RED][i] * full),
                        (uint8_t)lrintf(numbers[PARTICLE_GREEN][i] * full),
                        (uint8_t)lrintf(numbers[PARTICLE_BLUE][i] * full)};
    return k.known ? k.paint : kinds_spare_colour(0);
}

void style_paint(particle_style *s, particle_frame *frame)
{
    for (size_t i = 0; i < frame->count; i++)
        ((colour *)frame->colours)[i] = paint_of(s, frame, i);
}

lf_status style_check_used(const particle_style *s, style_list which, lf_error *err)
{
    return kinds_check_used(&s->kinds, which, err);
}

double style_guessed_radius(const particle_style *s)
{
    return s->guessed_radius;
}

lf_particles frame_particles(const particle_frame *frame)
{
    return (lf_particles){frame->count, frame->positions, frame->radii, frame->colours};
}

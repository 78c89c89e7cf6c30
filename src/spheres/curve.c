#include "spheres/curve.h"

#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>

enum { AXIS_BITS = 10, DIGITS = 1 << AXIS_BITS };

typedef struct chunk {
    float low[3], high[3];
    uint32_t places[DIGITS]; /* First how many have each digit, then where the next one goes. */
} chunk;

typedef struct sorting {
    const ball *spheres;
    curve_stop *from, *to;
    size_t count;
    chunk *chunks;
    float low[3], scale;
    unsigned shift;
} sorting;

static size_t chunk_count(size_t count)
{
    return (count + CHUNK_SPHERES - 1) / CHUNK_SPHERES;
}

static void bound_chunk(void *shared, size_t first, size_t end)
{
    const sorting *s = shared;
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = first; i < end; i++) {
        const float *centre = s->spheres[s->from[i].sphere].centre;
        for (int a = 0; a < 3; a++) {
            low[a] = LESSER(low[a], centre[a]);
            high[a] = GREATER(high[a], centre[a]);
        }
    }
    for (int a = 0; a < 3; a++) {
        s->chunks[first / CHUNK_SPHERES].low[a] = low[a];
        s->chunks[first / CHUNK_SPHERES].high[a] = high[a];
    }
}

static void choose_cube(sorting *s)
{
    float side = 1e-30f;
    for (int a = 0; a < 3; a++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t c = 0; c < chunk_count(s->count); c++) {
            low = fminf(low, s->chunks[c].low[a]);
            high = fmaxf(high, s->chunks[c].high[a]);
        }
        s->low[a] = low;
        side = fmaxf(side, high - low);
    }
    s->scale = (DIGITS - 0.01f) / side;
}

/* Puts two zeros between the bits. */
static uint32_t spaced(uint32_t bits)
{
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

static void code_chunk(void *shared, size_t first, size_t end)
{
    const sorting *s = shared;
    for (size_t i = first; i < end; i++) {
        uint32_t sphere = s->from[i].sphere, code = 0;
        for (int a = 0; a < 3; a++)
            code |= spaced((uint32_t)((s->spheres[sphere].centre[a] - s->low[a]) * s->scale)) << a;
        s->to[i] = (curve_stop){code, sphere};
    }
}

static void count_digits(void *shared, size_t first, size_t end)
{
    const sorting s = *(sorting *)shared;
    s.chunks[first / CHUNK_SPHERES] = (chunk){};
    for (size_t i = first; i < end; i++)
        s.chunks[first / CHUNK_SPHERES].places[(s.from[i].code >> s.shift) % DIGITS]++;
}

static void deal_digits(void *shared, size_t first, size_t end)
{
    const sorting s = *(sorting *)shared;
    for (size_t i = first; i < end; i++)
        s.to[s.chunks[first / CHUNK_SPHERES].places[(s.from[i].code >> s.shift) % DIGITS]++] =
            s.from[i];
}

static void counts_to_places(const sorting *s)
{
    uint32_t place = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        for (size_t c = 0; c < chunk_count(s->count); c++) {
            uint32_t count = s->chunks[c].places[digit];
            s->chunks[c].places[digit] = place;
            place += count;
        }
    }
}

/* The stops change sides four times, so they end where they began. */
static void move_stops(sorting *s, unsigned threads, parallel_range_task *task)
{
    parallel_ranges(s->count, CHUNK_SPHERES, threads, task, s);
    curve_stop *filled = s->to;
    s->to = s->from;
    s->from = filled;
}

bool curve_sort(const ball *spheres, curve_stop *stops, curve_stop *spare, size_t count,
                unsigned threads)
{
    size_t chunks = chunk_count(count);
    sorting s = {.spheres = spheres, .from = stops, .to = spare, .count = count};
    if (!chunks) return true;
    s.chunks = malloc(chunks * sizeof(chunk));
    if (!s.chunks) return false;
    parallel_ranges(count, CHUNK_SPHERES, threads, bound_chunk, &s);
    choose_cube(&s);
    move_stops(&s, threads, code_chunk);
    for (s.shift = 0; s.shift < 3 * AXIS_BITS; s.shift += AXIS_BITS) {
        parallel_ranges(count, CHUNK_SPHERES, threads, count_digits, &s);
        counts_to_places(&s);
        move_stops(&s, threads, deal_digits);
    }
    free(s.chunks);
    return true;
}

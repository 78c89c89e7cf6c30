#include "planet/sites.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "planet/curve.h"
#include "planet/kernel/layout.h"

#include <math.h>

enum { CHUNK_POINTS = 1 << 14, FETCH_AHEAD = 16 };

/* The four tables share one block. The last is the rings or the places. */
static lf_status allocate(sites *s, uint32_t width, uint32_t height, lf_error *err)
{
    uint32_t columns = (width + STRIP_POINTS - 1) / STRIP_POINTS * STRIP_POINTS;
    size_t longest = columns > height ? columns : height;
    *s = (sites){width, height, columns, .bytes = 4 * longest * sizeof(float)};
    s->xs = pages_new(s->bytes);
    if (!s->xs) return FAIL(err, LF_ERR_MEMORY, "no memory for %u points", width);
    pages_expect_dense(s->xs, s->bytes);
    s->ys = s->xs + longest;
    s->zs = s->ys + longest;
    return LF_OK;
}

void sites_free(sites *s)
{
    pages_free(s->xs, s->bytes);
}

double row_latitude(uint32_t row, uint32_t height)
{
    return M_PI * (0.5 - (row + 0.5) / height);
}

lf_status sites_of_map(uint32_t width, uint32_t height, sites *s, lf_error *err)
{
    lf_status status = allocate(s, width, height, err);
    if (status) return status;
    s->rings = s->zs + (s->zs - s->ys);
    for (uint32_t column = 0; column < width; column++) {
        double longitude = 2 * M_PI * ((column + 0.5) / width - 0.5);
        s->xs[column] = (float)cos(longitude);
        s->ys[column] = (float)sin(longitude);
    }
    for (uint32_t row = 0; row < height; row++) {
        s->rings[row] = (float)cos(row_latitude(row, height));
        s->zs[row] = (float)sin(row_latitude(row, height));
    }
    return LF_OK;
}

/* In doubles, where no float's square overflows or vanishes. */
static double squared_length(const float *p)
{
    return (double)p[0] * p[0] + (double)p[1] * p[1] + (double)p[2] * p[2];
}

static lf_status check_points(const float *points, size_t count, lf_error *err)
{
    for (size_t i = 0; i < count; i++) {
        const float *p = points + 3 * i;
        double square = squared_length(p);
        if (!(square > 0 && square < INFINITY))
            return FAIL(err, LF_ERR_INPUT, "points[%zu]: (%g, %g, %g) has no direction", i, p[0],
                        p[1], p[2]);
    }
    return LF_OK;
}

typedef struct gathering {
    const float *points;
    sites *sites;
} gathering;

static void gather_chunk(void *shared, size_t first, size_t end)
{
    const gathering *g = shared;
    const sites *s = g->sites;
    for (size_t i = first; i < end; i++) {
        if (s->places && i + FETCH_AHEAD < s->width)
            __builtin_prefetch(g->points + 3 * (size_t)s->places[i + FETCH_AHEAD]);
        const float *p = g->points + 3 * (s->places ? s->places[i] : i);
        double scale = 1 / sqrt(squared_length(p));
        s->xs[i] = (float)(p[0] * scale);
        s->ys[i] = (float)(p[1] * scale);
        s->zs[i] = (float)(p[2] * scale);
    }
}

lf_status sites_of_points(const float *points, uint32_t count, bool sort, unsigned threads,
                          sites *s, lf_error *err)
{
    lf_status status = allocate(s, count, 1, err);
    if (!status) status = check_points(points, count, err);
    if (!status && sort) {
        s->places = (uint32_t *)(s->zs + s->columns);
        status = curve_order(points, count, threads, s->places, err);
    }
    if (!status)
        parallel_ranges(count, CHUNK_POINTS, threads, gather_chunk, &(gathering){points, s});
    return status;
}

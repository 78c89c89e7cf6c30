/* The points at which heights are wanted, laid out as the kernels read them. */
#ifndef PLANET_SITES_H
#define PLANET_SITES_H

#include <lightfast/error.h>

#include <stddef.h>
#include <stdint.h>

/* A map's point is (rings[row] xs[column], rings[row] ys[column], zs[row]). Loose points are one
 * row with no rings, and with a z for each column. */
typedef struct sites {
    uint32_t width, height;
    uint32_t columns; /* The width in whole strips. */
    float *xs, *ys, *zs, *rings;
    uint32_t *places; /* Where each loose point came from, if they are sorted. */
    size_t bytes;
} sites;

/* Radians from the equator to the middle of a map's row. */
double row_latitude(uint32_t row, uint32_t height);

/* Follow either with sites_free, even after a failure. */
lf_status sites_of_map(uint32_t width, uint32_t height, sites *s, lf_error *err);
/* Brings the points onto the unit sphere. Sorting puts neighbours together. */
lf_status sites_of_points(const float *points, uint32_t count, bool sort, unsigned threads,
                          sites *s, lf_error *err);
void sites_free(sites *s);

#endif

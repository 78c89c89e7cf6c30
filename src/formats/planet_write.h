/* A planet's heights as pictures and as a mesh. Errors of a stream are left for its closer. */
#ifndef FORMATS_PLANET_WRITE_H
#define FORMATS_PLANET_WRITE_H

#include <lightfast/planet.h>

#include <stdio.h>

typedef struct terrain {
    const int32_t *heights; /* Of a map, or at the points of a globe or a mesh. */
    const float *points;
    uint32_t width, height;
    uint32_t planes;
    lf_planet_sea sea;
    unsigned threads;
} terrain;

/* Black is sea.lowest and white is sea.highest, which must span the map. */
lf_status planet_write_grey(FILE *stream, const terrain *t, lf_error *err);
lf_status planet_write_map(FILE *stream, const terrain *t, lf_error *err);

/* Fills in a point for each pixel of a globe that is seen from above this place, in degrees. */
void planet_globe_points(uint32_t width, uint32_t height, double latitude, double longitude,
                         float *points);
lf_status planet_write_globe(FILE *stream, const terrain *t, lf_error *err);
/* The longitude from which a globe of this map shows the most coast, in whole degrees. */
double planet_best_longitude(const terrain *map);

/* A mesh has `width` vertices round its equator, a multiple of 4. */
size_t planet_mesh_vertices(uint32_t width);
void planet_mesh_points(uint32_t width, float *points);
/* The sea is a sphere of radius 1, and the highest land stands about `relief` above it. */
void planet_write_mesh(FILE *stream, const terrain *t, double relief);

#endif

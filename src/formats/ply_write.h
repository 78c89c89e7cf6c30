/* Triangle meshes with coloured vertices, as binary PLY. */
#ifndef FORMATS_PLY_WRITE_H
#define FORMATS_PLY_WRITE_H

#include <stdint.h>
#include <stdio.h>

typedef struct ply_vertex {
    float position[3];
    uint8_t colour[4]; /* Red, green, blue and alpha. */
} ply_vertex;

/* Call these in this order, the last two as often as the header says. Errors of the stream are
 * left for whoever closes it. */
void ply_write_header(FILE *stream, size_t vertices, size_t triangles);
void ply_write_vertex(FILE *stream, ply_vertex vertex);
/* The corners run anticlockwise, seen from outside. */
void ply_write_triangle(FILE *stream, int32_t a, int32_t b, int32_t c);

#endif

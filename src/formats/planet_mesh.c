/* A planet as a closed mesh: an octahedron whose faces are cut into rows of triangles. Its vertices
 * lie in rings from pole to pole, so nothing crowds at the poles. */
#include "formats/planet_paint.h"
#include "formats/ply_write.h"

#include <math.h>

/* A ring has four sides. At a pole they have no length, and share one vertex. */
typedef struct ring {
    int32_t first, side;
} ring;

static int32_t ring_size(ring r)
{
    return r.side ? 4 * r.side : 1;
}

static ring next_ring(ring r, uint32_t number, uint32_t width)
{
    return (ring){r.first + ring_size(r), number < width / 4 ? r.side + 1 : r.side - 1};
}

size_t planet_mesh_vertices(uint32_t width)
{
    return (size_t)width * width / 4 + 2;
}

void planet_mesh_points(uint32_t width, float *points)
{
    ring r = {};
    for (uint32_t number = 0; number <= width / 2; r = next_ring(r, number++, width)) {
        double down = 2 * M_PI * number / width, radius = r.side ? sin(down) : 0, z = cos(down);
        for (int32_t i = 0; i < ring_size(r); i++, points += 3) {
            double longitude = 2 * M_PI * i / ring_size(r);
            points[0] = (float)(radius * cos(longitude));
            points[1] = (float)(radius * sin(longitude));
            points[2] = (float)z;
        }
    }
}

static int32_t vertex_at(ring r, int32_t quarter, int32_t step)
{
    return r.first + (quarter * r.side + step) % ring_size(r);
}

/* Walks east along both rings, starting each side with a step on the longer one. */
static void write_band(FILE *stream, ring north, ring south)
{
    for (int32_t quarter = 0; quarter < 4; quarter++) {
        for (int32_t n = 0, s = 0; n < north.side || s < south.side;) {
            int32_t a = vertex_at(north, quarter, n), b = vertex_at(south, quarter, s);
            bool on_south = south.side > north.side ? s <= n : s < n;
            ply_write_triangle(stream, a, b,
                               on_south ? vertex_at(south, quarter, ++s)
                                        : vertex_at(north, quarter, ++n));
        }
    }
}

void planet_write_mesh(FILE *stream, const terrain *t, double relief)
{
    size_t vertices = planet_mesh_vertices(t->width);
    ply_write_header(stream, vertices, 2 * vertices - 4);
    for (size_t i = 0; i < vertices; i++) {
        const float *p = t->points + 3 * i;
        float elevation = planet_elevation(t, t->heights[i]);
        float radius = 1 + (elevation > 0 ? (float)relief * elevation : 0);
        ply_vertex vertex = {{radius * p[0], radius * p[1], radius * p[2]}, {[3] = UINT8_MAX}};
        paint_store(planet_paint(elevation, p[2]), 1, vertex.colour);
        ply_write_vertex(stream, vertex);
    }
    ring r = {};
    for (uint32_t number = 0; number < t->width / 2; r = next_ring(r, number++, t->width))
        write_band(stream, r, next_ring(r, number, t->width));
}

/* A planet as a height map, a shaded colour map or a globe. */
#include "base/error.h"
#include "base/parallel.h"
#include "formats/planet_paint.h"
#include "formats/png_write.h"
#include "planet/sites.h"

#include <math.h>
#include <stdlib.h>

/* The globe's share of the shorter side. The rest is for its air. */
constexpr float globe_share = 0.94f;

typedef struct drawing {
    const terrain *terrain;
    void *pixels;
} drawing;

static lf_status write_rows(FILE *stream, const terrain *t, parallel_task *draw_row,
                            raster_kind kind, lf_error *err)
{
    drawing d = {t, malloc((size_t)t->width * t->height * (kind == RASTER_GREY16 ? 2 : 4))};
    if (!d.pixels)
        return FAIL(err, LF_ERR_MEMORY, "no memory for %ux%u pixels", t->width, t->height);
    parallel_for(t->height, t->threads, draw_row, &d);
    lf_status status =
        png_write(stream, &(raster){d.pixels, t->width, t->height, kind}, t->threads, err);
    free(d.pixels);
    return status;
}

static void draw_grey_row(void *shared, size_t row)
{
    const terrain *t = ((drawing *)shared)->terrain;
    uint16_t *pixels = ((drawing *)shared)->pixels;
    double scale = UINT16_MAX / fmax(t->sea.highest - t->sea.lowest, 1);
    for (size_t i = row * t->width; i < (row + 1) * t->width; i++)
        pixels[i] = (uint16_t)((t->heights[i] - t->sea.lowest) * scale + 0.5);
}

lf_status planet_write_grey(FILE *stream, const terrain *t, lf_error *err)
{
    return write_rows(stream, t, draw_grey_row, RASTER_GREY16, err);
}

static void draw_map_row(void *shared, size_t row)
{
    const terrain *t = ((drawing *)shared)->terrain;
    uint8_t *pixels = ((drawing *)shared)->pixels;
    float z = (float)sin(row_latitude(row, t->height)), spacing = (float)(M_PI / t->height);
    for (size_t column = 0, i = row * t->width; column < t->width; column++, i++)
        paint_store(planet_paint(planet_elevation(t, t->heights[i]), z),
                    planet_hill_light(t, column, row, spacing), pixels + 3 * i);
}

lf_status planet_write_map(FILE *stream, const terrain *t, lf_error *err)
{
    return write_rows(stream, t, draw_map_row, RASTER_RGB, err);
}

/* In radii of the globe. Pixels beside it have a depth of 0, and so take the heights at its rim. */
typedef struct view_point {
    float right, up, near;
    float radius, pixel; /* The distance from the centre, and a pixel's size. */
} view_point;

static view_point view_pixel(uint32_t width, uint32_t height, uint32_t column, uint32_t row)
{
    float pixel = 2 / (globe_share * (float)(width < height ? width : height));
    float right = ((float)column - (float)(width - 1) / 2) * pixel;
    float up = ((float)(height - 1) / 2 - (float)row) * pixel, square = right * right + up * up;
    return (view_point){right, up, square < 1 ? sqrtf(1 - square) : 0, sqrtf(square), pixel};
}

void planet_globe_points(uint32_t width, uint32_t height, double latitude, double longitude,
                         float *points)
{
    double tilt = latitude * M_PI / 180, turn = longitude * M_PI / 180;
    double tilt_cos = cos(tilt), tilt_sin = sin(tilt), turn_cos = cos(turn), turn_sin = sin(turn);
    for (uint32_t row = 0; row < height; row++) {
        for (uint32_t column = 0; column < width; column++, points += 3) {
            view_point v = view_pixel(width, height, column, row);
            double scale = v.radius > 1 ? 1 / v.radius : 1;
            double out = v.near * tilt_cos - v.up * tilt_sin;
            points[0] = (float)(scale * (out * turn_cos - v.right * turn_sin));
            points[1] = (float)(scale * (out * turn_sin + v.right * turn_cos));
            points[2] = (float)(scale * (v.near * tilt_sin + v.up * tilt_cos));
        }
    }
}

static void draw_globe_pixel(const terrain *t, uint32_t column, uint32_t row, uint8_t *pixel)
{
    static const paint air = {140, 186, 240}, sun = {255, 250, 235};
    size_t i = (size_t)row * t->width + column;
    view_point v = view_pixel(t->width, t->height, column, row);
    float covered = fminf(fmaxf((1 - v.radius) / v.pixel + 0.5f, 0), 1);
    float halo = fmaxf(1 - fmaxf(v.radius - 1, 0) / (0.7f * (1 / globe_share - 1)), 0);
    float day = fmaxf(0.46f * v.up - 0.5f * v.right + 0.73f * v.near + 0.18f, 0);
    paint colour = air;
    if (covered > 0) {
        float elevation = planet_elevation(t, t->heights[i]), slant = 1 - v.near;
        float glint = fmaxf(0.247f * v.up - 0.269f * v.right + 0.931f * v.near, 0);
        paint ground = planet_paint(elevation, t->points[3 * i + 2]);
        ground = paint_mix(ground, sun, elevation < 0 ? 0.16f * powf(glint, 40) : 0);
        float hills = planet_hill_light(t, column, row, v.pixel / fmaxf(v.near, 0.3f));
        ground = (paint){hills * ground.red, hills * ground.green, hills * ground.blue};
        colour = paint_mix(ground, air, 1 - covered + 0.75f * slant * slant * slant);
    }
    paint_store(colour, 0.24f + 0.78f * powf(day, 0.75f), pixel);
    pixel[3] = (uint8_t)(255 * (covered + (1 - covered) * 0.7f * halo * halo * halo) + 0.5f);
}

static void draw_globe_row(void *shared, size_t row)
{
    const terrain *t = ((drawing *)shared)->terrain;
    uint8_t *pixels = ((drawing *)shared)->pixels;
    for (uint32_t column = 0; column < t->width; column++)
        draw_globe_pixel(t, column, row, pixels + 4 * (row * t->width + column));
}

lf_status planet_write_globe(FILE *stream, const terrain *t, lf_error *err)
{
    return write_rows(stream, t, draw_globe_row, RASTER_RGBA, err);
}

double planet_best_longitude(const terrain *map)
{
    double east = 0, ahead = 0;
    for (uint32_t row = 0; row < map->height; row++) {
        const int32_t *heights = map->heights + (size_t)row * map->width;
        double weight =
            pow(cos(row_latitude(row, map->height)), 3); /* The poles are barely seen. */
        for (uint32_t column = 1; column < map->width; column++) {
            if ((heights[column - 1] < map->sea.level) == (heights[column] < map->sea.level))
                continue;
            ahead -= weight * cos(2 * M_PI * column / map->width);
            east -= weight * sin(2 * M_PI * column / map->width);
        }
    }
    return round(atan2(east, ahead) * 180 / M_PI);
}

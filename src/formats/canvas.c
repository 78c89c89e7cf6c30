#include "formats/canvas.h"

#include "base/error.h"
#include "formats/png_write.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

lf_status canvas_create(canvas *c, int width, int height, lf_error *err)
{
    size_t bytes = (size_t)width * (size_t)height * sizeof(colour);
    *c = (canvas){width, height, malloc(bytes)};
    if (!c->pixels) return FAIL(err, LF_ERR_MEMORY, "no memory for the picture");
    memset(c->pixels, 0xff, bytes);
    return LF_OK;
}

static uint8_t mix(uint8_t from, uint8_t to, double share)
{
    return (uint8_t)lrint(from + (to - from) * share);
}

colour colour_mix(colour from, colour to, double share)
{
    return (colour){mix(from.red, to.red, share), mix(from.green, to.green, share),
                    mix(from.blue, to.blue, share)};
}

colour colour_ramp(const colour *stops, size_t count, double share)
{
    size_t last = count - 1;
    double place = fmin(fmax(share, 0), 1) * (double)last;
    size_t stop = place < (double)last ? (size_t)place : last - 1;
    return colour_mix(stops[stop], stops[stop + 1], place - (double)stop);
}

void canvas_blend(canvas *c, int x, int y, colour paint, double opacity)
{
    if (x < 0 || y < 0 || x >= c->width || y >= c->height) return;
    colour *pixel = &c->pixels[(size_t)y * (size_t)c->width + (size_t)x];
    *pixel = colour_mix(*pixel, paint, opacity);
}

void canvas_box(canvas *c, int x, int y, int width, int height, colour paint)
{
    for (int row = y; row < y + height; row++)
        for (int column = x; column < x + width; column++)
            canvas_blend(c, column, row, paint, 1);
}

void canvas_line(canvas *c, const double from[2], const double to[2], double width, colour paint)
{
    double dx = to[0] - from[0], dy = to[1] - from[1], square = fmax(dx * dx + dy * dy, 1e-9);
    for (int y = (int)(fmin(from[1], to[1]) - width); y < fmax(from[1], to[1]) + width; y++) {
        for (int x = (int)(fmin(from[0], to[0]) - width); x < fmax(from[0], to[0]) + width; x++) {
            double px = x + 0.5 - from[0], py = y + 0.5 - from[1];
            double along = fmin(fmax((px * dx + py * dy) / square, 0), 1);
            double cover = width / 2 + 0.5 - hypot(px - along * dx, py - along * dy);
            if (cover > 0) canvas_blend(c, x, y, paint, fmin(cover, 1));
        }
    }
}

lf_status canvas_write_png(const canvas *c, FILE *stream, lf_error *err)
{
    raster image = {c->pixels, (uint32_t)c->width, (uint32_t)c->height, RASTER_RGB};
    return png_write(stream, &image, 0, err);
}

/* A picture in memory. Positions are in pixels from the top left corner; what falls outside is
 * left out. */
#ifndef FORMATS_CANVAS_H
#define FORMATS_CANVAS_H

#include <lightfast/error.h>

#include <stdint.h>
#include <stdio.h>

typedef struct colour {
    uint8_t red, green, blue;
} colour;

typedef struct canvas {
    int width, height;
    colour *pixels;
} canvas;

typedef struct text_style {
    double size;   /* The font's height in pixels. */
    double anchor; /* The point given is at the text's start (0), middle (0.5) or end (1). */
    bool upward;   /* Turned to read from the bottom up. */
} text_style;

/* All white. Free `pixels`. */
lf_status canvas_create(canvas *c, int width, int height, lf_error *err);

colour colour_mix(colour from, colour to, double share);
/* The colour `share` of the way along evenly spaced stops, or the nearer end. */
colour colour_ramp(const colour *stops, size_t count, double share);
void canvas_blend(canvas *c, int x, int y, colour paint, double opacity);
void canvas_box(canvas *c, int x, int y, int width, int height, colour paint);
void canvas_line(canvas *c, const double from[2], const double to[2], double width, colour paint);

/* Black ASCII text, whose capitals are centred across the point. '^' raises the number after it. */
void canvas_text(canvas *c, double x, double y, text_style style, const char *text);

lf_status canvas_write_png(const canvas *c, FILE *stream, lf_error *err);

/* Prints the built-in font's name, copyright and licence, which the font itself carries. */
void canvas_print_font_notice(FILE *stream);

#endif

/* The colours of a planet's surface. */
#ifndef FORMATS_PLANET_PAINT_H
#define FORMATS_PLANET_PAINT_H

#include "formats/planet_write.h"

typedef struct paint {
    float red, green, blue; /* In sRGB, from 0 to 255. */
} paint;

/* `share` is clamped to 0 to 1. */
paint paint_mix(paint from, paint to, float share);
/* Stores red, green and blue, times `light`. */
void paint_store(paint colour, float light, uint8_t *to);

/* From 0 at the coast to about 1 at the highest peak, or -1 in the deepest sea. */
float planet_elevation(const terrain *t, int32_t height);
/* `z` is the sine of the latitude. */
paint planet_paint(float elevation, float z);
/* The light on a pixel of a picture, around 1, from hills lit from its top left. Pixels are
 * `spacing` radians apart, and a row's ends meet. */
float planet_hill_light(const terrain *t, uint32_t column, uint32_t row, float spacing);

#endif

/* PNG files, filtered and compressed in parallel. The bytes do not depend on the thread count. */
#ifndef FORMATS_PNG_WRITE_H
#define FORMATS_PNG_WRITE_H

#include <lightfast/error.h>

#include <stdint.h>
#include <stdio.h>

typedef enum raster_kind {
    RASTER_RGB,
    RASTER_RGBA,   /* The colours are not multiplied by alpha. */
    RASTER_RGBX,   /* Four bytes a pixel in memory, of which the file gets three. */
    RASTER_GREY16, /* One uint16_t a pixel. */
} raster_kind;

typedef struct raster {
    const void *pixels;     /* Rows from the top, with no gaps. */
    uint32_t width, height; /* From 1 to 2^31 - 1. */
    raster_kind kind;
} raster;

/* 0 threads means all. A failed write is left for whoever closes the stream, and knows its name. */
lf_status png_write(FILE *stream, const raster *image, unsigned threads, lf_error *err);

#endif

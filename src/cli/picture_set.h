/* The pictures of one run: one file, or a numbered file for each frame. There may be too many to
 * hold open, so numbered ones wait under other names until all are written. */
#ifndef CLI_PICTURE_SET_H
#define CLI_PICTURE_SET_H

#include "formats/png_write.h"

#include <limits.h>

typedef struct picture_set {
    const char *path;
    size_t first, step, count; /* The frames' numbers. */
    size_t written, at_home;
    char refuge[PATH_MAX]; /* The folder of those that were rescued, or "". */
    lf_error fault;        /* Why they were. */
} picture_set;

typedef struct picture_name {
    char text[PATH_MAX + 64];
} picture_name;

picture_name picture_set_name(const picture_set *set, size_t index);

/* Makes missing folders, and checks that each picture can be written and is not the input, which
 * may be nullptr. */
lf_status picture_set_check(const picture_set *set, const char *input, lf_error *err);

/* Writes the next picture. Hold interrupts from the first until picture_set_end. */
lf_status picture_set_write(picture_set *set, const raster *image, unsigned threads, lf_error *err);

/* Gives the pictures their names, or after a failure removes them. It passes `status` on.
 * If the device failed or some were rescued, it keeps all, and the message says so. */
lf_status picture_set_end(const picture_set *set, lf_status status, lf_error *err);

#endif

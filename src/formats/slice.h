/* The field and the media on a plane, sampled at pixels. Volumes and meshes look alike here. */
#ifndef FORMATS_SLICE_H
#define FORMATS_SLICE_H

#include "formats/output.h"

typedef struct slice_pixel {
    float value;    /* The magnitude of the sum over the gates; of several layers, its mean. */
    uint32_t label; /* 0 outside the tissue. */
    float mua, mus;
} slice_pixel;

/* Arrays of two are for the horizontal, then the vertical. */
typedef struct slice {
    int axis[2], normal;
    double depth;          /* The plane's place along `normal`, in scene units. */
    double from[2], to[2]; /* The coordinates of the left and top, and of the right and bottom. */
    int size[2];
    slice_pixel *pixels; /* Row by row. */
} slice;

/* Allocates and fills `pixels`. */
lf_status slice_sample(slice *s, const photon_output *output, lf_error *err);

/* The middle of the cell or element, or the node, where the field is highest. */
void slice_brightest_point(const photon_output *output, double point[3]);

#endif

/* NIfTI-1 and NIfTI-2 in one file, plain or in gzip, in either byte order. */
#ifndef FORMATS_NII_READ_H
#define FORMATS_NII_READ_H

#include "formats/nii_frame.h"
#include "formats/npy.h"

/* A stored number x stands for slope * x + intercept. */
typedef struct nii_scale {
    double slope, intercept;
} nii_scale;

/* Gives the numbers as they are stored. Close `array` whatever the status. */
lf_status nii_read(const char *path, npy_array *array, nii_scale *scale, nii_frame *frame,
                   lf_error *err);

#endif

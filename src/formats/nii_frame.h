/* Where a NIfTI file puts its voxels in the world. Output repeats the input's numbers and their
 * unit, so that the two overlay whether or not a viewer heeds that unit. */
#ifndef FORMATS_NII_FRAME_H
#define FORMATS_NII_FRAME_H

#include <stdint.h>

/* Scanners and resampling leave edges that differ in their last few digits. */
#define NII_TOLERANCE 1e-4

typedef struct nii_frame {
    double unit;         /* A NIFTI_UNITS_ code of length. Any other is taken for millimetres. */
    double step[3];      /* pixdim. All 0 if there is no frame. */
    double qform, sform; /* NIFTI_XFORM_ codes; 0 leaves the form unused. */
    double quaternion[3], offset[3], handedness;
    double rows[3][4]; /* Of the sform. */
} nii_frame;

bool nii_frame_is_given(const nii_frame *frame);

double nii_frame_unit_mm(const nii_frame *frame);
/* "mm", "m" or "um". */
const char *nii_frame_unit_name(const nii_frame *frame);

/* From a voxel's indices to its centre, in the frame's unit: by the sform, else the qform, else
 * the steps alone. */
void nii_frame_affine(const nii_frame *frame, double affine[3][4]);

/* The true size of a voxel along an axis, in the frame's unit. */
double nii_frame_edge(const nii_frame *frame, int axis);
bool nii_frame_is_sheared(const nii_frame *frame, const uint32_t size[3]);

#endif

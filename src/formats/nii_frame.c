#include "formats/nii_frame.h"

#include <math.h>
#include <nifti/nifti1.h>
#include <string.h>

bool nii_frame_is_given(const nii_frame *frame)
{
    return frame->step[0] != 0 || frame->step[1] != 0 || frame->step[2] != 0 || frame->sform > 0;
}

double nii_frame_unit_mm(const nii_frame *frame)
{
    return frame->unit == NIFTI_UNITS_METER ? 1e3 : frame->unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

const char *nii_frame_unit_name(const nii_frame *frame)
{
    return frame->unit == NIFTI_UNITS_METER ? "m" : frame->unit == NIFTI_UNITS_MICRON ? "um" : "mm";
}

static void affine_of_qform(const nii_frame *frame, double affine[3][4])
{
    double b = frame->quaternion[0], c = frame->quaternion[1], d = frame->quaternion[2];
    /* In a half turn a is 0, and the root would magnify float32's rounding of the others. */
    double rest = 1 - b * b - c * c - d * d, a = rest < 1e-7 ? 0 : sqrt(rest);
    const double rotation[3][3] = {
        {a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c)},
        {2 * (b * c + a * d), a * a + c * c - b * b - d * d, 2 * (c * d - a * b)},
        {2 * (b * d - a * c), 2 * (c * d + a * b), a * a + d * d - b * b - c * c}};
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            affine[row][axis] = rotation[row][axis] * frame->step[axis];
        affine[row][2] *= frame->handedness;
        affine[row][3] = frame->offset[row];
    }
}

void nii_frame_affine(const nii_frame *frame, double affine[3][4])
{
    const nii_frame unturned = {.step = {frame->step[0], frame->step[1], frame->step[2]},
                                .handedness = 1};
    if (frame->sform > 0)
        memcpy(affine, frame->rows, sizeof frame->rows);
    else
        affine_of_qform(frame->qform > 0 ? frame : &unturned, affine);
}

static double sform_product(const nii_frame *frame, int a, int b)
{
    const double (*rows)[4] = frame->rows;
    return rows[0][a] * rows[0][b] + rows[1][a] * rows[1][b] + rows[2][a] * rows[2][b];
}

/* Beside a qform, the sform may be a registration to a template, and so says nothing of size. */
static bool sform_gives_size(const nii_frame *frame)
{
    return frame->sform > 0 && frame->qform <= 0;
}

double nii_frame_edge(const nii_frame *frame, int axis)
{
    return sform_gives_size(frame) ? sqrt(sform_product(frame, axis, axis)) : frame->step[axis];
}

bool nii_frame_is_sheared(const nii_frame *frame, const uint32_t size[3])
{
    const double most_cosine =
        5e-3; /* An oblique affine typed to three decimals keeps within it. */
    for (int a = 0, b = 1; sform_gives_size(frame) && a < 3; a++, b = (a + 1) % 3) {
        double most = most_cosine * sqrt(sform_product(frame, a, a) * sform_product(frame, b, b));
        if (size[a] > 1 && size[b] > 1 && fabs(sform_product(frame, a, b)) > most) return true;
    }
    return false;
}

/* The volume's place in the world, from a NIfTI header or Domain.Frame, and the edge that it gives.
 */
#include "formats/job_voxels.h"
#include "formats/json_write.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool agree(double a, double b)
{
    return fabs(a - b) <= NII_TOLERANCE * fmax(a, b);
}

/* A header's float32 0.1 means 0.1, and should give the same bytes as a LengthUnit of 0.1. */
static double without_rounding(double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.6g", value);
    return strtod(digits, NULL);
}

static lf_status find_edge(photon_job *job, const char *path, double *edge_mm, lf_error *err)
{
    const nii_frame *frame = &job->frame;
    const uint32_t *size = job->scene.volume.size;
    bool cubes = true;
    double edges[3];
    for (int axis = 0; axis < 3; axis++) {
        double edge = nii_frame_edge(frame, axis);
        if (size[axis] > 1 && !agree(edge, frame->step[axis]))
            job_note(job,
                     "the sform and pixdim of %s disagree on the voxels' size; the sform counts",
                     path);
        edges[axis] = edge * nii_frame_unit_mm(frame);
    }
    /* The thickness of a single slice plays no part. */
    *edge_mm = without_rounding(edges[size[0] > 1 ? 0 : size[1] > 1 ? 1 : 2]);
    for (int axis = 0; axis < 3; axis++)
        cubes &= size[axis] == 1 || agree(edges[axis], *edge_mm);
    bool sheared = nii_frame_is_sheared(frame, size);
    if (cubes && !sheared && *edge_mm > 0) return LF_OK;
    return FAIL(err, LF_ERR_UNSUPPORTED,
                "%s: not supported: voxels that are not cubes (%g x %g x %g mm%s); resample it",
                path, edges[0], edges[1], edges[2], sheared ? ", sheared" : "");
}

lf_status job_adopt_frame(job_loader *loader, const option_value *key, const char *path,
                          lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    if (!nii_frame_is_given(&job->frame)) return LF_OK;
    double edge_mm;
    lf_status status = find_edge(job, path, &edge_mm, err);
    if (status) return option_blame(key, status, err);
    if (!given->unit.given && !given->step.given) job->scene.unit_mm = edge_mm;
    if (agree(job->scene.unit_mm, edge_mm)) return LF_OK;
    error_set(err, "is %g mm, but the voxels of %s are %g mm; leave it out, or mend the header",
              job->scene.unit_mm, path, edge_mm);
    return option_blame(given->unit.given ? &given->unit : &given->step, LF_ERR_INPUT, err);
}

#define MEMBER(key, field, count)              \
    {                                          \
        key, offsetof(nii_frame, field), count \
    }

/* They have the names of NIfTI's fields. */
static const struct {
    const char *key;
    size_t offset, count;
} members[] = {MEMBER("xyzt_units", unit, 1),    MEMBER("pixdim", step, 3),
               MEMBER("qform_code", qform, 1),   MEMBER("sform_code", sform, 1),
               MEMBER("quatern", quaternion, 3), MEMBER("qoffset", offset, 3),
               MEMBER("qfac", handedness, 1),    MEMBER("srow", rows, 12)};

static bool is_code(double number, int most)
{
    return number >= 0 && number <= most && number == floor(number);
}

lf_status job_read_frame(job_loader *loader, lf_error *err)
{
    const option_value *given = &loader->given.frame;
    nii_frame *frame = &loader->job->frame;
    if (!given->given) return LF_OK;
    lf_status status = LF_OK;
    for (size_t i = 0; i < COUNT(members) && !status; i++) {
        double numbers[12] = {0};
        status = json_member_numbers(given->tree, members[i].key, numbers, members[i].count, err);
        memcpy((char *)frame + members[i].offset, numbers, members[i].count * sizeof *numbers);
    }
    if (!status && !(is_code(frame->unit, 7) && is_code(frame->qform, INT16_MAX) &&
                     is_code(frame->sform, INT16_MAX) && fabs(frame->handedness) == 1))
        status = FAIL(err, LF_ERR_INPUT,
                      "xyzt_units, qform_code, sform_code or qfac is not one of NIfTI's values");
    return status ? option_blame(given, status, err)
                  : job_adopt_frame(loader, given, "the frame", err);
}

cJSON *job_new_frame(const nii_frame *frame)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT(members); i++) {
        double numbers[12];
        memcpy(numbers, (const char *)frame + members[i].offset,
               members[i].count * sizeof *numbers);
        if (members[i].count == 1)
            cJSON_AddNumberToObject(object, members[i].key, numbers[0]);
        else
            json_put_numbers(object, members[i].key, numbers, members[i].count);
    }
    return object;
}

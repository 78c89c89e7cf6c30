/* The volume's place in the world, from a NIfTI header or Domain.Frame, and its voxels' edges.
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
    return strtod(digits, nullptr);
}

static double shortest(const double edges[3])
{
    return fmin(edges[0], fmin(edges[1], edges[2]));
}

/* The scene's unit is the shortest edge. */
static void set_edges(photon_job *job, const double edges_mm[3])
{
    bool cubes = edges_mm[0] == edges_mm[1] && edges_mm[1] == edges_mm[2];
    for (int axis = 0; axis < 3; axis++) {
        job->step_mm[axis] = cubes ? 0 : edges_mm[axis];
        job->scene.volume.edges[axis] = cubes ? 0 : edges_mm[axis] / shortest(edges_mm);
    }
}

lf_status job_read_step(const settings *given, photon_job *job, lf_error *err)
{
    if (!given->step.given) return LF_OK;
    double step[3];
    lf_status status = json_vector_read(given->step.tree, step, 3, 3, err);
    if (!status && !(shortest(step) > 0 && isfinite(step[0] + step[1] + step[2])))
        status = FAIL(err, LF_ERR_INPUT, "must be three lengths above 0");
    if (status) return option_blame(&given->step, status, err);
    set_edges(job, step);
    if (job->scene.unit_mm == 1) job->scene.unit_mm = shortest(step);
    if (agree(job->scene.unit_mm, shortest(step))) return LF_OK;
    if (job->step_mm[0] == 0) {
        /* Many of MCX's inputs have a Step of 1 that means nothing. */
        if (step[0] != 1)
            job_note(job, "LengthUnit %g beats Domain.Step %g", job->scene.unit_mm, step[0]);
        return LF_OK;
    }
    error_set(err, "is %g mm, but the shortest edge in Domain.Step is %g mm; leave it out",
              job->scene.unit_mm, shortest(step));
    return option_blame(&given->unit, LF_ERR_INPUT, err);
}

static lf_status find_edges(photon_job *job, const char *path, double edges_mm[3], lf_error *err)
{
    const nii_frame *frame = &job->frame;
    const uint32_t *size = job->scene.volume.size;
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double edge = nii_frame_edge(frame, axis);
        edges_mm[axis] = without_rounding(edge * nii_frame_unit_mm(frame));
        /* The thickness of a single slice plays no part. */
        if (size[axis] == 1) continue;
        if (!agree(edge, frame->step[axis]))
            job_note(job,
                     "the sform and pixdim of %s disagree on the voxels' size; the sform counts",
                     path);
        if (!(edges_mm[axis] > 0 && isfinite(edge)))
            return FAIL(err, LF_ERR_INPUT, "%s: its voxels are %g mm along %c", path,
                        edges_mm[axis], "xyz"[axis]);
        if (isinf(least) || (edges_mm[axis] < least && !agree(edges_mm[axis], least)))
            least = edges_mm[axis];
    }
    if (isinf(least)) least = edges_mm[2];
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] == 1 || agree(edges_mm[axis], least)) edges_mm[axis] = least;
    if (!nii_frame_is_sheared(frame, size)) return LF_OK;
    return FAIL(err, LF_ERR_UNSUPPORTED, "%s: not supported: sheared voxels; resample it", path);
}

lf_status job_adopt_frame(job_loader *loader, const option_value *key, const char *path,
                          lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    if (!nii_frame_is_given(&job->frame)) return LF_OK;
    double edges_mm[3];
    lf_status status = find_edges(job, path, edges_mm, err);
    if (status) return option_blame(key, status, err);
    if (!given->step.given) set_edges(job, edges_mm);
    if (!given->unit.given && !given->step.given) job->scene.unit_mm = shortest(edges_mm);
    for (size_t axis = 0; axis < 3; axis++) {
        double edge_mm = job->scene.unit_mm * job_edge(job, axis);
        if (job->scene.volume.size[axis] == 1 || agree(edge_mm, edges_mm[axis])) continue;
        error_set(err,
                  "gives %g mm along %c, but the voxels of %s are %g mm; leave it out, or mend "
                  "the header",
                  edge_mm, "xyz"[axis], path, edges_mm[axis]);
        bool by_step = given->step.given && (!given->unit.given || given->unit.number == 1);
        return option_blame(by_step ? &given->step : &given->unit, LF_ERR_INPUT, err);
    }
    return LF_OK;
}

static void stretch(const photon_job *job, double point[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        point[axis] *= job_edge(job, axis);
}

void job_stretch_positions(photon_job *job)
{
    for (size_t i = 0; i < job_source_count(job); i++)
        stretch(job, job_source(job, i)->position);
    for (size_t i = 0; i < job->scene.detector_count; i++)
        stretch(job, (double *)job->scene.detectors[i].position);
    stretch(job, job->region.corners[0]);
    stretch(job, job->region.corners[1]);
}

#define MEMBER(key, field, count) {key, offsetof(nii_frame, field), count}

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
        double numbers[12] = {};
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

/* Refuses impossible scenes. A test of the form !(x > 0) also catches NaN. */
#include "photon/scene.h"

#include "base/error.h"

#include <math.h>

constexpr float most_coefficient = 1e9f;
constexpr float least_index = 1e-2f;
constexpr float most_index = 1e2f;
constexpr double least_unit_mm = 1e-9;
constexpr double most_unit_mm = 1e9;

bool medium_fault(lf_medium m, lf_error *fault)
{
    if (!(m.mua >= 0 && m.mua <= most_coefficient))
        error_set(fault, "mua: %g is not from 0 to %g per mm", m.mua, most_coefficient);
    else if (!(m.mus >= 0 && m.mus <= most_coefficient))
        error_set(fault, "mus: %g is not from 0 to %g per mm", m.mus, most_coefficient);
    else if (!(fabsf(m.g) <= 1))
        error_set(fault, "g: %g is not from -1 to 1", m.g);
    else if (!(m.n >= least_index && m.n <= most_index))
        error_set(fault, "n: %g is not from %g to %g", m.n, least_index, most_index);
    else
        return false;
    return true;
}

static lf_status check_media(const lf_scene_def *def, lf_error *err)
{
    bool borrows = def->volume.voxels &&
                   (def->volume.type == LF_VOXEL_MUA || def->volume.type == LF_VOXEL_MUA_MUS);
    size_t least = borrows ? 2 : 1, count = def->media ? def->media_count : 0;
    if (count < least || count > LF_MAX_MEDIA)
        return FAIL(err, LF_ERR_INPUT,
                    "media: there are %zu; %zu to %d are needed, counting the surroundings", count,
                    least, LF_MAX_MEDIA);
    for (size_t i = 0; i < count; i++) {
        lf_error fault;
        if (medium_fault(i ? def->media[i] : (lf_medium){.n = def->media[0].n}, &fault))
            return FAIL(err, LF_ERR_INPUT, "media[%zu].%s", i, fault.message);
    }
    return LF_OK;
}

static lf_status check_time(const lf_scene_def *def, lf_error *err)
{
    if (!def->gate_count || def->gate_count > LF_MAX_GATES)
        return FAIL(err, LF_ERR_INPUT, "gate_count: %u is not from 1 to %d", def->gate_count,
                    LF_MAX_GATES);
    if (!(def->gate_width_s > 0 && isfinite(def->gate_width_s)))
        return FAIL(err, LF_ERR_INPUT, "gate_width_s: %g is not a time above 0", def->gate_width_s);
    double end = def->gate_start_s + def->gate_count * def->gate_width_s;
    if (!(end > 0 && isfinite(end)))
        return FAIL(err, LF_ERR_INPUT,
                    "gate_start_s: the last gate ends at %g s, not after the launch at 0", end);
    return LF_OK;
}

static lf_status check_detectors(const lf_scene_def *def, lf_error *err)
{
    if (def->detector_count > LF_MAX_DETECTORS)
        return FAIL(err, LF_ERR_INPUT, "detectors: %zu are more than %d", def->detector_count,
                    LF_MAX_DETECTORS);
    if (def->detector_count && !def->detectors)
        return FAIL(err, LF_ERR_INPUT, "detectors: there is a count but no list");
    for (size_t i = 0; i < def->detector_count; i++) {
        const lf_detector *d = &def->detectors[i];
        if (!isfinite(d->position[0] + d->position[1] + d->position[2]))
            return FAIL(err, LF_ERR_INPUT, "detectors[%zu].position: it is not finite", i);
        if (!(d->radius > 0 && isfinite(d->radius)))
            return FAIL(err, LF_ERR_INPUT, "detectors[%zu].radius: %g is not a length above 0", i,
                        d->radius);
        if (!(d->aperture >= 0 && d->aperture <= most_index))
            return FAIL(err, LF_ERR_INPUT,
                        "detectors[%zu].aperture: %g is not a numerical aperture", i, d->aperture);
        if (d->aperture && !isfinite(d->direction[0] + d->direction[1] + d->direction[2]))
            return FAIL(err, LF_ERR_INPUT, "detectors[%zu].direction: it is not finite", i);
    }
    return LF_OK;
}

static lf_status check_boundaries(const lf_scene_def *def, lf_error *err)
{
    for (int face = 0; face < 6; face++) {
        if ((unsigned)def->boundaries[face] > LF_BOUNDARY_CYCLIC)
            return FAIL(err, LF_ERR_INPUT, "boundaries: %d is not a kind of boundary",
                        def->boundaries[face]);
        if (!def->volume.voxels &&
            (def->boundaries[face] == LF_BOUNDARY_CYCLIC || def->detect_faces[face]))
            return FAIL(err, LF_ERR_INPUT, "boundaries: a mesh has no cyclic or detecting faces");
    }
    return LF_OK;
}

lf_status scene_check(const lf_scene_def *def, lf_error *err)
{
    if (def->size != sizeof *def)
        return FAIL(err, LF_ERR_INPUT, "size: start an lf_scene_def from LF_SCENE_DEFAULTS");
    if (!def->volume.voxels == !def->mesh.nodes)
        return FAIL(err, LF_ERR_INPUT,
                    "volume.voxels: a scene needs either voxels or a mesh's nodes");
    if (!(def->unit_mm >= least_unit_mm && def->unit_mm <= most_unit_mm))
        return FAIL(err, LF_ERR_INPUT, "unit_mm: %g is not from %g to %g", def->unit_mm,
                    least_unit_mm, most_unit_mm);
    lf_status status = check_media(def, err);
    if (!status) status = check_time(def, err);
    if (!status) status = check_detectors(def, err);
    if (!status) status = check_boundaries(def, err);
    return status;
}

lf_status check_output_size(double cells, uint32_t gates, const char *field, lf_error *err)
{
    if (cells * gates <= LF_MAX_VOXELS) return LF_OK;
    return FAIL(err, LF_ERR_MEMORY,
                "%s: the output would have %.3g cells in %u gate(s) and take %.0f GB "
                "of memory; the limit is %.3g values",
                field, cells, gates, cells * gates * sizeof(float) / 1e9, (double)LF_MAX_VOXELS);
}

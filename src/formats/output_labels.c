/* The labels as the engine sees them, whatever type and order they were given in. */
#include "formats/output.h"

#include <math.h>

#define DETECTOR_MARK 0x80000000u

void output_cell_centre(const lf_scene_info *info, size_t cell, double centre[3])
{
    for (int axis = 0; axis < 3; axis++) {
        size_t along = cell % info->cells[axis];
        centre[axis] = info->low[axis] + ((double)along + 0.5) * info->cell_size;
        cell /= info->cells[axis];
    }
}

static void fill_labels(const array_view *array, size_t first, size_t count, void *values)
{
    const photon_output *output = array->source;
    const lf_scene_info *info = lf_scene_describe(output->scene);
    uint32_t *labels = values;
    for (size_t i = 0; i < count; i++) {
        double centre[3];
        output_cell_centre(info, first + i, centre);
        lf_place place = lf_scene_locate(output->scene, centre);
        labels[i] = place.in_tissue ? place.label : 0;
    }
}

/* Whether a detector's sphere reaches the voxel's face across `normal`, centred on `face`. */
static bool face_is_covered(const lf_scene_def *def, const double face[3], int normal)
{
    for (size_t i = 0; i < def->detector_count; i++) {
        const lf_detector *detector = &def->detectors[i];
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            double gap = fabs(detector->position[axis] - face[axis]) - (axis == normal ? 0 : 0.5);
            if (gap > 0) square += gap * gap;
        }
        if (sqrt(square) < detector->radius) return true;
    }
    return false;
}

static bool voxel_is_covered(const photon_output *output, const double centre[3])
{
    for (int side = 0; side < 6; side++) {
        int axis = side % 3;
        double point[3] = {centre[0], centre[1], centre[2]}, step = side < 3 ? -1 : 1;
        point[axis] += step;
        if (lf_scene_locate(output->scene, point).in_tissue) continue;
        point[axis] -= step / 2;
        if (face_is_covered(&output->job->scene, point, axis)) return true;
    }
    return false;
}

static void fill_marked_labels(const array_view *array, size_t first, size_t count, void *values)
{
    const photon_output *output = array->source;
    uint32_t *labels = values;
    fill_labels(array, first, count, labels);
    for (size_t i = 0; i < count; i++) {
        double centre[3];
        output_cell_centre(lf_scene_describe(output->scene), first + i, centre);
        if (labels[i] && voxel_is_covered(output, centre)) labels[i] |= DETECTOR_MARK;
    }
}

array_view output_labels(const photon_output *output)
{
    const uint32_t *cells = lf_scene_describe(output->scene)->cells;
    return (array_view){VALUE_UINT32, (size_t)cells[0] * cells[1] * cells[2], output, fill_labels};
}

array_view output_marked_labels(const photon_output *output)
{
    array_view labels = output_labels(output);
    if (output->job->run.detect && output->job->scene.detector_count)
        labels.fill = fill_marked_labels;
    return labels;
}

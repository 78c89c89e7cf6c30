/* Where the cells are, and their labels as the engine sees them, whatever type and order they were
 * given in. */
#include "base/vector.h"
#include "formats/output.h"

#include <math.h>

#define DETECTOR_MARK 0x80000000u

void output_cell_centre(const photon_job *job, const lf_scene *scene, size_t cell, double centre[3])
{
    const lf_scene_info *info = lf_scene_describe(scene);
    const lf_mesh *mesh = &job->scene.mesh;
    for (size_t axis = 0, rest = cell; axis < 3; rest /= info->cells[axis++]) {
        double along = (double)(rest % info->cells[axis]) + 0.5;
        if (info->basis == LF_BASIS_GRID) {
            centre[axis] = info->low[axis] + along * info->cell_edges[axis];
        } else if (info->basis == LF_BASIS_NODES) {
            centre[axis] = mesh->nodes[3 * cell + axis];
        } else {
            centre[axis] = 0;
            for (size_t corner = 0; corner < 4; corner++)
                centre[axis] +=
                    mesh->nodes[3 * (size_t)mesh->elements[4 * cell + corner] + axis] / 4;
        }
    }
}

double output_volume_opposite(const lf_mesh *mesh, const uint32_t nodes[4], int corner,
                              const double apex[3])
{
    double e[3][3], area[3];
    for (int edge = 0; edge < 3; edge++)
        for (int axis = 0; axis < 3; axis++)
            e[edge][axis] =
                mesh->nodes[3 * (size_t)nodes[(corner + 1 + edge) % 4] + axis] - apex[axis];
    cross(e[1], e[2], area);
    return dot(e[0], area);
}

uint32_t output_label_at(const lf_scene *scene, const double point[3])
{
    lf_place place = lf_scene_locate(scene, point);
    return place.in_tissue ? place.label : 0;
}

static void fill_labels(const array_view *array, size_t first, size_t count, void *values)
{
    const photon_output *output = array->source;
    uint32_t *labels = values;
    for (size_t i = 0; i < count; i++) {
        double centre[3];
        output_cell_centre(output->job, output->scene, first + i, centre);
        labels[i] = output_label_at(output->scene, centre);
    }
}

/* Whether a detector's sphere reaches the voxel's face across `normal`, centred on `face`. */
static bool face_is_covered(const photon_job *job, const double face[3], int normal)
{
    const lf_scene_def *def = &job->scene;
    for (size_t i = 0; i < def->detector_count; i++) {
        const lf_detector *detector = &def->detectors[i];
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            double gap = fabs(detector->position[axis] - face[axis]) -
                         (axis == normal ? 0 : job_edge(job, (size_t)axis) / 2);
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
        double point[3] = {centre[0], centre[1], centre[2]},
               step = job_edge(output->job, (size_t)axis);
        if (side < 3) step = -step;
        point[axis] += step;
        if (lf_scene_locate(output->scene, point).in_tissue) continue;
        point[axis] -= step / 2;
        if (face_is_covered(output->job, point, axis)) return true;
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
        output_cell_centre(output->job, output->scene, first + i, centre);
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

#include "formats/slice.h"

#include "base/error.h"
#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>

typedef struct sampler {
    slice *slice;
    const photon_output *output;
} sampler;

/* Neighbouring pixels mostly share a cell, and a sum over many gates is slow. */
typedef struct remembered_sum {
    bool known;
    size_t cell;
    double sum;
} remembered_sum;

static double sum_gates(const photon_output *output, size_t cell, remembered_sum *last)
{
    if (last->known && last->cell == cell) return last->sum;
    const lf_result *result = output->results->result;
    size_t cells = result->field_count / output->job->scene.gate_count;
    *last = (remembered_sum){true, cell, 0};
    for (size_t i = cell; i < result->field_count; i += cells)
        last->sum += result->field[i];
    return last->sum;
}

static size_t grid_cell(const lf_scene_info *info, const double point[3])
{
    size_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double along = (point[axis] - info->low[axis]) / info->cell_size;
        cell = cell * info->cells[axis] + (size_t)fmin(fmax(along, 0), info->cells[axis] - 1);
    }
    return cell;
}

/* Six times the volume between `apex` and the element's face opposite `corner`. */
static double volume_opposite(const lf_mesh *mesh, const uint32_t nodes[4], int corner,
                              const double apex[3])
{
    double e[3][3];
    for (int edge = 0; edge < 3; edge++)
        for (int axis = 0; axis < 3; axis++)
            e[edge][axis] =
                mesh->nodes[3 * (size_t)nodes[(corner + 1 + edge) % 4] + axis] - apex[axis];
    return fabs(e[0][0] * (e[1][1] * e[2][2] - e[1][2] * e[2][1]) -
                e[0][1] * (e[1][0] * e[2][2] - e[1][2] * e[2][0]) +
                e[0][2] * (e[1][0] * e[2][1] - e[1][1] * e[2][0]));
}

static double value_at(const photon_output *output, const double point[3], size_t element,
                       remembered_sum last[4])
{
    const lf_scene_info *info = lf_scene_describe(output->scene);
    if (info->basis == LF_BASIS_GRID) return sum_gates(output, grid_cell(info, point), last);
    if (info->basis == LF_BASIS_ELEMENTS) return sum_gates(output, element, last);
    const lf_mesh *mesh = &output->job->scene.mesh;
    const uint32_t *nodes = &mesh->elements[4 * element];
    double sum = 0, weights = 0;
    for (int corner = 0; corner < 4; corner++) {
        double weight = volume_opposite(mesh, nodes, corner, point);
        sum += weight * sum_gates(output, nodes[corner], &last[corner]);
        weights += weight;
    }
    return weights > 0 ? sum / weights : 0;
}

static double pixel_centre(const slice *s, int direction, size_t pixel)
{
    double share = ((double)pixel + 0.5) / s->size[direction];
    return s->from[direction] + share * (s->to[direction] - s->from[direction]);
}

static void sample_row(void *shared, size_t row)
{
    const sampler *task = shared;
    const slice *s = task->slice;
    size_t width = (size_t)s->size[0];
    remembered_sum last[4] = {0};
    double point[3];
    point[s->normal] = s->depth;
    point[s->axis[1]] = pixel_centre(s, 1, row);
    for (size_t column = 0; column < width; column++) {
        point[s->axis[0]] = pixel_centre(s, 0, column);
        lf_place place = lf_scene_locate(task->output->scene, point);
        if (!place.in_tissue) continue;
        float value = (float)value_at(task->output, point, place.element, last);
        s->pixels[row * width + column] =
            (slice_pixel){value, place.label, place.medium.mua, place.medium.mus};
    }
}

lf_status slice_sample(slice *s, const photon_output *output, lf_error *err)
{
    s->pixels = calloc((size_t)s->size[0] * (size_t)s->size[1], sizeof *s->pixels);
    if (!s->pixels) return FAIL(err, LF_ERR_MEMORY, "no memory for the picture");
    parallel_for((size_t)s->size[1], output->threads, sample_row, &(sampler){s, output});
    return LF_OK;
}

void slice_brightest_point(const photon_output *output, double point[3])
{
    const lf_result *result = output->results->result;
    size_t cell = 0;
    for (size_t i = 1; i < result->field_count; i++)
        if (result->field[i] > result->field[cell]) cell = i;
    cell %= result->field_count / output->job->scene.gate_count;

    const lf_scene_info *info = lf_scene_describe(output->scene);
    if (info->basis == LF_BASIS_GRID) {
        output_cell_centre(info, cell, point);
        return;
    }
    const lf_mesh *mesh = &output->job->scene.mesh;
    point[0] = point[1] = point[2] = 0;
    for (size_t corner = 0; corner < 4; corner++) {
        size_t node = info->basis == LF_BASIS_NODES ? cell : mesh->elements[4 * cell + corner];
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] += mesh->nodes[3 * node + axis] / 4;
    }
}

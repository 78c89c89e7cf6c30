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

/* The magnitude of the sum over the gates, as a mean over patterns, detectors and sources. */
static double magnitude(const job_field *field, size_t cell)
{
    const lf_field_shape *shape = &field->shape;
    const size_t layers = shape->detectors * shape->sources, part = field->count / shape->parts;
    const size_t layer = part / layers, gate = layer / shape->gates;
    double total = 0;
    for (size_t each = 0; each < layers * shape->patterns; each++) {
        size_t first =
            each / shape->patterns * layer + cell * shape->patterns + each % shape->patterns;
        double sums[2] = {};
        for (size_t i = 0; i < shape->gates * shape->parts; i++)
            sums[i % shape->parts] +=
                field->values[first + i / shape->parts * gate + i % shape->parts * part];
        total += hypot(sums[0], sums[1]);
    }
    return total / (double)(layers * shape->patterns);
}

static double sum_gates(const photon_output *output, size_t cell, remembered_sum *last)
{
    if (!last->known || last->cell != cell)
        *last =
            (remembered_sum){true, cell, magnitude(&output->results->fields[CONTENT_FIELD], cell)};
    return last->sum;
}

static size_t grid_cell(const lf_scene_info *info, const double point[3])
{
    size_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double along = (point[axis] - info->low[axis]) / info->cell_edges[axis];
        cell = cell * info->cells[axis] + (size_t)fmin(fmax(along, 0), info->cells[axis] - 1);
    }
    return cell;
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
        double weight = fabs(output_volume_opposite(mesh, nodes, corner, point));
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
    remembered_sum last[4] = {};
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
    const job_field *field = &output->results->fields[CONTENT_FIELD];
    const size_t *cells = field->shape.cells;
    const float sign = output->job->run.save_reflectance ? 0 : -1; /* Reflectance is not drawn. */
    size_t best = 0;
    float highest = 0;
    for (size_t i = 0; i < field->count; i++) {
        float value = fmaxf(field->values[i], sign * field->values[i]);
        if (value <= highest) continue;
        highest = value;
        best = i;
    }
    size_t cell = best / field->shape.patterns % (cells[0] * cells[1] * cells[2]);
    output_cell_centre(output->job, output->scene, cell, point);
}

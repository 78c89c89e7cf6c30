#include "base/parallel.h"
#include "base/vector.h"
#include "formats/shapes.h"

#include <math.h>
#include <string.h>

/* Below this many voxels, starting threads costs more than it saves. */
enum { THREADED_VOXELS = 1 << 21 };

typedef struct painting {
    const shape_list *list;
    const lf_volume *volume;
} painting;

static bool contains(const shape *solid, const double centre[3])
{
    if (solid->kind == SHAPE_HALF_SPACE) return dot(solid->axis, centre) > solid->reach;
    const double offset[3] = {centre[0] - solid->point[0], centre[1] - solid->point[1],
                              centre[2] - solid->point[2]};
    double spare = solid->reach * solid->reach - dot(offset, offset);
    if (solid->kind == SHAPE_SPHERE) return spare >= 0;
    /* With no division, a centre exactly on the surface is judged exactly. */
    double along = dot(offset, solid->axis), length_squared = dot(solid->axis, solid->axis);
    return along >= 0 && along <= length_squared && spare * length_squared + along * along >= 0;
}

static void fill(const lf_volume *volume, size_t start, size_t count, uint32_t label)
{
    void *voxels = (void *)volume->voxels;
    if (volume->type == LF_VOXEL_LABEL8) {
        memset((uint8_t *)voxels + start, (int)label, count);
    } else if (volume->type == LF_VOXEL_LABEL16) {
        for (size_t i = start; i < start + count; i++)
            ((uint16_t *)voxels)[i] = (uint16_t)label;
    } else {
        for (size_t i = start; i < start + count; i++)
            ((uint32_t *)voxels)[i] = label;
    }
}

static void paint_shape_in_plane(const shape *solid, const lf_volume *volume, size_t plane)
{
    int fast = volume->z_fastest ? 2 : 0, slow = 2 - fast;
    size_t begin[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        double size = volume->size[axis];
        begin[axis] = (size_t)fmin(fmax(ceil(solid->low[axis] - 0.5), 0), size);
        end[axis] = (size_t)fmin(fmax(floor(solid->high[axis] + 0.5), 0), size);
    }
    if (plane < begin[slow] || plane >= end[slow]) return;

    double centre[3];
    centre[slow] = (double)plane + 0.5;
    for (size_t row = begin[1]; row < end[1]; row++) {
        /* Every shape is convex, so it crosses a row in one run: trim the row from both ends. */
        size_t first = begin[fast], past = end[fast];
        centre[1] = (double)row + 0.5;
        for (; solid->kind != SHAPE_BOX && first < past; first++) {
            centre[fast] = (double)first + 0.5;
            if (contains(solid, centre)) break;
        }
        for (; solid->kind != SHAPE_BOX && first < past; past--) {
            centre[fast] = (double)past - 0.5;
            if (contains(solid, centre)) break;
        }
        size_t row_start = (plane * volume->size[1] + row) * volume->size[fast];
        if (first < past) fill(volume, row_start + first, past - first, solid->label);
    }
}

static void paint_plane(void *shared, size_t plane)
{
    const painting *work = shared;
    for (size_t i = 0; i < work->list->count; i++)
        paint_shape_in_plane(&work->list->shapes[i], work->volume, plane);
}

void shapes_paint(const shape_list *list, const lf_volume *volume)
{
    if (list->count == 0) return;
    const uint32_t *size = volume->size;
    unsigned threads = (size_t)size[0] * size[1] * size[2] < THREADED_VOXELS ? 1 : 0;
    painting work = {list, volume};
    parallel_for(size[volume->z_fastest ? 0 : 2], threads, paint_plane, &work);
}

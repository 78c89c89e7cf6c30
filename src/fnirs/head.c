/* Builds a head, with its tissues numbered from 1: a photon carries a path for every number. */
#include "fnirs/head.h"

#include "base/error.h"
#include "base/vector.h"
#include "photon/voxel_values.h"

#include <stdlib.h>
#include <string.h>

void head_turn(const double matrix[3][3], const double from[3], double to[3])
{
    for (int row = 0; row < 3; row++)
        to[row] = dot(matrix[row], from);
}

void head_point(const lf_head *head, const double world[3], double own[3])
{
    const double *corner = head->corner;
    head_turn(head->from_world,
              (double[]){world[0] - corner[0], world[1] - corner[1], world[2] - corner[2]}, own);
}

ptrdiff_t head_voxel_at(const lf_head *head, const double at[3])
{
    ptrdiff_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double voxel = at[axis] / head->info.edges_mm[axis];
        if (!(voxel >= 0 && voxel < head->info.size[axis])) return -1;
        index = index * head->info.size[axis] + (ptrdiff_t)voxel;
    }
    return index;
}

static lf_status take_frame(lf_head *head, const lf_volume *volume, const double *affine,
                            lf_error *err)
{
    const double *given = volume->edges;
    double *edges = head->info.edges_mm, (*m)[3] = head->to_world;
    for (int axis = 0; axis < 3; axis++) {
        edges[axis] = given[0] || given[1] || given[2] ? given[axis] : 1;
        if (!(edges[axis] >= 1e-3 && edges[axis] <= 1e3))
            return FAIL(err, LF_ERR_INPUT, "volume.edges: %g mm is not from 0.001 to 1000",
                        edges[axis]);
    }
    for (int row = 0; row < 3; row++, affine += 4) {
        head->corner[row] = affine[3] - (affine[0] + affine[1] + affine[2]) / 2;
        for (int axis = 0; axis < 3; axis++)
            m[row][axis] = affine[axis] / edges[axis];
    }
    double cofactors[3][3];
    for (int row = 0; row < 3; row++)
        cross(m[(row + 1) % 3], m[(row + 2) % 3], cofactors[row]);
    double determinant = dot(m[0], cofactors[0]);
    if (!(fabs(determinant) > 1e-12 && isfinite(determinant + dot(head->corner, head->corner))))
        return FAIL(err, LF_ERR_INPUT, "to_world: the affine has no inverse");
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            head->from_world[axis][row] = cofactors[row][axis] / determinant;
    return LF_OK;
}

static size_t place_of_label(const lf_head_info *info, uint32_t label)
{
    size_t place = 0;
    while (place < info->tissue_count && info->labels[place] < label)
        place++;
    return place;
}

static lf_status list_labels(lf_head *head, const lf_volume *volume, lf_error *err)
{
    lf_head_info *info = &head->info;
    uint32_t last = 0;
    for (size_t i = 0, count = head_voxels(head); i < count; i++) {
        uint32_t label = user_label(volume, i);
        if (!label || label == last) continue;
        last = label;
        size_t place = place_of_label(info, label);
        if (place < info->tissue_count && info->labels[place] == label) continue;
        if (info->tissue_count == LF_MAX_TISSUES)
            return FAIL(err, LF_ERR_INPUT,
                        "volume: has more than %d labels; it must be a segmentation, not a scan",
                        LF_MAX_TISSUES);
        memmove(info->labels + place + 1, info->labels + place,
                (info->tissue_count++ - place) * sizeof label);
        info->labels[place] = label;
    }
    return info->tissue_count ? LF_OK : FAIL(err, LF_ERR_INPUT, "volume: every voxel has label 0");
}

static void number_tissues(lf_head *head, const lf_volume *volume)
{
    const size_t nx = volume->size[0], ny = volume->size[1], nz = volume->size[2];
    uint32_t last = 0;
    uint8_t tissue = 0, *next = head->tissues;
    for (size_t row = 0; row < ny * nz; row++) {
        size_t first = volume->z_fastest ? row % ny * nz + row / ny : row * nx;
        for (size_t x = 0; x < nx; x++) {
            uint32_t label = user_label(volume, first + (volume->z_fastest ? x * ny * nz : x));
            if (label != last)
                tissue = label ? (uint8_t)(1 + place_of_label(&head->info, label)) : 0;
            last = label;
            *next++ = tissue;
        }
    }
}

static lf_status build(lf_head *head, const lf_volume *volume, const double *affine, lf_error *err)
{
    const uint32_t *size = volume->size;
    if (!volume->voxels || (unsigned)volume->type > LF_VOXEL_LABEL32)
        return FAIL(err, LF_ERR_INPUT, "volume: must hold labels");
    if (size[0] < 2 || size[1] < 2 || size[2] < 2 ||
        (double)size[0] * size[1] * size[2] > LF_MAX_VOXELS)
        return FAIL(err, LF_ERR_INPUT,
                    "volume.size: is %u x %u x %u, but needs 2 or more voxels each way and at most "
                    "%g in all",
                    size[0], size[1], size[2], (double)LF_MAX_VOXELS);
    memcpy(head->info.size, size, sizeof head->info.size);
    lf_status status = take_frame(head, volume, affine, err);
    if (!status) status = list_labels(head, volume, err);
    if (status) return status;
    head->tissues = malloc(head_voxels(head));
    if (head->tissues) number_tissues(head, volume);
    if (head->tissues && head_find_regions(head)) return LF_OK;
    return FAIL(err, LF_ERR_MEMORY, "volume: no memory for %zu voxels", head_voxels(head));
}

lf_status lf_head_create(const lf_volume *volume, const double to_world[12], lf_head **out,
                         lf_error *err)
{
    *out = nullptr;
    lf_head *head = calloc(1, sizeof *head);
    if (!head) return FAIL(err, LF_ERR_MEMORY, "no memory for a head");
    lf_status status = build(head, volume, to_world, err);
    if (status)
        lf_head_free(head);
    else
        *out = head;
    return status;
}

void lf_head_free(lf_head *head)
{
    if (!head) return;
    free(head->tissues);
    free(head->regions);
    free(head);
}

const lf_head_info *lf_head_describe(const lf_head *head)
{
    return &head->info;
}

double lf_head_distance_mm(const lf_head *head, const double a[3], const double b[3])
{
    double gap[3];
    head_turn(head->from_world, (double[]){a[0] - b[0], a[1] - b[1], a[2] - b[2]}, gap);
    return sqrt(dot(gap, gap));
}

/* A head's own coordinates are millimetres from the corner of its first voxel, along its axes. */
#ifndef FNIRS_HEAD_H
#define FNIRS_HEAD_H

#include <lightfast/fnirs.h>

/* What a voxel is to an optode. OPEN_AIR reaches the volume's faces; a speck floats in it. */
typedef enum region { CAVITY, OPEN_AIR, SPECK, BODY } region;

struct lf_head {
    lf_head_info info;
    uint8_t *tissues; /* For each voxel, x fastest: 0, or 1 plus its place among the labels. */
    uint8_t *regions;
    double to_world[3][3], from_world[3][3], corner[3];
};

static inline size_t head_voxels(const lf_head *head)
{
    return (size_t)head->info.size[0] * head->info.size[1] * head->info.size[2];
}

/* The index of the voxel that holds `at`, or -1. */
ptrdiff_t head_voxel_at(const lf_head *head, const double at[3]);

void head_point(const lf_head *head, const double world[3], double own[3]);
void head_turn(const double matrix[3][3], const double from[3], double to[3]);

/* regions.c: fills in `regions`. False if memory ran out. */
bool head_find_regions(lf_head *head);

#endif

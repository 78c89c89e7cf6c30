/* Reading the voxels as the user gave them. */
#ifndef PHOTON_VOXEL_VALUES_H
#define PHOTON_VOXEL_VALUES_H

#include <lightfast/scene.h>

#include <math.h>

static inline uint32_t user_label(const lf_volume *volume, size_t index)
{
    if (volume->type == LF_VOXEL_LABEL8) return ((const uint8_t *)volume->voxels)[index];
    if (volume->type == LF_VOXEL_LABEL16) return ((const uint16_t *)volume->voxels)[index];
    return ((const uint32_t *)volume->voxels)[index];
}

static inline bool user_is_outside(const lf_volume *volume, size_t index)
{
    if (volume->type <= LF_VOXEL_LABEL32) return !user_label(volume, index);
    const float *floats = volume->voxels;
    if (volume->type == LF_VOXEL_MUA)
        return isnan(floats[index]) || (floats[index] == 0 && signbit(floats[index]));
    floats += index * (volume->type == LF_VOXEL_MUA_MUS ? 2 : 4);
    return isnan(floats[0]) || isnan(floats[1]);
}

#endif

/* Terrain on a sphere from random faults. Each plane raises one of its sides by a step and lowers
 * the other, so a height lies between -planes and planes. One seed gives the same bytes on every
 * device. The z axis points north, and the x axis to longitude 0. */
#ifndef LIGHTFAST_PLANET_H
#define LIGHTFAST_PLANET_H

#include <lightfast/tuning.h>

#define LF_PLANET_MAX_PLANES (1u << 24)
#define LF_PLANET_MAX_SIDE (1u << 16) /* Of a map. */
#define LF_PLANET_MAX_POINTS (1u << 30)

typedef struct lf_planet_params {
    size_t size; /* Set by LF_PLANET_DEFAULTS, so that an unset struct is refused. */
    uint64_t seed;
    uint32_t planes;
    bool brute_force; /* Test every point against every plane. The heights are the same. */
    lf_tuning tuning; /* For the kernel that tests points, which reads the table `planes`. */
    lf_progress *progress;
    void *progress_user;
} lf_planet_params;

#define LF_PLANET_DEFAULTS {.size = sizeof(lf_planet_params), .seed = 1, .planes = 65536}

/* Fills an equirectangular map: `height` rows from north to south, each of `width` heights from
 * longitude -180 to 180, taken at the pixels' centres. `report` may be NULL. */
LF_API lf_status lf_planet_map(lf_device *device, const lf_planet_params *params, uint32_t width,
                               uint32_t height, int32_t *heights, lf_placement_report *report,
                               lf_error *err);

/* Gives the height in each of `count` directions. `points` holds x, y and z for each, in any
 * order and of any finite length but 0. */
LF_API lf_status lf_planet_points(lf_device *device, const lf_planet_params *params,
                                  const float *points, size_t count, int32_t *heights,
                                  lf_placement_report *report, lf_error *err);

/* The heights below `level` are under water. */
typedef struct lf_planet_sea {
    int32_t level;
    int32_t lowest, highest; /* Of the whole map. */
    double ocean;            /* The share of the sphere's area that it floods. */
} lf_planet_sea;

/* Finds the level that floods the share of a map's area nearest to `ocean`, from 0 to 1. */
LF_API lf_status lf_planet_flood(const int32_t *heights, uint32_t width, uint32_t height,
                                 double ocean, lf_planet_sea *sea, lf_error *err);

/* Plane `index` of a seed, whatever the number of planes. It raises the unit vector (x, y, z) if
 * fmaf(x, plane[0], fmaf(y, plane[1], fmaf(z, plane[2], plane[3]))) > 0. */
LF_API void lf_planet_plane(uint64_t seed, uint32_t index, float plane[4]);

#endif

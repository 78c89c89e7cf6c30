/* The sea level, from a histogram of heights in which each row counts for its area. */
#include "base/error.h"
#include "planet/sites.h"

#include <lightfast/planet.h>

#include <math.h>
#include <stdlib.h>

static lf_planet_sea height_range(const int32_t *heights, size_t count)
{
    int32_t lowest = heights[0], highest = heights[0];
    for (size_t i = 0; i < count; i++) {
        lowest = heights[i] < lowest ? heights[i] : lowest;
        highest = heights[i] > highest ? heights[i] : highest;
    }
    return (lf_planet_sea){.level = lowest, .lowest = lowest, .highest = highest};
}

static void raise_sea(const double *areas, size_t count, double ocean, lf_planet_sea *sea)
{
    double all = 0, flooded = 0;
    for (size_t i = 0; i < count; i++)
        all += areas[i];
    for (size_t i = 0; i < count && flooded + areas[i] / 2 < ocean * all; i++) {
        flooded += areas[i];
        sea->level++;
    }
    sea->ocean = flooded / all;
}

lf_status lf_planet_flood(const int32_t *heights, uint32_t width, uint32_t height, double ocean,
                          lf_planet_sea *sea, lf_error *err)
{
    if (!(ocean >= 0 && ocean <= 1))
        return FAIL(err, LF_ERR_INPUT, "ocean: must be from 0 to 1, not %g", ocean);
    if (!width || !height) return FAIL(err, LF_ERR_INPUT, "size: the map is empty");
    *sea = height_range(heights, (size_t)width * height);
    if (sea->lowest < -(int32_t)LF_PLANET_MAX_PLANES ||
        sea->highest > (int32_t)LF_PLANET_MAX_PLANES)
        return FAIL(err, LF_ERR_INPUT, "heights: must be within %u of 0, not %d to %d",
                    LF_PLANET_MAX_PLANES, sea->lowest, sea->highest);

    size_t count = (size_t)(sea->highest - sea->lowest) + 1;
    double *areas = calloc(count, sizeof *areas);
    if (!areas) return FAIL(err, LF_ERR_MEMORY, "no memory for a histogram of %zu heights", count);
    for (uint32_t row = 0; row < height; row++) {
        double area = cos(row_latitude(row, height));
        for (uint32_t column = 0; column < width; column++)
            areas[*heights++ - sea->lowest] += area;
    }
    raise_sea(areas, count, ocean, sea);
    free(areas);
    return LF_OK;
}

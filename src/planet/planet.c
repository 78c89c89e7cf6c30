#include "base/error.h"
#include "planet/faults.h"

#include <stdlib.h>

static lf_status check_params(const lf_planet_params *params, lf_error *err)
{
    if (!params || params->size != sizeof *params)
        return FAIL(err, LF_ERR_INPUT, "params: must start from LF_PLANET_DEFAULTS");
    if (!params->planes || params->planes > LF_PLANET_MAX_PLANES)
        return FAIL(err, LF_ERR_INPUT, "planes: must be from 1 to %u, not %u", LF_PLANET_MAX_PLANES,
                    params->planes);
    return LF_OK;
}

static unsigned host_threads(const lf_device *device)
{
    const lf_device_info *info = lf_device_describe(device);
    return info->gpu ? 0 : info->units;
}

static lf_status cull_and_test(const faults *f)
{
    tree t;
    tree_limits limits = tree_limits_for(lf_device_describe(f->device));
    lf_status status =
        tree_build(f->sites, f->params->planes, limits, host_threads(f->device), &t, f->err);
    if (!status) status = faults_by_tree(f, &t);
    tree_free(&t);
    return status;
}

static lf_status find_heights(faults f, bool brute_force)
{
    uint32_t count = f.params->planes;
    float *planes = malloc(sizeof(float) * 4 * count);
    if (!planes) return FAIL(f.err, LF_ERR_MEMORY, "no memory for %u planes", count);
    for (uint32_t i = 0; i < count; i++)
        lf_planet_plane(f.params->seed, i, planes + 4 * i);
    lf_placement_report unwanted = {};
    f.planes = planes;
    if (!f.report) f.report = &unwanted;
    lf_status status = brute_force ? faults_by_brute_force(&f) : cull_and_test(&f);
    free(planes);
    return status;
}

lf_status lf_planet_map(lf_device *device, const lf_planet_params *params, uint32_t width,
                        uint32_t height, int32_t *heights, lf_placement_report *report,
                        lf_error *err)
{
    if (report) *report = (lf_placement_report){};
    lf_status status = check_params(params, err);
    if (status) return status;
    if (!width || !height || width > LF_PLANET_MAX_SIDE || height > LF_PLANET_MAX_SIDE ||
        (uint64_t)width * height > LF_PLANET_MAX_POINTS)
        return FAIL(err, LF_ERR_INPUT,
                    "size: must be 1 to %u a side and at most %u points, not %ux%u",
                    LF_PLANET_MAX_SIDE, LF_PLANET_MAX_POINTS, width, height);
    sites s;
    status = sites_of_map(width, height, &s, err);
    if (!status)
        status = find_heights((faults){device, params, nullptr, &s, heights, report, err},
                              params->brute_force);
    sites_free(&s);
    return status;
}

/* The host sorts a point in the time that the device tests it against about this many planes. */
static bool sorting_pays(const lf_device *device, uint32_t planes)
{
    return planes > (lf_device_describe(device)->gpu ? 16384 : 384);
}

lf_status lf_planet_points(lf_device *device, const lf_planet_params *params, const float *points,
                           size_t count, int32_t *heights, lf_placement_report *report,
                           lf_error *err)
{
    if (report) *report = (lf_placement_report){};
    lf_status status = check_params(params, err);
    if (status || !count) return status;
    if (count > LF_PLANET_MAX_POINTS)
        return FAIL(err, LF_ERR_INPUT, "points: must be at most %u, not %zu", LF_PLANET_MAX_POINTS,
                    count);
    bool sort = !params->brute_force && sorting_pays(device, params->planes);
    sites s;
    status = sites_of_points(points, (uint32_t)count, sort, host_threads(device), &s, err);
    if (!status)
        status = find_heights((faults){device, params, nullptr, &s, heights, report, err}, !sort);
    sites_free(&s);
    return status;
}

/* The precision that ends a run, and the cells that it is asked of. */
#include "formats/job_loader.h"
#include "formats/job_simulate.h"
#include "formats/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BOX_NUMBERS = 6 };

/* Gives the count, which is 0 if there are too many or anything else. */
static size_t split_numbers(const char *text, double numbers[BOX_NUMBERS])
{
    size_t count = 0;
    for (char *end; *text; text = end + strspn(end, ", ")) {
        if (count == BOX_NUMBERS) return 0;
        numbers[count++] = strtod(text, &end);
        if (end == text) return 0;
    }
    return count;
}

static lf_status read_region(job_loader *loader, const option_value *value, lf_error *err)
{
    job_region *region = &loader->job->region;
    double numbers[BOX_NUMBERS] = {NAN, NAN, NAN, NAN, NAN, NAN};
    size_t count = 0;
    if (value->text)
        count = split_numbers(value->text, numbers);
    else if (!json_vector_read(value->tree, numbers, 1, BOX_NUMBERS, nullptr))
        count = isnan(numbers[1]) ? 1 : BOX_NUMBERS;
    region->given = true;
    double label = numbers[0];
    if (count == 1 && label >= 1 && label < LF_MAX_MEDIA && label == floor(label)) {
        region->label = (uint32_t)label;
        return LF_OK;
    }
    bool box = count == BOX_NUMBERS;
    for (size_t axis = 0; axis < 3; axis++) {
        box &= numbers[axis] <= numbers[3 + axis];
        region->corners[0][axis] = numbers[axis] - job_corner(loader);
        region->corners[1][axis] = numbers[3 + axis] - job_corner(loader);
    }
    if (box) return LF_OK;
    return FAIL(err, LF_ERR_INPUT,
                "must be a label from 1, or a box's low and high corners: x0,y0,z0,x1,y1,z1");
}

lf_status job_read_target(job_loader *loader, lf_error *err)
{
    const option_value *error = &loader->given.target_error, *region = &loader->given.target_region;
    lf_run_params *run = &loader->job->run;
    if (!error->given && region->given)
        return option_blame(region, FAIL(err, LF_ERR_INPUT, "needs --target-error"), err);
    if (!error->given) return LF_OK;
    lf_status status = run->tickets ? FAIL(err, LF_ERR_INPUT, "a replay has a fixed set of photons")
                                    : option_read_share(error, &run->target.error, err);
    if (status || !region->given) return option_blame(error, status, err);
    return option_blame(region, read_region(loader, region, err), err);
}

static bool in_box(const job_region *region, const double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (point[axis] < region->corners[0][axis] || point[axis] > region->corners[1][axis])
            return false;
    return true;
}

static bool holds_cell(const photon_job *job, const lf_scene *scene, size_t cell)
{
    const job_region *region = &job->region;
    lf_basis basis = lf_scene_describe(scene)->basis;
    double centre[3];
    output_cell_centre(job, scene, cell, centre);
    if (!region->label && !in_box(region, centre)) return false;
    if (basis == LF_BASIS_NODES) return !region->label;
    uint32_t label =
        basis == LF_BASIS_ELEMENTS ? job->scene.mesh.labels[cell] : output_label_at(scene, centre);
    return region->label ? label == region->label : output_is_tissue(label);
}

lf_status job_flag_region(const photon_job *job, const lf_scene *scene, bool **out, lf_error *err)
{
    const lf_scene_info *info = lf_scene_describe(scene);
    const lf_mesh *mesh = &job->scene.mesh;
    size_t cells = (size_t)info->cells[0] * info->cells[1] * info->cells[2];
    bool *flags = *out = calloc(cells, sizeof *flags);
    if (!flags) return FAIL(err, LF_ERR_MEMORY, "no memory for the target's region");
    for (size_t cell = 0; cell < cells; cell++)
        flags[cell] = holds_cell(job, scene, cell);
    if (info->basis == LF_BASIS_NODES && job->region.label)
        for (size_t i = 0; i < 4 * mesh->element_count; i++)
            flags[mesh->elements[i]] |= mesh->labels[i / 4] == job->region.label;
    if (memchr(flags, true, cells)) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "target.region: %s",
                job->region.label ? "no cell has that label"
                                  : "the box holds the centre of no cell of tissue");
}

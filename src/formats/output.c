#include "formats/output.h"

#include <nifti/nifti1.h>

quantity_words output_quantity(const lf_run_params *run)
{
    static const quantity_words scaled[] = {
        [LF_FLUX] = {"flux", "fluence rate", "1/(mm^2 s)"},
        [LF_FLUENCE] = {"fluence", "fluence", "1/mm^2"},
        [LF_ENERGY] = {"energy", "absorbed energy", "shares of the launched light"},
    };
    quantity_words words = scaled[run->quantity];
    if (run->scaling == LF_SCALE_NONE) {
        bool energy = run->quantity == LF_ENERGY;
        words.name = energy ? "raw absorbed weight" : "raw weighted path";
        words.unit = energy ? "photon weights" : "scene units";
    }
    return words;
}

static void widen(const array_view *array, size_t first, size_t count, void *values)
{
    const float *from = (const float *)array->source + first;
    double *to = values;
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

output_image output_describe_image(const photon_output *output)
{
    const photon_job *job = output->job;
    const lf_scene_info *info = lf_scene_describe(output->scene);
    output_image image = {.size = {info->cells[0], 1, 1, 1}, .cell_mm = 1};
    if (info->basis == LF_BASIS_GRID) {
        image.cell_mm = info->cell_size * job->scene.unit_mm;
        for (int axis = 0; axis < 3; axis++) {
            image.size[axis] = info->cells[axis];
            image.corner_mm[axis] = info->low[axis] * job->scene.unit_mm;
        }
    }
    image.frame = job->frame;
    if (!nii_frame_is_given(&job->frame))
        image.frame = (nii_frame){
            NIFTI_UNITS_MM, {image.cell_mm, image.cell_mm, image.cell_mm}, .handedness = 1};
    if (job->dump_mask) {
        image.values = output_marked_labels(output);
        snprintf(image.description, sizeof image.description, "Lightfast: labels");
        return image;
    }
    image.size[3] = job->scene.gate_count;
    bool wide = job->dialect == DIALECT_MMC;
    image.values =
        (array_view){wide ? VALUE_DOUBLE : VALUE_FLOAT, output->results->result->field_count,
                     output->results->result->field, wide ? widen : NULL};
    quantity_words words = output_quantity(&job->run);
    snprintf(image.description, sizeof image.description, "Lightfast: %s in %s", words.name,
             words.unit);
    return image;
}

lf_status mc2_write(FILE *stream, photon_output *output, lf_error *err)
{
    output_image image = output_describe_image(output);
    return array_write(stream, &image.values, err);
}

static size_t group_width(const photon_output *output, unsigned flag)
{
    if (!(output->results->result->columns & flag)) return 0;
    if (flag & (LF_COLUMN_DETECTOR | LF_COLUMN_WEIGHT)) return 1;
    if (flag & (LF_COLUMN_POSITION | LF_COLUMN_DIRECTION)) return 3;
    return lf_scene_describe(output->scene)->recorded_media;
}

column_span output_columns(const photon_output *output, unsigned flag)
{
    column_span span = {.width = group_width(output, flag)};
    for (unsigned earlier = 1; earlier < flag; earlier *= 2)
        span.first += group_width(output, earlier);
    return span;
}

size_t output_media_count(const photon_output *output)
{
    size_t recorded = lf_scene_describe(output->scene)->recorded_media;
    size_t listed = output->job->scene.media_count;
    return recorded || !listed ? recorded : listed - 1;
}

#include "formats/output.h"

#include <nifti/nifti1.h>
#include <string.h>

quantity_words output_quantity(const photon_job *job, job_content content)
{
    static const quantity_words scaled[LF_QUANTITIES] = {
        [LF_FLUX] = {"flux", "fluence rate", "1/(mm^2 s)"},
        [LF_FLUENCE] = {"fluence", "fluence", "1/mm^2"},
        [LF_ENERGY] = {"energy", "absorbed energy", "shares of the launched light"},
        [LF_LENGTH] = {"length", "weighted path", "scene units"},
        [LF_JACOBIAN] = {"jacobian", "mean detected path", "mm"},
        [LF_SCATTERS] = {"nscat", "mean detected scatterings", "counts"},
        [LF_MOMENTUM] = {"wm", "mean detected momentum transfer", "counts"},
        [LF_JACOBIAN_TIMED] = {"wltof", "mean detected path x time", "mm s"},
        [LF_SCATTERS_TIMED] = {"wptof", "mean detected scatterings x time", "s"},
        [LF_JACOBIAN_RF] = {"rfmua", "RF Jacobian by mua", "mm"},
        [LF_SCATTERS_RF] = {"rfmus", "RF scatterings", "counts"},
    };
    static const quantity_words products[LF_ADJOINT_KINDS] = {
        [LF_ADJOINT_MUA] = {"jmua", "adjoint Jacobian by mua", "1/mm"},
        [LF_ADJOINT_DIFFUSION] = {"jd", "adjoint Jacobian by D", "1/mm^3"},
        [LF_ADJOINT_MUS] = {"jmus", "adjoint Jacobian by -mus", "1/mm"},
        [LF_ADJOINT_MUSP] = {"jmusp", "adjoint Jacobian by -mus'", "1/mm"},
    };
    const lf_run_params *run = &job->run;
    bool raw = run->scaling == LF_SCALE_NONE, energy = run->quantity == LF_ENERGY;
    if (content == CONTENT_SURFACE)
        return (quantity_words){"dref", "light that left by each face",
                                run->scaling == LF_SCALE_ALL ? scaled[LF_ENERGY].unit
                                                             : "photon weights"};
    if (job->product_count) return products[job->products[content == CONTENT_SECOND]];
    quantity_words words = scaled[run->quantity];
    if (raw && job_retraces(job)) {
        words.name = "raw sums over detected photons";
        words.unit = "weights and scene units";
    } else if (raw) {
        words.name = energy ? "raw absorbed weight" : "raw weighted path";
        words.unit = energy ? "photon weights" : "scene units";
    }
    return words;
}

const char *output_support(const lf_reading *reading)
{
    if (!reading->photons) return "none";
    return reading->effective_photons >= LF_FEW_PHOTONS ? "enough" : "few";
}

const job_field *output_field(const photon_output *output)
{
    return &output->results->fields[output->content];
}

size_t output_layers(const lf_field_shape *shape)
{
    return shape->detectors * shape->sources * shape->parts;
}

void output_copy_unshared(const job_field *field, size_t first, size_t count, value_type type,
                          void *values)
{
    size_t patterns = field->shape.patterns;
    size_t run = field->count / patterns / output_layers(&field->shape);
    for (size_t i = 0; i < count; i++) {
        size_t block = (first + i) / run, place = (first + i) % run;
        float value = field->values[(block / patterns * run + place) * patterns + block % patterns];
        if (type == VALUE_DOUBLE)
            ((double *)values)[i] = value;
        else
            ((float *)values)[i] = value;
    }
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
    output_image image = {.size = {info->cells[0], 1, 1, 1}, .cell_mm = {1, 1, 1}};
    image.grid = info->basis == LF_BASIS_GRID && output->content != CONTENT_SURFACE;
    for (int axis = 0; image.grid && axis < 3; axis++) {
        image.size[axis] = info->cells[axis];
        image.cell_mm[axis] = info->cell_edges[axis] * job->scene.unit_mm;
        image.corner_mm[axis] = info->low[axis] * job->scene.unit_mm;
    }
    image.frame = job->frame;
    if (!nii_frame_is_given(&job->frame)) {
        image.frame = (nii_frame){NIFTI_UNITS_MM, .handedness = 1};
        memcpy(image.frame.step, image.cell_mm, sizeof image.cell_mm);
    }
    if (job->dump_mask) {
        image.values = output_marked_labels(output);
        snprintf(image.description, sizeof image.description, "Lightfast: labels");
        return image;
    }
    const job_field *field = output_field(output);
    if (output->content == CONTENT_SURFACE) image.size[0] = field->shape.cells[0];
    image.size[3] = field->shape.gates * field->shape.patterns * output_layers(&field->shape);
    bool wide = job->dialect == DIALECT_MMC && output->content != CONTENT_IMAGE;
    image.values = (array_view){wide ? VALUE_DOUBLE : VALUE_FLOAT, field->count, field->values,
                                wide ? widen : nullptr};
    quantity_words words = output_quantity(job, output->content);
    snprintf(image.description, sizeof image.description, "Lightfast: %s%s in %s",
             output->content == CONTENT_ERRORS ? "standard error of " : "", words.name, words.unit);
    return image;
}

lf_status mc2_write(FILE *stream, photon_output *output, lf_error *err)
{
    output_image image = output_describe_image(output);
    return array_write(stream, &image.values, err);
}

static size_t group_width(const lf_scene *scene, const lf_result *result, unsigned flag)
{
    if (!(result->columns & flag)) return 0;
    if (flag & (LF_COLUMN_DETECTOR | LF_COLUMN_WEIGHT)) return 1;
    if (flag & (LF_COLUMN_POSITION | LF_COLUMN_DIRECTION)) return 3;
    return lf_scene_describe(scene)->recorded_media;
}

column_span output_columns(const lf_scene *scene, const lf_result *result, unsigned flag)
{
    column_span span = {.width = group_width(scene, result, flag)};
    for (unsigned earlier = 1; earlier < flag; earlier *= 2)
        span.first += group_width(scene, result, earlier);
    return span;
}

static void fill_seeds(const array_view *array, size_t first, size_t count, void *values)
{
    const lf_arrival *arrivals = array->source;
    for (size_t i = first; i < first + count; i++)
        ((uint8_t *)values)[i - first] =
            ((const uint8_t *)&arrivals[i / sizeof(lf_ticket)].ticket)[i % sizeof(lf_ticket)];
}

array_view output_seeds(const lf_result *result, size_t first, size_t count)
{
    return (array_view){VALUE_UINT8, count * sizeof(lf_ticket),
                        count ? result->arrivals + first : nullptr, fill_seeds};
}

void output_waypoint(const photon_output *output, size_t index, uint32_t words[POINT_COLUMNS])
{
    const lf_waypoint *point = &output->results->trajectories.points[index];
    const float *at = point->position;
    const uint32_t source = job_source_count(output->job) > 1 ? point->source + 1 : 0;
    const float reals[] = {at[0], at[1], at[2], point->weight, (float)source};
    bool mmc = output->job->dialect == DIALECT_MMC;
    words[0] = (uint32_t)point->photon + !mmc; /* MCX counts them from 1, and MMC from 0. */
    memcpy(words + 1, reals, sizeof reals);
    if (mmc) words[POINT_COLUMNS - 1] = point->element + 1;
}

size_t output_media_count(const photon_output *output)
{
    size_t recorded = lf_scene_describe(output->scene)->recorded_media;
    size_t listed = output->job->scene.media_count;
    return recorded || !listed ? recorded : listed - 1;
}

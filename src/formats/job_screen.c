/* MMC's wide-field detector as a screen of pixels: its image, and its pattern in a replay. */
#include "formats/job_loader.h"
#include "formats/job_simulate.h"
#include "formats/output.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PIXELS = 65536 }; /* Along one side. */

static lf_status read_side(const option_value *value, job_screen *screen, int side, lf_error *err)
{
    double numbers[4];
    lf_status status = value->given
                           ? json_vector_read(value->tree, numbers, 4, 4, err)
                           : FAIL(err, LF_ERR_INPUT, "is missing; the detector's pixels need it");
    if (!status && !(numbers[3] >= 1 && numbers[3] <= MOST_PIXELS))
        status =
            FAIL(err, LF_ERR_INPUT, "its fourth number must count 1 to %d pixels", MOST_PIXELS);
    if (status) return option_blame(value, status, err);
    screen->pixels[side] = (size_t)numbers[3];
    screen->extent[0] += numbers[0];
    screen->extent[1] += numbers[1];
    return LF_OK;
}

static lf_status read_pattern(job_loader *loader, job_screen *screen, lf_error *err)
{
    json_array weights = {};
    lf_status status = job_read_weights(loader, loader->given.screen_pattern.tree, &weights, err);
    if (!status && weights.rank > 1) status = json_array_reorder(&weights, true, err);
    if (!status) status = json_array_to_floats(&weights, err);
    screen->pattern = weights.data;
    if (status || weights.count == screen->pixels[0] * screen->pixels[1]) return status;
    return FAIL(err, LF_ERR_INPUT, "has %zu values, but the detector has %zu x %zu pixels",
                weights.count, screen->pixels[0], screen->pixels[1]);
}

lf_status job_read_screen(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    job_screen *screen = &job->screen;
    bool patterned = given->screen_pattern.given && job_retraces(job);
    if (given->screen_pattern.given && !patterned)
        job_note(job, "ignored the detector's pattern: it weights only retraced output");
    if (!patterned && !screen->save_image) return LF_OK;
    if (screen->save_image && job->scene.source.pattern_sets > 1) {
        error_set(err, "one image cannot hold shared patterns; -x 1 saves each photon's exit");
        return option_blame(&given->save_exit, LF_ERR_INPUT, err);
    }
    if (!job->scene.detector_count) {
        error_set(err, "is missing; its Pos is the corner of the detector's pixels");
        return option_blame(&given->detectors, LF_ERR_INPUT, err);
    }
    lf_status status = read_side(&given->screen_param1, screen, 0, err);
    if (!status) status = read_side(&given->screen_param2, screen, 1, err);
    if (status) return status;
    for (int axis = 0; axis < 2; axis++) {
        screen->corner[axis] = job->scene.detectors[0].position[axis];
        if (isnormal(screen->extent[axis])) continue;
        error_set(err, "added to DetParam2 it must span both x and y");
        return option_blame(&given->screen_param1, LF_ERR_INPUT, err);
    }
    if (!patterned) return LF_OK;
    return option_blame(&given->screen_pattern, read_pattern(loader, screen, err), err);
}

/* Finds where a recorded photon left, unless that is off the screen. */
static bool find_pixel(const job_screen *screen, const lf_scene *scene, const lf_result *result,
                       size_t row, size_t *pixel)
{
    const float *point = result->records + row * result->record_width +
                         output_columns(scene, result, LF_COLUMN_POSITION).first;
    *pixel = 0;
    for (int axis = 1; axis >= 0; axis--) {
        double share = (point[axis] - screen->corner[axis]) / screen->extent[axis];
        if (!(share >= 0 && share < 1)) return false;
        *pixel = *pixel * screen->pixels[axis] + (size_t)(share * (double)screen->pixels[axis]);
    }
    return true;
}

float job_screen_factor(const photon_job *job, const lf_scene *scene, const lf_result *result,
                        size_t row)
{
    size_t pixel;
    return find_pixel(&job->screen, scene, result, row, &pixel) ? job->screen.pattern[pixel] : 0;
}

lf_status job_screen_image(const photon_job *job, const lf_scene *scene, job_results *results,
                           lf_error *err)
{
    const lf_result *result = results->result;
    const size_t *pixels = job->screen.pixels, gates = job->scene.gate_count;
    size_t count = pixels[0] * pixels[1] * gates, pixel;
    double *sums = calloc(count, sizeof *sums);
    results->image = sums ? malloc(count * sizeof *results->image) : nullptr;
    for (size_t row = 0; results->image && row < result->record_count; row++) {
        const lf_arrival *arrival = &result->arrivals[row];
        double gate = (arrival->time_s - job->scene.gate_start_s) / job->scene.gate_width_s;
        if (gate >= 0 && find_pixel(&job->screen, scene, result, row, &pixel))
            sums[(size_t)fmin(gate, (double)gates - 1) * pixels[0] * pixels[1] + pixel] +=
                arrival->weight;
    }
    for (size_t i = 0; results->image && i < count; i++)
        results->image[i] = (float)sums[i];
    free(sums);
    if (!results->image) return FAIL(err, LF_ERR_MEMORY, "no memory for the detector's image");
    results->fields[CONTENT_IMAGE] =
        (job_field){results->image, {1, {pixels[0], pixels[1], 1}, gates, 1, 1, 1}, count};
    return LF_OK;
}

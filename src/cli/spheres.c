/* lightfast spheres. The frames are read twice: first to find one camera and one colour scale for
 * all of them, and any fault before a picture is begun; then to be drawn. */
#include "cli/spheres.h"

#include "base/error.h"
#include "base/file.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/overlap.h"
#include "cli/picture_set.h"
#include "cli/progress.h"

#include <stdlib.h>

typedef struct spheres_run {
    spheres_request request;
    lf_device *device;
    particle_file *file;
    particle_style *style;
    particle_frame frame;
    lf_camera camera;
    picture_set pictures;
    progress_bar bar;
    lf_placement_report placement;
    size_t most_spheres, most_bytes;
    double read_ms, build_ms, trace_ms, write_ms;
} spheres_run;

static lf_status choose_frames(spheres_run *run, lf_error *err)
{
    frame_range range = run->request.frames;
    const char *input = run->request.input;
    size_t count, enough = range.first < 0 || range.last < 0 ? SIZE_MAX : (size_t)range.last + 1;
    lf_status status = particles_count(run->file, enough, &count, err);
    if (status) return status;
    long first = range.first < 0 ? range.first + (long)count : range.first;
    long last = range.last < 0 ? range.last + (long)count : range.last;
    if (first < 0 || last < 0 || last >= (long)count || (range.last < 0 && first >= (long)count))
        return FAIL(err, LF_ERR_INPUT, "--frames: %s has only frames 0 to %zu", input, count - 1);
    if (first > last) return FAIL(err, LF_ERR_INPUT, "--frames: the first comes after the last");
    run->pictures.first = (size_t)first;
    run->pictures.step = (size_t)range.step;
    run->pictures.count = (size_t)((last - first) / range.step + 1);
    if (run->pictures.count > MOST_PICTURES)
        return FAIL(err, LF_ERR_INPUT,
                    "%s: %zu frames are past the limit of %d; choose some with --frames", input,
                    run->pictures.count, MOST_PICTURES);
    return run->pictures.count > 1 ? picture_set_check(&run->pictures, input, err) : LF_OK;
}

static lf_status read_frame(spheres_run *run, size_t picture, lf_error *err)
{
    const spheres_flags *f = &run->request.flags;
    size_t index = run->pictures.first + picture * run->pictures.step;
    lf_status status = run->file ? particles_read(run->file, index, &run->frame, err)
                                 : particles_random((size_t)f->random.number,
                                                    (uint64_t)f->seed.number, &run->frame, err);
    if (status) return status;
    status = style_size(run->style, &run->frame, err);
    if (status) error_prefix(err, "%s", run->request.input);
    return status;
}

static lf_status survey(spheres_run *run, lf_error *err)
{
    const spheres_request *request = &run->request;
    double aspect = (double)request->render.width / request->render.height;
    lf_framing framing = {};
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < run->pictures.count; i++) {
        status = read_frame(run, i, err);
        lf_particles particles = frame_particles(&run->frame);
        if (status || !particles.count) continue;
        if (!framing.count) spheres_point_camera(request, &particles, &run->camera);
        status = lf_camera_fit(&run->camera, &particles, aspect, &framing, err);
    }
    for (style_list i = 0; !status && i < STYLE_LISTS; i++)
        status = option_blame(&request->flags.lists[i], style_check_used(run->style, i, err), err);
    if (!status && !framing.count)
        return FAIL(err, LF_ERR_INPUT, "%s: there are no particles to draw",
                    request->input ? request->input : "--hide");
    spheres_adjust_camera(request, &run->camera);
    return status;
}

static lf_status prepare_input(void *shared, lf_error *err)
{
    spheres_run *run = shared;
    const spheres_request *request = &run->request;
    double start = system_now_ms();
    run->style = style_new(&request->style);
    lf_status status = run->style ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory to start");
    if (!status && request->input)
        status = particles_open(request->input, &request->reading, &run->file, err);
    if (!status && run->file) status = choose_frames(run, err);
    if (!status) status = survey(run, err);
    run->read_ms = system_now_ms() - start;
    return status;
}

static lf_status open_device(void *shared, lf_error *err)
{
    spheres_run *run = shared;
    const spheres_request *request = &run->request;
    return lf_device_open(request->flags.device.text, request->reading.threads, &run->device, err);
}

static lf_status start(spheres_run *run, lf_error *err)
{
    overlap_outcome o = overlap_both(run, prepare_input, open_device, err);
    return o.first ? o.first : o.second;
}

static bool show_progress(void *user, uint64_t done, uint64_t all)
{
    spheres_run *run = user;
    return progress_update(&run->bar, run->pictures.written * all + done,
                           run->pictures.count * all);
}

/* Adds the time since *mark to a total, and moves the mark. */
static void lap(double *mark, double *total)
{
    double now = system_now_ms();
    *total += now - *mark;
    *mark = now;
}

static lf_status draw_next(spheres_run *run, void *pixels, lf_error *err)
{
    lf_render_params params = run->request.render;
    params.progress = show_progress;
    params.progress_user = run;
    if (run->pictures.written) params.tuning.mode = LF_TUNE_IF_WORTH; /* Retune only once. */
    double mark = system_now_ms();
    lf_status status =
        run->pictures.count > 1 ? read_frame(run, run->pictures.written, err) : LF_OK;
    if (status) return status;
    style_paint(run->style, &run->frame);
    lap(&mark, &run->read_ms);

    lf_particles particles = frame_particles(&run->frame);
    lf_spheres *scene;
    status = lf_spheres_create(run->device, &particles, &scene, err);
    if (status) return status;
    lap(&mark, &run->build_ms);
    if (particles.count > run->most_spheres) {
        run->most_spheres = particles.count;
        run->most_bytes = lf_spheres_bytes(scene);
    }
    status = lf_spheres_render(scene, &run->camera, &params, pixels, &run->placement, err);
    lf_spheres_free(scene);
    if (status) return status;
    run->trace_ms += run->placement.run_ms;

    mark = system_now_ms();
    raster image = {pixels, params.width, params.height,
                    params.background[3] ? RASTER_RGBX : RASTER_RGBA};
    status = picture_set_write(&run->pictures, &image, run->request.reading.threads, err);
    lap(&mark, &run->write_ms);
    return status;
}

static lf_status draw_all(spheres_run *run, lf_error *err)
{
    size_t bytes = (size_t)run->request.render.width * run->request.render.height * 4;
    void *pixels = pages_new(bytes);
    if (!pixels) return FAIL(err, LF_ERR_MEMORY, "no memory for the picture");
    pages_expect_dense(pixels, bytes);
    lf_status status = LF_OK;
    run->bar = progress_begin(false);
    interrupt_hold();
    while (!status && run->pictures.written < run->pictures.count) {
        status = show_progress(run, 0, 0) ? draw_next(run, pixels, err)
                                          : FAIL(err, LF_ERR_CANCELLED, "cancelled");
        if (fall_back_aloud(&run->device, status, err)) status = LF_OK;
    }
    progress_end(&run->bar, !status);
    status = picture_set_end(&run->pictures, status, err);
    interrupt_release(nullptr, 0);
    pages_free(pixels, bytes);
    return status;
}

static void print_summary(const spheres_run *run, double total_ms)
{
    const spheres_request *request = &run->request;
    const lf_device_info *device = lf_device_describe(run->device);
    size_t count = run->pictures.count;
    double range[2], guessed = style_guessed_radius(run->style);
    printf("Spheres   %s%zu, %s%s, %.1f bytes each\n", count > 1 ? "up to " : "", run->most_spheres,
           run->file ? "from " : "random", run->file ? particles_format(run->file) : "",
           (double)run->most_bytes / (double)run->most_spheres);
    if (guessed > 0)
        printf("Radius    %.3g where none is known, from the spacing; --radius sets it\n", guessed);
    if (style_range(run->style, range))
        printf("Colour    from %.6g (violet) to %.6g (yellow)\n", range[0], range[1]);
    printf("Device    %s, %s\n", device->id, device->name);
    if (*lf_device_note(run->device)) printf("Note      %s\n", lf_device_note(run->device));
    if (*run->placement.placement) printf("Placement %s\n", run->placement.placement);
    printf("Time      %.0f ms: read %.1f, build %.1f, trace %.1f, write %.1f\n", total_ms,
           run->read_ms, run->build_ms, run->trace_ms, run->write_ms);
    printf("Wrote     ");
    print_text(stdout, picture_set_name(&run->pictures, 0).text);
    if (count > 1) printf(" and %zu more", count - 1);
    printf(", %ux%u\n", request->render.width, request->render.height);
}

static lf_status run_request(spheres_run *run, lf_error *err)
{
    double begun = system_now_ms();
    const char *output = run->request.flags.output.text;
    interrupt_install();
    run->pictures = (picture_set){.path = output, .count = 1};
    lf_status status = picture_set_check(&run->pictures, run->request.input, err);
    if (!status) status = start(run, err);
    if (!status) status = draw_all(run, err);
    bool quiet = run->request.flags.quiet.number != 0 || file_is_same(output, "/dev/stdout");
    if (!status && !quiet) print_summary(run, system_now_ms() - begun);
    particles_free(&run->frame);
    particles_close(run->file);
    free(run->style);
    lf_device_close(run->device);
    return status;
}

int spheres_command(int argc, char **argv)
{
    spheres_run run = {};
    lf_error err;
    lf_status status = spheres_parse(argc, argv, &run.request, &err);
    if (!status && run.request.flags.help.given)
        spheres_print_help();
    else if (!status)
        status = run_request(&run, &err);
    return status ? print_error(&err) : EXIT_SUCCESS;
}

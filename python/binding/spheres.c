/* One picture of particles, from a file or from arrays. */
#include "binding.h"

#include "cli/spheres.h"
#include "formats/png_write.h"

/* A frame's arrays, which Python has checked. The last two are scratch. */
enum { POSITIONS, NUMBERS, ELEMENTS = NUMBERS + PARTICLE_NUMBERS, RADII, COLOURS, COLUMNS };

static bool hold_frame(PyObject *columns, held_array *held, particle_frame *frame)
{
    for (int i = 0; i < COLUMNS; i++) {
        PyObject *column = PyList_GetItem(columns, i);
        if (!column || !hold_bytes(column, &held[i])) return false;
    }
    *frame = (particle_frame){.count = held[RADII].array.length / sizeof(float),
                              .positions = held[POSITIONS].array.data,
                              .names[PARTICLE_ELEMENT] = held[ELEMENTS].array.data,
                              .radii = held[RADII].array.data,
                              .colours = held[COLOURS].array.data};
    for (int n = 0; n < PARTICLE_NUMBERS; n++)
        frame->numbers[n] = held[NUMBERS + n].array.data;
    return true;
}

static lf_status read_frame(const spheres_request *request, particle_frame *frame, lf_error *err)
{
    const spheres_flags *f = &request->flags;
    if (f->random.given)
        return particles_random((size_t)f->random.number, (uint64_t)f->seed.number, frame, err);
    particle_file *file;
    size_t count = 0;
    long wanted = request->frames.first;
    lf_status status = particles_open(request->input, &request->reading, &file, err);
    if (!status)
        status = particles_count(file, wanted < 0 ? SIZE_MAX : (size_t)wanted + 1, &count, err);
    size_t index = (size_t)wanted + (wanted < 0 ? count : 0);
    if (!status && index >= count)
        status = FAIL(err, LF_ERR_INPUT, "frame: %s has only frames 0 to %zu", request->input,
                      count - 1);
    if (!status) status = particles_read(file, index, frame, err);
    particles_close(file);
    return status;
}

static lf_status dress(const spheres_request *request, particle_frame *frame, lf_error *err)
{
    particle_style *style = style_new(&request->style);
    if (!style) return FAIL(err, LF_ERR_MEMORY, "no memory to start");
    lf_status status = style_size(style, frame, err);
    for (style_list i = 0; !status && i < STYLE_LISTS; i++)
        status = option_blame(&request->flags.lists[i], style_check_used(style, i, err), err);
    if (!status && !frame->count)
        status = FAIL(err, LF_ERR_INPUT, "there are no particles to draw");
    if (!status) style_paint(style, frame);
    free(style);
    return status;
}

static lf_status draw(seat *s, spheres_request *request, lf_particles particles, void *pixels,
                      lf_placement_report *report)
{
    lf_render_params *params = &request->render;
    params->progress = seat_progress;
    params->progress_user = s;
    lf_spheres *scene;
    lf_status status = lf_spheres_create(s->device, &particles, &scene, &s->err);
    if (status) return status;
    lf_camera camera;
    spheres_point_camera(request, &particles, &camera);
    status = lf_camera_fit(&camera, &particles, (double)params->width / params->height, nullptr,
                           &s->err);
    spheres_adjust_camera(request, &camera);
    if (!status) status = lf_spheres_render(scene, &camera, params, pixels, report, &s->err);
    lf_spheres_free(scene);
    return status;
}

/* It reads a frame unless one is given. */
static PyObject *picture_of(spheres_request *request, particle_frame *given, PyObject *progress)
{
    uint32_t width = request->render.width, height = request->render.height;
    PyObject *pixels = PyByteArray_FromStringAndSize(nullptr, (Py_ssize_t)4 * width * height);
    if (!pixels) return nullptr;
    void *data = PyByteArray_AsString(pixels);
    particle_frame read = {}, *frame = given ? given : &read;
    lf_placement_report report;
    seat *s = seat_begin_on(request->flags.device.text, request->reading.threads, progress);
    if (s && !given) s->status = read_frame(request, frame, &s->err);
    if (s && !s->status) s->status = dress(request, frame, &s->err);
    for (bool due = s && !s->status; due; due = seat_falls_back(s))
        s->status = draw(s, request, frame_particles(frame), data, &report);
    particles_free(&read);
    if (s && seat_end(s))
        return Py_BuildValue("NIIN", pixels, width, height, placement_fields(&report, s->device));
    Py_DecRef(pixels);
    return nullptr;
}

PyObject *py_spheres(PyObject *arguments)
{
    words line;
    PyObject *columns, *progress;
    if (!PyArg_ParseTuple(arguments, "O&OO", read_words, &line, &columns, &progress))
        return nullptr;
    spheres_request request;
    lf_error err;
    lf_status status = spheres_parse(line.count, line.each, &request, &err);
    if (status) return raise_failure(status, &err);
    if (columns == Py_None) return picture_of(&request, nullptr, progress);

    held_array held[COLUMNS] = {};
    particle_frame frame;
    PyObject *result =
        hold_frame(columns, held, &frame) ? picture_of(&request, &frame, progress) : nullptr;
    release(held, COLUMNS);
    return result;
}

static lf_status write_png(FILE *stream, void *image, lf_error *err)
{
    return png_write(stream, image, 0, err);
}

PyObject *py_png(PyObject *arguments)
{
    held_array held = {};
    raster image = {.kind = RASTER_RGBA};
    PyObject *png = nullptr;
    if (PyArg_ParseTuple(arguments, "O&II", hold_bytes, &held, &image.width, &image.height)) {
        image.pixels = held.array.data;
        png = written_by(write_png, &image);
    }
    release(&held, 1);
    return png;
}

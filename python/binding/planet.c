/* A planet's heights, and its map. */
#include "binding.h"

#include "cli/planet.h"
#include "formats/planet_write.h"

static bool read_flags(words *line, planet_flags *flags)
{
    lf_error err;
    lf_status status = planet_flags_parse(line->count, line->each, flags, &err);
    if (status) raise_failure(status, &err);
    return !status;
}

static PyObject *heights_of(const planet_flags *f, lf_array points, PyObject *progress)
{
    size_t count = points.data ? points.length / 3 : (size_t)f->width * f->height;
    PyObject *heights =
        PyByteArray_FromStringAndSize(nullptr, (Py_ssize_t)(count * sizeof(int32_t)));
    if (!heights) return nullptr;
    int32_t *data = (int32_t *)PyByteArray_AsString(heights);
    const common_flags *common = &f->common;
    lf_placement_report report;
    seat *s = seat_begin_on(common->device.text, (unsigned)common->threads.number, progress);
    lf_planet_params params = {.size = sizeof params,
                               .seed = (uint64_t)f->seed.number,
                               .planes = (uint32_t)f->planes.number,
                               .brute_force = f->brute_force.number != 0,
                               .tuning = {common->retune.number ? LF_TUNE_AGAIN : LF_TUNE_IF_WORTH,
                                          common->pin.text, nullptr},
                               .progress = seat_progress,
                               .progress_user = s};
    for (bool due = s; due; due = seat_falls_back(s))
        s->status =
            points.data
                ? lf_planet_points(s->device, &params, points.data, count, data, &report, &s->err)
                : lf_planet_map(s->device, &params, f->width, f->height, data, &report, &s->err);
    if (s && seat_end(s))
        return Py_BuildValue("NIN", heights, f->width, placement_fields(&report, s->device));
    Py_DecRef(heights);
    return nullptr;
}

PyObject *py_planet(PyObject *arguments)
{
    words line;
    held_array points = {};
    planet_flags flags;
    PyObject *progress, *result = nullptr;
    if (PyArg_ParseTuple(arguments, "O&O&O", read_words, &line, hold_numbers, &points, &progress) &&
        read_flags(&line, &flags))
        result = heights_of(&flags, points.array, progress);
    release(&points, 1);
    return result;
}

typedef struct flooded_map {
    terrain map;
    double ocean;
} flooded_map;

static lf_status write_map(FILE *stream, void *user, lf_error *err)
{
    flooded_map *m = user;
    terrain *t = &m->map;
    lf_status status = lf_planet_flood(t->heights, t->width, t->height, m->ocean, &t->sea, err);
    return status ? status : planet_write_map(stream, t, err);
}

PyObject *py_planet_picture(PyObject *arguments)
{
    words line;
    held_array heights = {};
    planet_flags f;
    flooded_map m = {};
    PyObject *png = nullptr;
    if (PyArg_ParseTuple(arguments, "O&O&II", read_words, &line, hold_numbers, &heights,
                         &m.map.width, &m.map.height) &&
        read_flags(&line, &f)) {
        m.map.heights = heights.array.data;
        m.map.planes = (uint32_t)f.planes.number;
        m.map.threads = (unsigned)f.common.threads.number;
        m.ocean = f.ocean.number;
        png = written_by(write_map, &m);
    }
    release(&heights, 1);
    return png;
}

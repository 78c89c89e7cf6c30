/* take, interp and bincount. */
#include "binding.h"

typedef struct place {
    const char *device;
    unsigned threads;
} place;

static seat *begin(lf_lookup_job job, place where, size_t items, size_t entries)
{
    const char *named = getenv("LIGHTFAST_DEVICE");
    if (!where.device && !(named && *named))
        where.device = lf_lookup_device(job, items, entries, where.threads);
    return seat_begin_on(where.device, where.threads, Py_None);
}

/* Gives the seat a lookup, on the first device that can have one. */
static bool is_ready(seat *s)
{
    lf_lookup_params params = {sizeof params, .progress = seat_progress, .progress_user = s};
    for (bool due = !s->lookup; due; due = seat_falls_back(s))
        s->status = lf_lookup_create(s->device, &params, &s->lookup, &s->err);
    return s->lookup;
}

static bool is_due_again(seat *s)
{
    return seat_falls_back(s) && is_ready(s);
}

static bool end(seat *s, held_array *held, size_t count)
{
    bool done = s && seat_end(s);
    release(held, count);
    return done;
}

static lf_array in_words(lf_array bytes, int shift)
{
    static const lf_scalar by_shift[] = {LF_UINT8, LF_UINT16, LF_UINT32, LF_UINT64};
    return (lf_array){bytes.data, bytes.length >> shift, by_shift[shift], bytes.on_device};
}

PyObject *py_take(PyObject *arguments)
{
    held_array held[3] = {};
    const lf_array *table = &held[0].array, *index = &held[1].array, *out = &held[2].array;
    size_t row_bytes;
    lf_index_mode mode;
    place where;
    seat *s = nullptr;
    if (PyArg_ParseTuple(arguments, "O&nO&iO&zI", hold_bytes, &held[0], &row_bytes, hold_numbers,
                         &held[1], &mode, hold_bytes, &held[2], &where.device, &where.threads))
        s = begin(LF_TAKE, where, index->length, table->length / (row_bytes ? row_bytes : 1));
    for (bool due = s && is_ready(s); due; due = is_due_again(s)) {
        int shift = __builtin_ctzll(row_bytes | (uintptr_t)table->data | (uintptr_t)out->data | 8);
        s->status = lf_take(s->lookup, in_words(*table, shift), row_bytes >> shift, *index, mode,
                            in_words(*out, shift), nullptr, &s->err);
    }
    return end(s, held, COUNT(held)) ? Py_NewRef(Py_None) : nullptr;
}

PyObject *py_interp(PyObject *arguments)
{
    held_array held[4] = {};
    const lf_array *x = &held[0].array, *xp = &held[1].array, *fp = &held[2].array;
    PyObject *left, *right;
    place where;
    double ends[2] = {};
    if (PyArg_ParseTuple(arguments, "O&O&O&OOO&zI", hold_numbers, &held[0], hold_numbers, &held[1],
                         hold_numbers, &held[2], &left, &right, hold_numbers, &held[3],
                         &where.device, &where.threads)) {
        if (left != Py_None) ends[0] = PyFloat_AsDouble(left);
        if (right != Py_None && !PyErr_Occurred()) ends[1] = PyFloat_AsDouble(right);
    }
    seat *s = PyErr_Occurred() ? nullptr : begin(LF_INTERP, where, x->length, xp->length);
    for (bool due = s && is_ready(s); due; due = is_due_again(s)) {
        lf_curve curve = {*xp, *fp, left == Py_None ? nullptr : &ends[0],
                          right == Py_None ? nullptr : &ends[1]};
        s->status = lf_interp(s->lookup, *x, curve, held[3].array, nullptr, &s->err);
    }
    return end(s, held, COUNT(held)) ? Py_NewRef(Py_None) : nullptr;
}

/* Without bins it gives their number. */
PyObject *py_bincount(PyObject *arguments)
{
    held_array held[3] = {};
    const lf_array *index = &held[0].array, *weights = &held[1].array, *bins = &held[2].array;
    place where;
    seat *s = nullptr;
    size_t length = 0;
    if (PyArg_ParseTuple(arguments, "O&O&O&zI", hold_numbers, &held[0], hold_numbers, &held[1],
                         hold_numbers, &held[2], &where.device, &where.threads))
        s = begin(LF_BINCOUNT, where, index->length, bins->length);
    for (bool due = s && is_ready(s); due; due = is_due_again(s)) {
        if (s->device != s->first && bins->data) memset(bins->data, 0, (size_t)held[2].buffer.len);
        s->status = bins->data ? lf_bincount(s->lookup, *index, weights->data ? weights : nullptr,
                                             *bins, nullptr, &s->err)
                               : lf_bincount_length(s->lookup, *index, &length, nullptr, &s->err);
    }
    return end(s, held, COUNT(held)) ? PyLong_FromSize_t(length) : nullptr;
}

/* take, interp and bincount. */
#include "binding.h"

typedef struct place {
    const char *device;
    unsigned threads;
} place;

static worker *begin(lf_lookup_job job, place where, size_t items, size_t entries)
{
    const char *named = getenv("LIGHTFAST_DEVICE");
    if (!where.device && !(named && *named))
        where.device = lf_lookup_device(job, items, entries, where.threads);
    worker *w = worker_begin_on(where.device, where.threads, Py_None);
    if (!w || w->lookup) return w;
    lf_lookup_params params = {sizeof params, .progress = worker_progress, .progress_user = w};
    w->status = lf_lookup_create(w->device, &params, &w->lookup, &w->err);
    if (!w->status) return w;
    worker_end(w);
    return NULL;
}

static bool end(worker *w, held_array *held, size_t count)
{
    bool done = w && worker_end(w);
    release(held, count);
    return done;
}

static lf_array in_words(lf_array bytes, int shift)
{
    static const lf_scalar by_shift[] = {LF_UINT8, LF_UINT16, LF_UINT32, LF_UINT64};
    return (lf_array){bytes.data, bytes.length >> shift, by_shift[shift], bytes.on_device};
}

PyObject *py_take(PyObject *module, PyObject *arguments)
{
    (void)module;
    held_array held[3] = {0};
    const lf_array *table = &held[0].array, *index = &held[1].array, *out = &held[2].array;
    size_t row_bytes;
    lf_index_mode mode;
    place where;
    worker *w = NULL;
    if (PyArg_ParseTuple(arguments, "O&nO&iO&zI", hold_bytes, &held[0], &row_bytes, hold_numbers,
                         &held[1], &mode, hold_bytes, &held[2], &where.device, &where.threads))
        w = begin(LF_TAKE, where, index->length, table->length / (row_bytes ? row_bytes : 1));
    if (w) {
        int shift = __builtin_ctzll(row_bytes | (uintptr_t)table->data | (uintptr_t)out->data | 8);
        w->status = lf_take(w->lookup, in_words(*table, shift), row_bytes >> shift, *index, mode,
                            in_words(*out, shift), NULL, &w->err);
    }
    return end(w, held, COUNT(held)) ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_interp(PyObject *module, PyObject *arguments)
{
    (void)module;
    held_array held[4] = {0};
    const lf_array *x = &held[0].array, *xp = &held[1].array, *fp = &held[2].array;
    PyObject *left, *right;
    place where;
    double ends[2] = {0};
    if (PyArg_ParseTuple(arguments, "O&O&O&OOO&zI", hold_numbers, &held[0], hold_numbers, &held[1],
                         hold_numbers, &held[2], &left, &right, hold_numbers, &held[3],
                         &where.device, &where.threads)) {
        if (left != Py_None) ends[0] = PyFloat_AsDouble(left);
        if (right != Py_None && !PyErr_Occurred()) ends[1] = PyFloat_AsDouble(right);
    }
    worker *w = PyErr_Occurred() ? NULL : begin(LF_INTERP, where, x->length, xp->length);
    if (w) {
        lf_curve curve = {*xp, *fp, left == Py_None ? NULL : &ends[0],
                          right == Py_None ? NULL : &ends[1]};
        w->status = lf_interp(w->lookup, *x, curve, held[3].array, NULL, &w->err);
    }
    return end(w, held, COUNT(held)) ? Py_NewRef(Py_None) : NULL;
}

/* Without bins it gives their number. */
PyObject *py_bincount(PyObject *module, PyObject *arguments)
{
    (void)module;
    held_array held[3] = {0};
    const lf_array *index = &held[0].array, *weights = &held[1].array, *bins = &held[2].array;
    place where;
    worker *w = NULL;
    size_t length = 0;
    if (PyArg_ParseTuple(arguments, "O&O&O&zI", hold_numbers, &held[0], hold_numbers, &held[1],
                         hold_numbers, &held[2], &where.device, &where.threads))
        w = begin(LF_BINCOUNT, where, index->length, bins->length);
    if (w && !bins->data) {
        w->status = lf_bincount_length(w->lookup, *index, &length, NULL, &w->err);
    } else if (w) {
        w->status =
            lf_bincount(w->lookup, *index, weights->data ? weights : NULL, *bins, NULL, &w->err);
    }
    return end(w, held, COUNT(held)) ? PyLong_FromSize_t(length) : NULL;
}

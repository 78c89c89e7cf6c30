/* Values that cross between Python and C. */
#include "binding.h"

PyObject *new_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

void append(PyObject **list, PyObject *item)
{
    if (!*list || !item || PyList_Append(*list, item)) Py_CLEAR(*list);
    Py_DecRef(item);
}

PyObject *raise_failure(lf_status status, const lf_error *err)
{
    PyObject *kind = status == LF_ERR_INPUT         ? PyExc_ValueError
                     : status == LF_ERR_UNSUPPORTED ? PyExc_NotImplementedError
                     : status == LF_ERR_IO          ? PyExc_OSError
                     : status == LF_ERR_MEMORY      ? PyExc_MemoryError
                                                    : PyExc_RuntimeError;
    return PyErr_Format(kind, "%s", err->message);
}

bool scalar_of(const Py_buffer *buffer, lf_scalar *scalar)
{
    const char *code = buffer->format + strspn(buffer->format, "@=<");
    bool integer = code[0] && !code[1] && strchr("bhilq?BHILQ", *code);
    if (integer)
        *scalar = (lf_scalar)(LF_INT8 + 2 * __builtin_ctzll(buffer->itemsize) + (*code < 'a'));
    else if (!strcmp(code, "f") || !strcmp(code, "d"))
        *scalar = *code == 'f' ? LF_FLOAT32 : LF_FLOAT64;
    else
        return PyErr_Format(PyExc_TypeError, "an array of \"%s\" does not hold real numbers",
                            buffer->format);
    return true;
}

static bool hold(PyObject *object, held_array *held, bool typed)
{
    lf_array *a = &held->array;
    if (object == Py_None) return true;
    if (PyTuple_Check(object)) {
        unsigned long long address;
        if (!PyArg_ParseTuple(object, "Kni", &address, &a->length, &a->scalar)) return false;
        memcpy(&a->data, &address, sizeof a->data);
        a->on_device = true;
        if (!typed) *a = (lf_array){a->data, a->length * lf_scalar_size(a->scalar), LF_UINT8, true};
        return true;
    }
    if (PyObject_GetBuffer(object, &held->buffer, PyBUF_ND | (typed ? PyBUF_FORMAT : 0)))
        return false;
    *a = (lf_array){held->buffer.buf, (size_t)held->buffer.len, LF_UINT8, false};
    if (!typed) return true;
    a->length /= (size_t)held->buffer.itemsize;
    return scalar_of(&held->buffer, &a->scalar);
}

int hold_numbers(PyObject *object, void *held)
{
    return hold(object, held, true);
}

int hold_bytes(PyObject *object, void *held)
{
    return hold(object, held, false);
}

void release(held_array *held, size_t count)
{
    for (size_t i = 0; i < count; i++)
        PyBuffer_Release(&held[i].buffer);
}

int read_words(PyObject *tuple, void *out)
{
    words *w = out;
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > MOST_WORDS) PyErr_SetString(PyExc_ValueError, "there are too many options");
    for (w->count = 0; w->count < count && !PyErr_Occurred(); w->count++)
        PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, w->count), &w->each[w->count], nullptr);
    return !PyErr_Occurred();
}

typedef struct shared_memory {
    PyObject base;
    PyObject *owner;
    void *data;
    size_t bytes;
} shared_memory;

static PyTypeObject *shared_memory_type;

static int lend_memory(PyObject *self, Py_buffer *view, int flags)
{
    const shared_memory *memory = (shared_memory *)self;
    return PyBuffer_FillInfo(view, self, memory->data, (Py_ssize_t)memory->bytes, false, flags);
}

static void drop_memory(PyObject *self)
{
    Py_DecRef(((shared_memory *)self)->owner);
    PyObject_Free(self);
    Py_DecRef((PyObject *)shared_memory_type);
}

bool share_memory_prepare(void)
{
    static PyType_Slot slots[] = {
        {Py_bf_getbuffer, lend_memory}, {Py_tp_dealloc, drop_memory}, {0, nullptr}};
    static PyType_Spec spec = {"lightfast._native.Memory", sizeof(shared_memory), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    shared_memory_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return shared_memory_type;
}

PyObject *share_memory(PyObject *owner, const void *data, size_t bytes)
{
    if (!data) return Py_NewRef(Py_None);
    shared_memory *memory = PyObject_New(shared_memory, shared_memory_type);
    if (!memory) return nullptr;
    memory->owner = Py_NewRef(owner);
    memory->data = (void *)data;
    memory->bytes = bytes;
    return &memory->base;
}

PyObject *written_by(file_writer *write, void *user)
{
    char *data = nullptr;
    size_t size = 0;
    lf_error err;
    FILE *stream = open_memstream(&data, &size);
    if (!stream) return PyErr_NoMemory();
    PyThreadState *thread = PyEval_SaveThread();
    lf_status status = write(stream, user, &err);
    if ((ferror(stream) | fclose(stream)) && !status)
        status = FAIL(&err, LF_ERR_MEMORY, "no memory for the result");
    PyEval_RestoreThread(thread);
    PyObject *bytes =
        status ? raise_failure(status, &err) : PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
    free(data);
    return bytes;
}

PyObject *placement_fields(const lf_placement_report *report, const lf_device *device)
{
    static const char *const origins[] = {[LF_BY_DEFAULT] = "default",
                                          [LF_BY_PINS] = "pins",
                                          [LF_BY_CACHE] = "cache",
                                          [LF_BY_MEASUREMENT] = "measurement"};
    return Py_BuildValue("sssddd", lf_device_describe(device)->id, report->placement,
                         origins[report->origin], report->tune_ms, report->compile_ms,
                         report->run_ms);
}

/* Users' kernels. */
#include "binding.h"

#include <lightfast/emit.h>
#include <lightfast/why.h>

enum { MOST_PARAMETERS = 64 };
typedef enum kernel_action { KERNEL_RUN, KERNEL_WHY, KERNEL_EMIT } kernel_action;

static const char capsule_name[] = "lightfast.kernel";

static void drop_kernel(PyObject *capsule)
{
    lf_kernel_free(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *describe_parameter(const lf_parameter *p)
{
    static const char *const roles[] = {[LF_TABLE] = "TABLE",
                                        [LF_OUT] = "OUT",
                                        [LF_INOUT] = "INOUT",
                                        [LF_TALLY] = "TALLY",
                                        [LF_VALUE] = "VALUE"};
    PyObject *fields = PyList_New(0);
    for (const lf_field *f = p->type.fields; f < p->type.fields + p->type.field_count; f++)
        append(&fields, Py_BuildValue("sin", f->path, f->scalar, f->offset));
    return Py_BuildValue("sssnN", p->name, roles[p->role], p->type.name, p->type.size, fields);
}

PyObject *py_kernel_read(PyObject *arguments)
{
    const char *text, *file_name;
    if (!PyArg_ParseTuple(arguments, "ss", &text, &file_name)) return nullptr;
    lf_kernel *kernel;
    lf_error err;
    lf_status status = lf_kernel_create(text, file_name, &kernel, &err);
    if (status) return raise_failure(status, &err);

    size_t count;
    const lf_parameter *parameters = lf_kernel_parameters(kernel, &count);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; i < count; i++)
        append(&list, describe_parameter(&parameters[i]));
    return Py_BuildValue("NsN", PyCapsule_New(kernel, capsule_name, drop_kernel),
                         lf_kernel_name(kernel), list);
}

typedef struct kernel_call {
    const lf_kernel *kernel;
    kernel_action action;
    lf_dialect dialect;
    lf_kernel_params params;
    size_t count;
    lf_argument arguments[MOST_PARAMETERS];
    held_array held[MOST_PARAMETERS];
} kernel_call;

/* `arrays` is a list in the order of the parameters. */
static bool bind_arrays(kernel_call *c, PyObject *arrays)
{
    const lf_parameter *parameters = lf_kernel_parameters(c->kernel, &c->count);
    for (size_t i = 0; i < c->count; i++) {
        PyObject *array = PyList_GetItem(arrays, (Py_ssize_t)i);
        if (!array || !hold_bytes(array, &c->held[i])) return false;
        lf_array a = c->held[i].array;
        c->arguments[i] = (lf_argument){parameters[i].name, a.data,
                                        a.length / parameters[i].type.size, a.on_device};
    }
    return true;
}

static void run_with_fall_back(kernel_call *c, seat *s, lf_placement_report *report)
{
    do
        s->status = lf_kernel_run(s->device, c->kernel, c->arguments, c->count, &c->params, report,
                                  &s->err);
    while (!c->params.unchecked && seat_falls_back(s));
}

static PyObject *perform(kernel_call *c, seat *s)
{
    lf_placement_report report;
    lf_why *why = nullptr;
    char *text = nullptr;
    c->params.progress = seat_progress;
    c->params.progress_user = s;
    if (c->action == KERNEL_RUN)
        run_with_fall_back(c, s, &report);
    else if (c->action == KERNEL_WHY)
        s->status =
            lf_kernel_why(s->device, c->kernel, c->arguments, c->count, &c->params, &why, &s->err);
    else
        s->status = lf_kernel_emit(s->device, c->kernel, c->arguments, c->count, &c->params,
                                   c->dialect, &text, nullptr, &s->err);
    PyObject *result = nullptr;
    if (seat_end(s))
        result = why    ? why_forms(lf_kernel_name(c->kernel), s->device, why)
                 : text ? new_text(text)
                        : placement_fields(&report, s->device);
    lf_why_free(why);
    free(text);
    return result;
}

PyObject *py_kernel_call(PyObject *arguments)
{
    kernel_call c = {.params = LF_KERNEL_DEFAULTS};
    lf_tuning *tuning = &c.params.tuning;
    PyObject *capsule, *arrays, *progress;
    const char *device;
    unsigned threads;
    int unchecked, retune, no_tune;
    if (!PyArg_ParseTuple(arguments, "OiiKO!zI(zzppp)O", &capsule, &c.action, &c.dialect,
                          &c.params.items, &PyList_Type, &arrays, &device, &threads, &tuning->pins,
                          &tuning->tag, &retune, &no_tune, &unchecked, &progress))
        return nullptr;
    c.params.unchecked = unchecked;
    if (retune || no_tune) tuning->mode = no_tune ? LF_TUNE_NEVER : LF_TUNE_AGAIN;
    c.kernel = PyCapsule_GetPointer(capsule, capsule_name);
    seat *s =
        c.kernel && bind_arrays(&c, arrays) ? seat_begin_on(device, threads, progress) : nullptr;
    PyObject *result = s ? perform(&c, s) : nullptr;
    release(c.held, c.count);
    return result;
}

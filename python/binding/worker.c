/* The devices that are kept between calls. The GIL guards their list. */
#include "binding.h"

#include "base/system.h"

#include <strings.h>

static worker *workers;

/* A GPU's driver does not survive a fork: CUDA then fails, and OpenCL may hang. */
static enum { DRIVERS_UNUSED, DRIVERS_STARTED, DRIVERS_LOST } drivers;
static bool default_is_cpu;

/* Their devices are not closed, since that too would call the drivers. */
void workers_forget(void)
{
    workers = NULL;
    if (drivers) drivers = DRIVERS_LOST;
}

static bool start_drivers(void)
{
    if (drivers == DRIVERS_LOST) {
        PyErr_SetString(PyExc_RuntimeError,
                        "CUDA and OpenCL cannot be used after a fork from a process that had "
                        "started them; use multiprocessing's \"spawn\" method, or device=\"cpu\"");
        return false;
    }
    drivers = DRIVERS_STARTED;
    return true;
}

static worker *new_worker(const char *name, unsigned gpu, unsigned threads)
{
    worker *w = calloc(1, sizeof *w);
    char *copy = strdup(name);
    if (!w || !copy) {
        free(w);
        free(copy);
        PyErr_NoMemory();
        return NULL;
    }
    *w = (worker){.next = workers, .name = copy, .gpu = gpu, .threads = threads};
    return workers = w;
}

static worker *find_idle(const char *name, unsigned gpu, unsigned threads)
{
    for (worker *w = workers; w; w = w->next)
        if (!w->busy && w->gpu == gpu && w->threads == threads && !strcmp(w->name, name)) return w;
    return new_worker(name, gpu, threads);
}

worker *worker_begin(const photon_flags *choice, PyObject *progress)
{
    const char *name = choice->device ? choice->device : getenv("LIGHTFAST_DEVICE");
    bool by_default = !(name && *name) && !choice->gpu;
    worker *w = find_idle(name ? name : "", choice->gpu, choice->threads);
    if (!w) return NULL;

    photon_flags flags = *choice;
    if (!w->device) {
        if (by_default && (default_is_cpu || !system_may_have_gpu()))
            flags.device = "cpu";
        else if ((choice->gpu || strcasecmp(w->name, "cpu") != 0) && !start_drivers())
            return NULL;
    }
    w->busy = true;
    w->progress = progress;
    w->thread = PyEval_SaveThread();
    w->status = w->device ? LF_OK : photon_flags_open_device(&flags, &w->device, &w->err);
    if (!w->status) return w;
    worker_end(w);
    return NULL;
}

worker *worker_begin_on(const char *device, unsigned threads, PyObject *progress)
{
    return worker_begin(&(photon_flags){.device = device, .threads = threads}, progress);
}

bool worker_end(worker *w)
{
    PyEval_RestoreThread(w->thread);
    w->busy = false;
    if (w->device && !*w->name && !w->gpu) default_is_cpu = !lf_device_describe(w->device)->gpu;
    if (PyErr_Occurred()) return false;
    if (w->status) raise_failure(w->status, &w->err);
    return !w->status;
}

bool worker_progress(void *user, uint64_t done, uint64_t all)
{
    worker *w = user;
    PyEval_RestoreThread(w->thread);
    if (!PyErr_Occurred() && !PyErr_CheckSignals() && w->progress != Py_None)
        Py_DecRef(PyObject_CallFunction(w->progress, "KK", done, all));
    bool go_on = !PyErr_Occurred();
    w->thread = PyEval_SaveThread();
    return go_on;
}

PyObject *py_devices(PyObject *module, PyObject *arguments)
{
    (void)module, (void)arguments;
    if (!start_drivers()) return NULL;
    lf_device_info found[64];
    PyThreadState *thread = PyEval_SaveThread();
    size_t count = lf_device_list(found, COUNT(found), NULL);
    PyEval_RestoreThread(thread);

    PyObject *list = PyList_New(0);
    for (const lf_device_info *d = found; d < found + count; d++)
        append(&list, Py_BuildValue("sNNNNIK", d->id, new_text(d->name), new_text(d->driver),
                                    PyBool_FromLong(d->gpu), PyBool_FromLong(d->discrete), d->units,
                                    d->memory_bytes));
    return list;
}

/* The devices that are kept between calls. The GIL guards their list. */
#include "binding.h"

#include "base/system.h"
#include "cli/cli.h"
#include "cli/photon.h"

#include <strings.h>

static seat *seats;

/* A GPU's driver does not survive a fork: CUDA then fails, and OpenCL may hang. */
static enum { DRIVERS_UNUSED, DRIVERS_STARTED, DRIVERS_LOST } drivers;
static bool default_is_cpu;

/* Their devices are not closed, since that too would call the drivers. */
void seats_forget(void)
{
    seats = nullptr;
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

static seat *new_seat(const char *name, unsigned gpu, unsigned threads)
{
    seat *s = calloc(1, sizeof *s);
    char *copy = strdup(name);
    if (!s || !copy) {
        free(s);
        free(copy);
        PyErr_NoMemory();
        return nullptr;
    }
    *s = (seat){.next = seats, .name = copy, .gpu = gpu, .threads = threads};
    return seats = s;
}

static seat *find_idle(const char *name, unsigned gpu, unsigned threads)
{
    for (seat *s = seats; s; s = s->next)
        if (!s->busy && s->gpu == gpu && s->threads == threads && !strcmp(s->name, name)) return s;
    return new_seat(name, gpu, threads);
}

static lf_status open_devices(seat *s, photon_flags flags)
{
    photon_run run = {.flags = flags};
    lf_status status = photon_scale_open_devices(&run, &s->err);
    if (status) {
        lf_device_close(run.device);
        photon_scale_end(&run.scale, LF_OK, nullptr);
    } else {
        s->device = s->first = run.device;
        s->scale = run.scale;
    }
    return status;
}

static void move_to(seat *s, lf_device *device)
{
    if (device == s->device) return;
    lf_lookup_free(s->lookup);
    s->lookup = nullptr;
    s->device = device;
}

seat *seat_begin(const photon_flags *choice, bool takes_several, PyObject *progress)
{
    const char *name = choice->device ? choice->device : getenv("LIGHTFAST_DEVICE");
    bool by_default = !(name && *name) && !choice->gpu;
    seat *s = find_idle(name ? name : "", choice->gpu, choice->threads);
    if (!s) return nullptr;

    photon_flags flags = *choice;
    if (!s->device) {
        if (by_default && (default_is_cpu || !system_may_have_gpu()))
            flags.device = "cpu";
        else if ((choice->gpu || strcasecmp(s->name, "cpu") != 0) && !start_drivers())
            return nullptr;
    }
    s->busy = true;
    s->progress = progress;
    s->thread = PyEval_SaveThread();
    move_to(s, s->first); /* This call may fit where the last did not. */
    s->status = s->device ? LF_OK : open_devices(s, flags);
    if (!s->status && s->scale.more_device_count && !takes_several)
        s->status = FAIL(&s->err, LF_ERR_UNSUPPORTED, "only a photon run takes several devices");
    if (!s->status) return s;
    seat_end(s);
    return nullptr;
}

seat *seat_begin_on(const char *device, unsigned threads, PyObject *progress)
{
    return seat_begin(&(photon_flags){.device = device, .threads = threads}, false, progress);
}

bool seat_falls_back(seat *s)
{
    lf_device *next = s->device;
    if (!lf_device_fall_back(&next, s->status, &s->err)) return false;
    lf_error news = fall_back_news(s->device, next, &s->err);
    move_to(s, next);
    PyEval_RestoreThread(s->thread);
    bool go_on =
        !PyErr_Occurred() && !PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", news.message);
    s->thread = PyEval_SaveThread();
    return go_on;
}

bool seat_end(seat *s)
{
    PyEval_RestoreThread(s->thread);
    s->busy = false;
    if (s->device && !*s->name && !s->gpu) default_is_cpu = !lf_device_describe(s->first)->gpu;
    if (PyErr_Occurred()) return false;
    if (s->status) raise_failure(s->status, &s->err);
    return !s->status;
}

bool seat_progress(void *user, uint64_t done, uint64_t all)
{
    seat *s = user;
    PyEval_RestoreThread(s->thread);
    if (!PyErr_Occurred() && !PyErr_CheckSignals() && s->progress != Py_None)
        Py_DecRef(PyObject_CallFunction(s->progress, "KK", done, all));
    bool go_on = !PyErr_Occurred();
    s->thread = PyEval_SaveThread();
    return go_on;
}

PyObject *py_devices(PyObject *)
{
    if (!start_drivers()) return nullptr;
    lf_device_info found[64];
    PyThreadState *thread = PyEval_SaveThread();
    size_t count = lf_device_list(found, COUNT(found), nullptr);
    PyEval_RestoreThread(thread);

    PyObject *list = PyList_New(0);
    for (const lf_device_info *d = found; d < found + count; d++)
        append(&list, Py_BuildValue("sNNNNIK", d->id, new_text(d->name), new_text(d->driver),
                                    PyBool_FromLong(d->gpu), PyBool_FromLong(d->discrete), d->units,
                                    d->memory_bytes));
    return list;
}

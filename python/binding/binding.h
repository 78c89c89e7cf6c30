/* The module lightfast._native. It turns Python's objects into the library's arguments, and takes
 * options and reports from the commands, so that neither is defined twice.
 *
 * A function that gives nullptr or false has set a Python exception. */
#ifndef BINDING_BINDING_H
#define BINDING_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/error.h"
#include "cli/output_set.h"
#include "cli/photon_scale.h"

#include <lightfast/lookup.h>

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

/* seat.c */

/* An open device, with the kernels that it has loaded. It serves one call at a time, and is kept
 * for the next. */
typedef struct seat {
    lf_device *device, *first; /* They differ once a call has fallen back. */
    photon_scale scale;        /* The further devices of a list. */
    lf_lookup *lookup;         /* nullptr until it is needed. */
    lf_status status;          /* Of the call in progress. */
    lf_error err;

    struct seat *next;
    char *name;
    unsigned gpu, threads;
    bool busy;
    PyObject *progress;
    PyThreadState *thread;
} seat;

/* Takes a free seat for the device that `choice` names, or opens another, and releases the GIL.
 * `progress` is None, or is called with the work done and all of it. */
seat *seat_begin(const photon_flags *choice, bool takes_several, PyObject *progress);
/* The same for one device, by a name as lf_device_open takes it. */
seat *seat_begin_on(const char *device, unsigned threads, PyObject *progress);

/* Whether the call should be made again, on the next device. It warns if so. */
bool seat_falls_back(seat *s);

/* Takes the GIL back, and raises the seat's failure. */
bool seat_end(seat *s);

/* Takes the seat as `user`. It cancels the call if a signal's handler or `progress` raises. */
lf_progress seat_progress;

/* Call it in the child after a fork. */
void seats_forget(void);

/* values.c */

/* Gives nullptr. */
PyObject *raise_failure(lf_status status, const lf_error *err);

/* A string, whatever bytes `text` holds. */
PyObject *new_text(const char *text);

/* Gives `item` to the list. If either is nullptr, so is *list afterwards. */
void append(PyObject **list, PyObject *item);

/* An array's place: a contiguous buffer, or a tuple of a GPU's address, length and lf_scalar. */
typedef struct held_array {
    lf_array array;
    Py_buffer buffer;
} held_array;

/* Converters for "O&", into a zeroed held_array. None leaves its data nullptr. `hold_bytes` takes a
 * buffer of any type as uint8. Call `release` for each whatever they give. */
int hold_numbers(PyObject *object, void *held);
int hold_bytes(PyObject *object, void *held);
void release(held_array *held, size_t count);

bool scalar_of(const Py_buffer *buffer, lf_scalar *scalar);

enum { MOST_WORDS = 200 };

/* A command line, which points into a tuple of bytes. `read_words` is its converter. */
typedef struct words {
    int count;
    char *each[MOST_WORDS];
} words;

int read_words(PyObject *tuple, void *out);

/* A buffer of memory that `owner` keeps alive, or None if `data` is nullptr. */
PyObject *share_memory(PyObject *owner, const void *data, size_t bytes);
bool share_memory_prepare(void);

/* What `write` writes, as bytes. It runs without the GIL. */
PyObject *written_by(file_writer *write, void *user);

/* The fields of lightfast.Placement, as a tuple. */
PyObject *placement_fields(const lf_placement_report *report, const lf_device *device);

/* document.c */

/* Makes JSON of dicts, lists, strings, numbers and arrays. It refers to the arrays, and `held`,
 * a list, gets what keeps their memory in place. */
cJSON *document_of(PyObject *value, PyObject *held);

/* why.c */

/* The JSON, the text and the chart of what was found. */
struct lf_why;
PyObject *why_forms(const char *subject, const lf_device *device, struct lf_why *why);

/* The module's functions, which _native.pyi declares. */
typedef PyObject *module_function(PyObject *arguments);

module_function py_devices;
module_function py_photon, py_photon_why, py_photon_picture, py_photon_save;
module_function py_kernel_read, py_kernel_call;
module_function py_take, py_interp, py_bincount;
module_function py_spheres, py_png, py_planet, py_planet_picture;

#endif

/* A job's keys, from Python's objects. */
#include "binding.h"

#include "formats/json_array.h"

static cJSON *lend_buffer(const Py_buffer *buffer)
{
    lf_scalar scalar;
    if (!scalar_of(buffer, &scalar)) return nullptr;
    if (buffer->ndim < 1 || buffer->ndim > JSON_ARRAY_MAX_RANK || !buffer->len) {
        PyErr_Format(PyExc_ValueError, "an array must have entries, and 1 to %d axes",
                     JSON_ARRAY_MAX_RANK);
        return nullptr;
    }
    json_array array = {.data = buffer->buf,
                        .kind = scalar >= LF_FLOAT32 ? NUMBER_REAL
                                : scalar % 2         ? NUMBER_UNSIGNED
                                                     : NUMBER_SIGNED,
                        .width = (size_t)buffer->itemsize,
                        .rank = (size_t)buffer->ndim,
                        .first_fastest = !PyBuffer_IsContiguous(buffer, 'C')};
    for (size_t axis = 0; axis < array.rank; axis++)
        array.size[axis] = (size_t)buffer->shape[axis];
    return json_array_lend(&array);
}

static cJSON *lend_array(PyObject *array, PyObject *held)
{
    cJSON *node = nullptr;
    Py_buffer buffer;
    PyObject *view = PyMemoryView_FromObject(array);
    if (view && !PyList_Append(held, view) &&
        !PyObject_GetBuffer(view, &buffer, PyBUF_ANY_CONTIGUOUS | PyBUF_FORMAT)) {
        node = lend_buffer(&buffer);
        PyBuffer_Release(&buffer);
    }
    Py_DecRef(view);
    return node;
}

/* Gives `parent`, or frees it if the member cannot be made. `key` is nullptr in a list. */
/* NOLINTNEXTLINE(misc-no-recursion): Python has walked the same depth. */
static cJSON *add_member(cJSON *parent, PyObject *key, PyObject *value, PyObject *held)
{
    const char *name = key ? PyUnicode_AsUTF8AndSize(key, nullptr) : "";
    cJSON *member = name ? document_of(value, held) : nullptr;
    if (key ? cJSON_AddItemToObject(parent, name, member) : cJSON_AddItemToArray(parent, member))
        return parent;
    cJSON_Delete(member);
    cJSON_Delete(parent);
    return nullptr;
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
cJSON *document_of(PyObject *value, PyObject *held)
{
    cJSON *node = nullptr;
    if (value == Py_None) {
        node = cJSON_CreateNull();
    } else if (PyFloat_Check(value) || PyLong_Check(value)) {
        double number = PyFloat_AsDouble(value);
        if (!PyErr_Occurred()) node = cJSON_CreateNumber(number);
    } else if (PyUnicode_Check(value)) {
        const char *text = PyUnicode_AsUTF8AndSize(value, nullptr);
        if (text) node = cJSON_CreateString(text);
    } else if (PyList_Check(value)) {
        node = cJSON_CreateArray();
        for (Py_ssize_t i = 0; node && i < PyList_Size(value); i++)
            node = add_member(node, nullptr, PyList_GetItem(value, i), held);
    } else if (PyDict_Check(value)) {
        PyObject *key, *member;
        node = cJSON_CreateObject();
        for (Py_ssize_t at = 0; node && PyDict_Next(value, &at, &key, &member);)
            node = add_member(node, key, member, held);
    } else {
        node = lend_array(value, held);
    }
    if (!node && !PyErr_Occurred()) PyErr_NoMemory();
    return node;
}

#include "binding.h"

#include <pthread.h>

/* clang-format off */
#define FUNCTION(name) {#name, py_##name, METH_VARARGS, NULL}
/* clang-format on */

static PyMethodDef functions[] = {
    FUNCTION(devices),        FUNCTION(photon),         FUNCTION(photon_why),
    FUNCTION(photon_picture), FUNCTION(photon_save),    FUNCTION(kernel_read),
    FUNCTION(kernel_call),    FUNCTION(take),           FUNCTION(interp),
    FUNCTION(bincount),       FUNCTION(spheres),        FUNCTION(png),
    FUNCTION(planet),         FUNCTION(planet_picture), {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lightfast._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    if (pthread_atfork(NULL, NULL, workers_forget)) return PyErr_NoMemory();
    PyObject *module = share_memory_prepare() ? PyModule_Create(&definition) : NULL;
    if (module && PyModule_AddStringConstant(module, "version", LIGHTFAST_VERSION))
        Py_CLEAR(module);
    return module;
}

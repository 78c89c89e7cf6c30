#include "binding.h"

#include <locale.h>
#include <pthread.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(devices) X(photon) X(photon_why) X(photon_picture) X(photon_save) X(kernel_read) \
    X(kernel_call) X(take) X(interp) X(bincount) X(spheres) X(png) X(planet) X(planet_picture)
/* clang-format on */

static locale_t c_locale;

/* The host may have chosen a decimal comma, as desktop toolkits do for it. */
static PyObject *call_in_c_locale(module_function *function, PyObject *arguments)
{
    locale_t before = uselocale(c_locale);
    PyObject *result = function(arguments);
    uselocale(before);
    return result;
}

#define DEFINE(name)                                               \
    static PyObject *enter_##name(PyObject *, PyObject *arguments) \
    {                                                              \
        return call_in_c_locale(py_##name, arguments);             \
    }
#define LIST(name) {#name, enter_##name, METH_VARARGS, nullptr},

FUNCTIONS(DEFINE)
static PyMethodDef functions[] = {FUNCTIONS(LIST){}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lightfast._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    if (!c_locale || pthread_atfork(nullptr, nullptr, seats_forget)) return PyErr_NoMemory();
    PyObject *module = share_memory_prepare() ? PyModule_Create(&definition) : nullptr;
    if (module && PyModule_AddStringConstant(module, "version", LIGHTFAST_VERSION))
        Py_CLEAR(module);
    return module;
}

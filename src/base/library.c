#include "base/library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

void *library_open(const char *const *names)
{
    void *library = NULL;
    for (; *names && !library; names++)
        library = dlopen(*names, RTLD_LAZY | RTLD_LOCAL);
    return library;
}

bool library_bind(void *library, const char *name, void *slot, lf_error *err)
{
    void *function = dlsym(library, name);
    memcpy(slot, &function, sizeof function);
    if (!function) error_set(err, "the driver is too old: it has no %s", name);
    return function;
}

void library_open_beside(const void *neighbour, const char *name)
{
    Dl_info found;
    const char *slash = dladdr(neighbour, &found) ? strrchr(found.dli_fname, '/') : NULL;
    if (!slash) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)(slash - found.dli_fname), found.dli_fname, name);
    library_open((const char *[]){path, NULL});
}

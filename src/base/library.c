#include "base/library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *library_open(const char *const *names)
{
    void *library = nullptr;
    for (; *names && !library; names++)
        library = dlopen(*names, RTLD_LAZY | RTLD_LOCAL);
    return library;
}

library_image *library_open_image(const void *data, size_t size, lf_error *err)
{
    library_image *image = calloc(1, sizeof *image);
    if (!image) {
        error_set(err, "no memory for a library");
        return nullptr;
    }
    if (!memory_file_new(data, size, &image->file, err)) {
        image->library = dlopen(image->file.path, RTLD_NOW | RTLD_LOCAL);
        if (image->library) return image;
        error_set(err, "cannot load the compiled kernel: %s", dlerror());
    }
    library_close_image(image);
    return nullptr;
}

void library_close_image(library_image *image)
{
    if (image->library) dlclose(image->library);
    memory_file_close(&image->file);
    free(image);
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
    const char *slash = dladdr(neighbour, &found) ? strrchr(found.dli_fname, '/') : nullptr;
    if (!slash) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)(slash - found.dli_fname), found.dli_fname, name);
    library_open((const char *[]){path, nullptr});
}

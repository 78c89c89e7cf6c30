/* Drivers are loaded at run time, so that one binary serves machines with and without them. */
#ifndef BASE_LIBRARY_H
#define BASE_LIBRARY_H

#include "base/process.h"

/* The first of `names`, which ends with nullptr, that loads. It is never unloaded. */
void *library_open(const char *const *names);

typedef struct library_image {
    void *library;
    memory_file file; /* Stays open, because the loader knows a library by its path. */
} library_image;

/* Loads a library from memory, or gives nullptr. */
library_image *library_open_image(const void *data, size_t size, lf_error *err);
void library_close_image(library_image *image);

/* Stores the function `name` through `slot`, the address of a function pointer. */
bool library_bind(void *library, const char *name, void *slot, lf_error *err);

/* Loads `name` from the folder that holds `neighbour`, a function of a loaded library. */
void library_open_beside(const void *neighbour, const char *name);

#endif

/* A kernel's arguments, made from the NAME=SPEC words of a command line. */
#ifndef FORMATS_BINDINGS_H
#define FORMATS_BINDINGS_H

#include "formats/spec.h"

/* Nothing in it is changed, so it can be bound again with another `size`. */
typedef struct binding_request {
    const char *const *words; /* Each is NAME=SPEC. They must outlive the bindings. */
    size_t word_count;
    const char *items; /* A count or a shape. nullptr takes it from the arrays, if they agree. */
    const char *size;  /* The number that N stands for in the words and in `items`, or nullptr. */
    uint64_t seed;     /* Of generated arrays. */
    unsigned threads;  /* For converting and generating; 0 means all. */
} binding_request;

typedef struct binding {
    const lf_parameter *parameter;
    const char *word;
    char *pieces; /* What `spec` points into. */
    spec spec;
    npy_array array; /* Its items are entries of the parameter's type. */
} binding;

typedef struct bindings {
    size_t count;
    binding *each; /* This and `arguments` are in the order of the kernel's parameters. */
    lf_argument *arguments;
    uint64_t items;
    const char *items_from; /* The array whose length gave `items`, or nullptr. */
    bool uses_size;         /* N appeared. */
} bindings;

/* Reads and generates the inputs, and makes zeroed outputs. It writes no file. Call bindings_free
 * even after a failure. */
lf_status bindings_create(const lf_kernel *kernel, const binding_request *request, bindings *out,
                          lf_error *err);
void bindings_free(bindings *bound);

/* Passes `status` on. After a failure it puts the binding's word before the cause. */
lf_status binding_blame(const binding *one, lf_status status, lf_error *err);

#endif

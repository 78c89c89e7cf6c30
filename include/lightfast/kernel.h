/* Runs your own kernel, with its tables and tallies placed by measurement. The language is
 * described in docs/kernels.md. */
#ifndef LIGHTFAST_KERNEL_H
#define LIGHTFAST_KERNEL_H

#include <lightfast/tuning.h>

#define LF_MAX_LENGTH 0xffffffffu /* Of an array. */

typedef enum lf_scalar {
    LF_INT8,
    LF_UINT8,
    LF_INT16,
    LF_UINT16,
    LF_INT32,
    LF_UINT32,
    LF_INT64,
    LF_UINT64,
    LF_FLOAT32,
    LF_FLOAT64,
} lf_scalar;

LF_API size_t lf_scalar_size(lf_scalar scalar);

/* One number inside a type. */
typedef struct lf_field {
    char path[96]; /* "" in a scalar, ".x" in a vector, ".centre.x" or ".weights[2]" in a struct. */
    lf_scalar scalar;
    size_t offset;
} lf_field;

/* Types are laid out alike on every device: as in C, with each number aligned to its own size.
 * So a float3 takes 12 bytes. */
typedef struct lf_type {
    char name[48];
    size_t size;
    const lf_field *fields; /* In order of offset. */
    size_t field_count;
} lf_type;

typedef enum lf_role {
    LF_TABLE, /* Read. */
    LF_OUT,   /* Written. Entries that no item sets keep their values. */
    LF_INOUT,
    LF_TALLY, /* Added to, on top of what it holds. */
    LF_VALUE,
} lf_role;

typedef struct lf_parameter {
    char name[48];
    lf_role role;
    lf_type type;
} lf_parameter;

typedef struct lf_kernel lf_kernel;

/* Reads a kernel's text, which is copied. Messages, the compilers' too, point into `file_name`.
 * Threads may share a kernel, but each needs its own device. */
LF_API lf_status lf_kernel_create(const char *text, const char *file_name, lf_kernel **out,
                                  lf_error *err);
LF_API void lf_kernel_free(lf_kernel *kernel);

/* Both live as long as the kernel. */
LF_API const char *lf_kernel_name(const lf_kernel *kernel);
LF_API const lf_parameter *lf_kernel_parameters(const lf_kernel *kernel, size_t *count);

/* Memory for one parameter. Arrays that a kernel writes may not overlap any other. */
typedef struct lf_argument {
    const char *name;
    void *data;    /* Tables and values are only read. */
    size_t length; /* In entries of the parameter's type; 1 for a value. */
    /* `data` is from lf_memory_new, or is a CUDA pointer in the device's primary context that is
     * aligned to 16 bytes. Work that fills it must have finished. */
    bool on_device;
} lf_argument;

typedef struct lf_kernel_params {
    size_t size;    /* Set by LF_KERNEL_DEFAULTS, so that an unset struct is refused. */
    uint64_t items; /* The body runs once for each ITEM below this, in no fixed order. */
    bool unchecked; /* Trust that every index is in range. */
    lf_tuning tuning;
    lf_progress *progress;
    void *progress_user;
} lf_kernel_params;

#define LF_KERNEL_DEFAULTS {.size = sizeof(lf_kernel_params), .tuning.mode = LF_TUNE_ALWAYS}

/* Blocks until done. Every parameter needs one argument, in any order. `report` may be NULL.
 * After a failure the arrays that it writes may hold part of a result. */
LF_API lf_status lf_kernel_run(lf_device *device, const lf_kernel *kernel,
                               const lf_argument *arguments, size_t count,
                               const lf_kernel_params *params, lf_placement_report *report,
                               lf_error *err);

#endif

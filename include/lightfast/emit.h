/* Writes a kernel, under its best placement, as a program that needs nothing of Lightfast. */
#ifndef LIGHTFAST_EMIT_H
#define LIGHTFAST_EMIT_H

#include <lightfast/kernel.h>

typedef enum lf_dialect {
    LF_DIALECT_OF_DEVICE, /* An error on the CPU, which has none. */
    LF_DIALECT_CUDA,      /* A .cu file for nvcc, on the runtime API. */
    LF_DIALECT_OPENCL,    /* A .c file that holds the OpenCL program as a string. */
} lf_dialect;

/* Chooses a placement as lf_kernel_run would, but changes no array. If the dialect is not the
 * device's own, nothing is measured or compiled: the pins and a rule of thumb decide, within the
 * limits of a stand-in GPU that the text's first comment states.
 * Free *text with free(). On failure it is NULL. `report` may be NULL. */
LF_API lf_status lf_kernel_emit(lf_device *device, const lf_kernel *kernel,
                                const lf_argument *arguments, size_t count,
                                const lf_kernel_params *params, lf_dialect wanted, char **text,
                                lf_placement_report *report, lf_error *err);

#endif

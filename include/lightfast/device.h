/* The places where a kernel can run. */
#ifndef LIGHTFAST_DEVICE_H
#define LIGHTFAST_DEVICE_H

#include <lightfast/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lf_device lf_device;

typedef struct lf_device_info {
    char id[16];      /* "cpu", "cuda:0" or "opencl:1": what lf_device_open takes. */
    char name[160];   /* The maker's name for it. */
    char driver[160]; /* The driver and compiler, or the CPU's vector instructions. */
    bool gpu;
    bool discrete;  /* A GPU with its own memory. */
    unsigned units; /* Multiprocessors of a GPU; threads of a CPU. */
    uint64_t memory_bytes;
} lf_device_info;

/* Describes up to `capacity` usable devices, in the order CUDA, OpenCL, CPU, and returns how many
 * it described. `why_missing`, if given, says which drivers are present but unusable, or is "". */
LF_API size_t lf_device_list(lf_device_info *devices, size_t capacity, lf_error *why_missing);

/* Opens "cpu", "cuda[:N]" or "opencl[:N]", or fails: a named device never falls back.
 * NULL takes the name from $LIGHTFAST_DEVICE, or else picks the first discrete GPU, or else the
 * CPU. `threads` is for the CPU; 0 means as many as the process's affinity allows.
 * A device serves one thread at a time, which need not be the one that opened it. */
LF_API lf_status lf_device_open(const char *name, unsigned threads, lf_device **out, lf_error *err);
LF_API void lf_device_close(lf_device *device);

/* For a call on *device that gave `status` and `cause`. If the device is a GPU that nobody named,
 * and the failure is its own, this puts the next choice in *device, the CPU last, and gives true:
 *
 *     do status = lf_run(device, scene, NULL, &result, &err);
 *     while (lf_device_fall_back(&device, status, &err));
 *
 * The first stays open and may be used again. Closing either of them closes both. */
typedef bool lf_fall_back(lf_device **device, lf_status status, const lf_error *cause);
LF_API lf_fall_back lf_device_fall_back;

/* Both results live as long as the device. */
LF_API const lf_device_info *lf_device_describe(const lf_device *device);
/* Why the default choice passed over a GPU, or "" if it did not. */
LF_API const char *lf_device_note(const lf_device *device);

/* Zeroed memory on the device, for arrays that stay there between calls. On CUDA *memory is a
 * device pointer, on OpenCL a cl_mem, and on the CPU a plain pointer. */
LF_API lf_status lf_memory_new(lf_device *device, size_t bytes, void **memory, lf_error *err);
LF_API void lf_memory_free(lf_device *device, void *memory, size_t bytes);
/* Both copy from the start of `memory`, and block until done. */
LF_API lf_status lf_memory_write(lf_device *device, void *memory, const void *from, size_t bytes,
                                 lf_error *err);
LF_API lf_status lf_memory_read(lf_device *device, void *memory, void *to, size_t bytes,
                                lf_error *err);

#endif

/* NVIDIA's run-time compiler, which needs no GPU. */
#ifndef DEVICE_NVRTC_H
#define DEVICE_NVRTC_H

#include "device/device.h"

typedef struct nvrtc {
    int major, minor;
    int (*nvrtcVersion)(int *major, int *minor);
    int (*nvrtcGetNumSupportedArchs)(int *count);
    int (*nvrtcGetSupportedArchs)(int *architectures);
    int (*nvrtcCreateProgram)(void **program, const char *text, const char *name, int headers,
                              const char *const *header_texts, const char *const *header_names);
    int (*nvrtcCompileProgram)(void *program, int count, const char *const *options);
    int (*nvrtcGetProgramLogSize)(void *program, size_t *size);
    int (*nvrtcGetProgramLog)(void *program, char *log);
    int (*nvrtcGetCUBINSize)(void *program, size_t *size);
    int (*nvrtcGetCUBIN)(void *program, char *data);
    int (*nvrtcGetPTXSize)(void *program, size_t *size);
    int (*nvrtcGetPTX)(void *program, char *data);
    int (*nvrtcDestroyProgram)(void **program);
    const char *(*nvrtcGetErrorString)(int result);
} nvrtc;

/* Loads the newest NVRTC whose code a driver of CUDA `driver_major` can run on `architecture`,
 * which is 90 for sm_90. */
lf_status nvrtc_load(int driver_major, int architecture, nvrtc *compiler, lf_error *err);

/* Machine code, or PTX for a GPU that is newer than the compiler. */
lf_status nvrtc_compile(const nvrtc *compiler, int architecture, const char *text, bool rough,
                        device_binary *binary, lf_error *err);

#endif

/* NVIDIA's driver and compiler, for one GPU that has memory but cannot run anything. It exists if
 * STAND_IN_CUDA says how it fails: "compile", "builtins", "memory" or "launch". */
#include "device/cuda_driver.h"

#include <stdlib.h>
#include <string.h>

enum { INVALID_CONTEXT = 201, LAUNCH_FAILED = 719, COMPILATION = 6, BUILTINS = 7 };

static const char compilers_log[] = "kernel(1): error: the stand-in refuses";
static thread_local int contexts;

static bool fails(const char *how)
{
    const char *asked = getenv("STAND_IN_CUDA");
    return asked && !strcmp(asked, how);
}

static int attribute(int which)
{
    switch (which) {
    case INTEGRATED:
    case COMPUTE_CAPABILITY_MINOR: return 0;
    case COMPUTE_CAPABILITY_MAJOR:
    case MULTIPROCESSOR_COUNT: return 9;
    case MAX_THREADS_PER_BLOCK: return 1024;
    default: return 1 << 16;
    }
}

/* Each has only as many of its parameters as it reads. */
#define DEFINE(name, parameters, ...)                   \
    [[gnu::visibility("default")]] int name parameters; \
    int name parameters                                 \
    {                                                   \
        return __VA_ARGS__;                             \
    }
#define IN_CONTEXT(name, parameters, ...) \
    DEFINE(name, parameters, contexts ? (__VA_ARGS__) : INVALID_CONTEXT)

/* clang-format off */
DEFINE(cuInit, (void), getenv("STAND_IN_CUDA") ? 0 : NO_DEVICE)
DEFINE(cuDriverGetVersion, (int *version), *version = 12000, 0)
DEFINE(cuGetErrorString, (int result, const char **text),
       *text = result == OUT_OF_MEMORY ? "out of memory" : "it failed", 0)
DEFINE(cuDeviceGetCount, (int *count), *count = 1, 0)
DEFINE(cuDeviceGet, (int *device), *device = 0)
DEFINE(cuDeviceGetName, (char *name), memcpy(name, "Stand-in", sizeof "Stand-in"), 0)
DEFINE(cuDeviceGetAttribute, (int *value, int which), *value = attribute(which), 0)
DEFINE(cuDeviceTotalMem_v2, (size_t *bytes), *bytes = 1 << 30, 0)
DEFINE(cuDeviceGetTexture1DLinearMaxWidth, (void), 0)
DEFINE(cuDevicePrimaryCtxRetain, (void), 0)
DEFINE(cuDevicePrimaryCtxRelease_v2, (void), 0)
DEFINE(cuCtxPushCurrent_v2, (void), contexts++, 0)
DEFINE(cuCtxPopCurrent_v2, (void), contexts--, 0)
DEFINE(stand_in_contexts, (void), contexts)

IN_CONTEXT(cuMemAlloc_v2, (void **memory, size_t bytes),
           !fails("memory") && (*memory = calloc(bytes, 1)) ? 0 : OUT_OF_MEMORY)
IN_CONTEXT(cuMemAllocHost_v2, (void **memory, size_t bytes), !(*memory = malloc(bytes)))
IN_CONTEXT(cuMemFreeHost, (void *memory), free(memory), 0)
IN_CONTEXT(cuMemFree_v2, (void *memory), free(memory), 0)
IN_CONTEXT(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks), *blocks = 1, 0)
IN_CONTEXT(cuLaunchKernel, (void), LAUNCH_FAILED)
#define IDLE(name) IN_CONTEXT(name, (void), 0)
IDLE(cuEventCreate) IDLE(cuEventDestroy_v2) IDLE(cuEventRecord) IDLE(cuEventElapsedTime)
IDLE(cuCtxSynchronize) IDLE(cuMemsetD8_v2) IDLE(cuMemcpyHtoD_v2) IDLE(cuMemcpyDtoH_v2)
IDLE(cuMemcpyDtoD_v2) IDLE(cuTexObjectCreate) IDLE(cuTexObjectDestroy) IDLE(cuFuncGetAttribute)
IDLE(cuFuncSetAttribute) IDLE(cuModuleLoadData) IDLE(cuModuleUnload) IDLE(cuModuleGetFunction)
IN_CONTEXT(cuModuleGetGlobal_v2, (void **memory), *memory = &contexts, 0)

DEFINE(nvrtcVersion, (int *major, int *minor), *major = 12, *minor = 0)
DEFINE(nvrtcGetNumSupportedArchs, (int *count), *count = 1, 0)
DEFINE(nvrtcGetSupportedArchs, (int *architectures), *architectures = 90, 0)
DEFINE(nvrtcCreateProgram, (void), 0)
DEFINE(nvrtcDestroyProgram, (void), 0)
DEFINE(nvrtcCompileProgram, (void), fails("compile") ? COMPILATION : fails("builtins") * BUILTINS)
DEFINE(nvrtcGetProgramLogSize, (void *program, size_t *size),
       (void)program, *size = sizeof compilers_log, 0)
DEFINE(nvrtcGetProgramLog, (void *program, char *log),
       (void)program, memcpy(log, compilers_log, sizeof compilers_log), 0)
DEFINE(nvrtcGetCUBINSize, (void *program, size_t *size), (void)program, *size = 1, 0)
DEFINE(nvrtcGetCUBIN, (void *program, char *data), (void)program, *data = 0)
DEFINE(nvrtcGetPTXSize, (void), 0)
DEFINE(nvrtcGetPTX, (void), 0)
    /* clang-format on */

    [[gnu::visibility("default")]] const char *nvrtcGetErrorString(int result);
const char *nvrtcGetErrorString(int result)
{
    return result == BUILTINS ? "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE" : "NVRTC_ERROR unknown";
}

/* The few declarations of CUDA's driver API that the back end needs, so that it builds with no
 * toolkit. A CUdeviceptr and a CUtexObject are as wide as a pointer, and are passed as one. */
#ifndef DEVICE_CUDA_DRIVER_H
#define DEVICE_CUDA_DRIVER_H

#include <stddef.h>

/* Each is the driver's own name less its prefix. */
enum { /* CUDA_ERROR_ */
       OUT_OF_MEMORY = 2,
       NO_DEVICE = 100,
};

enum { /* CU_DEVICE_ATTRIBUTE_ */
       MAX_THREADS_PER_BLOCK = 1,
       MAX_SHARED_MEMORY_PER_BLOCK = 8,
       TOTAL_CONSTANT_MEMORY = 9,
       TEXTURE_ALIGNMENT = 14,
       MULTIPROCESSOR_COUNT = 16,
       INTEGRATED = 18,
       COMPUTE_CAPABILITY_MAJOR = 75,
       COMPUTE_CAPABILITY_MINOR = 76,
       MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
};

enum { /* CU_FUNC_ATTRIBUTE_ */
       SHARED_SIZE_BYTES = 1,
       LOCAL_SIZE_BYTES = 3,
       NUM_REGS = 4,
       MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
};

enum { /* CU_AD_FORMAT_ */
       UNSIGNED_INT8 = 1,
       UNSIGNED_INT16 = 2,
       UNSIGNED_INT32 = 3,
};

enum { /* CU_ */
       RESOURCE_TYPE_LINEAR = 2,
       TRSF_READ_AS_INTEGER = 1,
};

/* CUDA_RESOURCE_DESC, for linear memory. */
typedef struct cuda_resource {
    int type;
    void *memory;
    int format;
    unsigned channels;
    size_t bytes;
    int zeros[28];
} cuda_resource;

/* CUDA_TEXTURE_DESC. */
typedef struct cuda_texture {
    int address_modes[3], filter_mode;
    unsigned flags;
    int zeros[21];
} cuda_texture;

#define DRIVER_FUNCTIONS(F)                                                                      \
    F(cuInit, unsigned flags)                                                                    \
    F(cuDriverGetVersion, int *version)                                                          \
    F(cuGetErrorString, int result, const char **text)                                           \
    F(cuDeviceGetCount, int *count)                                                              \
    F(cuDeviceGet, int *device, int ordinal)                                                     \
    F(cuDeviceGetName, char *name, int size, int device)                                         \
    F(cuDeviceGetAttribute, int *value, int attribute, int device)                               \
    F(cuDeviceTotalMem_v2, size_t *bytes, int device)                                            \
    F(cuDeviceGetTexture1DLinearMaxWidth, size_t *texels, int format, unsigned channels,         \
      int device)                                                                                \
    F(cuDevicePrimaryCtxRetain, void **context, int device)                                      \
    F(cuDevicePrimaryCtxRelease_v2, int device)                                                  \
    F(cuCtxPushCurrent_v2, void *context)                                                        \
    F(cuCtxPopCurrent_v2, void **context)                                                        \
    F(cuEventCreate, void **event, unsigned flags)                                               \
    F(cuEventDestroy_v2, void *event)                                                            \
    F(cuEventRecord, void *event, void *stream)                                                  \
    F(cuEventElapsedTime, float *ms, void *start, void *end)                                     \
    F(cuCtxSynchronize, void)                                                                    \
    F(cuMemAlloc_v2, void **memory, size_t bytes)                                                \
    F(cuMemAllocHost_v2, void **memory, size_t bytes)                                            \
    F(cuMemFreeHost, void *memory)                                                               \
    F(cuMemFree_v2, void *memory)                                                                \
    F(cuMemsetD8_v2, void *memory, unsigned char value, size_t bytes)                            \
    F(cuMemcpyHtoD_v2, void *to, const void *from, size_t bytes)                                 \
    F(cuMemcpyDtoH_v2, void *to, void *from, size_t bytes)                                       \
    F(cuMemcpyDtoD_v2, void *to, void *from, size_t bytes)                                       \
    F(cuTexObjectCreate, void **texture, const cuda_resource *resource,                          \
      const cuda_texture *description, const void *view)                                         \
    F(cuTexObjectDestroy, void *texture)                                                         \
    F(cuModuleGetGlobal_v2, void **memory, size_t *bytes, void *module, const char *name)        \
    F(cuFuncGetAttribute, int *value, int attribute, void *function)                             \
    F(cuFuncSetAttribute, void *function, int attribute, int value)                              \
    F(cuModuleLoadData, void **module, const void *image)                                        \
    F(cuModuleUnload, void *module)                                                              \
    F(cuModuleGetFunction, void **function, void *module, const char *name)                      \
    F(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, void *function, int block_size,  \
      size_t shared_bytes)                                                                       \
    F(cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,         \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, \
      const void *const *arguments, void **extra)

#endif

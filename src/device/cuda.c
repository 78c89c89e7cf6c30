/* The CUDA back end, on the driver API. The few declarations that it needs are repeated here, so
 * that it builds with no toolkit. */
#include "device/device.h"

#include "base/error.h"
#include "base/library.h"
#include "device/nvrtc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NO_DEVICE = 100,
    MAX_THREADS_PER_BLOCK = 1,
    MAX_SHARED_MEMORY_PER_BLOCK = 8,
    MULTIPROCESSOR_COUNT = 16,
    INTEGRATED = 18,
    COMPUTE_CAPABILITY_MAJOR = 75,
    COMPUTE_CAPABILITY_MINOR = 76,
};

/* A CUdeviceptr is as wide as a pointer, and is passed as one. */
#define DRIVER_FUNCTIONS(F)                                                                      \
    F(cuInit, unsigned flags)                                                                    \
    F(cuDriverGetVersion, int *version)                                                          \
    F(cuGetErrorString, int result, const char **text)                                           \
    F(cuDeviceGetCount, int *count)                                                              \
    F(cuDeviceGet, int *device, int ordinal)                                                     \
    F(cuDeviceGetName, char *name, int size, int device)                                         \
    F(cuDeviceGetAttribute, int *value, int attribute, int device)                               \
    F(cuDeviceTotalMem_v2, size_t *bytes, int device)                                            \
    F(cuDevicePrimaryCtxRetain, void **context, int device)                                      \
    F(cuDevicePrimaryCtxRelease_v2, int device)                                                  \
    F(cuCtxSetCurrent, void *context)                                                            \
    F(cuCtxSynchronize, void)                                                                    \
    F(cuMemAlloc_v2, void **memory, size_t bytes)                                                \
    F(cuMemFree_v2, void *memory)                                                                \
    F(cuMemsetD8_v2, void *memory, unsigned char value, size_t bytes)                            \
    F(cuMemcpyHtoD_v2, void *to, const void *from, size_t bytes)                                 \
    F(cuMemcpyDtoH_v2, void *to, void *from, size_t bytes)                                       \
    F(cuModuleLoadData, void **module, const void *image)                                        \
    F(cuModuleUnload, void *module)                                                              \
    F(cuModuleGetFunction, void **function, void *module, const char *name)                      \
    F(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, void *function, int block_size,  \
      size_t shared_bytes)                                                                       \
    F(cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,         \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, \
      const void *const *arguments, void **extra)

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
static struct {
    DRIVER_FUNCTIONS(DECLARE)
    int version, device_count;
    lf_status status;
    lf_error error;
} cuda;

typedef struct gpu {
    int device, architecture;
    void *context;
    nvrtc compiler;
} gpu;

static lf_status check(int result, const char *action, lf_error *err)
{
    if (!result) return LF_OK;
    const char *text = NULL;
    cuda.cuGetErrorString(result, &text);
    return FAIL(err, result == CUDA_OUT_OF_MEMORY ? LF_ERR_MEMORY : LF_ERR_DEVICE,
                "CUDA cannot %s: %s (error %d)", action, text ? text : "unknown cause", result);
}

static lf_status start_driver(lf_error *err)
{
    void *library = library_open((const char *[]){"libcuda.so.1", NULL});
    if (!library) return FAIL(err, LF_ERR_INPUT, "there is no NVIDIA driver (libcuda.so.1)");
#define BIND(name, ...) \
    if (!library_bind(library, #name, &cuda.name, err)) return LF_ERR_DEVICE;
    DRIVER_FUNCTIONS(BIND)
    int result = cuda.cuInit(0);
    if (result == CUDA_NO_DEVICE && getenv("CUDA_VISIBLE_DEVICES"))
        return FAIL(err, LF_ERR_DEVICE, "CUDA_VISIBLE_DEVICES shows no GPU");
    if (result == CUDA_NO_DEVICE) return FAIL(err, LF_ERR_INPUT, "there is no NVIDIA GPU");
    if (!result) result = cuda.cuDriverGetVersion(&cuda.version);
    if (!result) result = cuda.cuDeviceGetCount(&cuda.device_count);
    return check(result, "start", err) ? LF_ERR_DEVICE : LF_OK;
}

static void start_once(void)
{
    cuda.status = start_driver(&cuda.error);
}

static int attribute(int device, int which)
{
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static lf_status find_gpu(unsigned index, gpu *found, lf_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (cuda.status) return FAIL(err, cuda.status, "%s", cuda.error.message);
    if (index >= (unsigned)cuda.device_count)
        return FAIL(err, LF_ERR_INPUT, "CUDA sees only %d GPU(s), from cuda:0", cuda.device_count);
    if (check(cuda.cuDeviceGet(&found->device, (int)index), "find the GPU", err))
        return LF_ERR_DEVICE;
    found->architecture = 10 * attribute(found->device, COMPUTE_CAPABILITY_MAJOR) +
                          attribute(found->device, COMPUTE_CAPABILITY_MINOR);
    return nvrtc_load(cuda.version / 1000, found->architecture, &found->compiler, err);
}

static lf_status describe(unsigned index, lf_device_info *info, lf_error *err)
{
    gpu g = {0};
    lf_status status = find_gpu(index, &g, err);
    if (status) return status;
    size_t bytes = 0;
    cuda.cuDeviceTotalMem_v2(&bytes, g.device);
    cuda.cuDeviceGetName(info->name, sizeof info->name, g.device);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, NVRTC %d.%d, sm_%d",
             cuda.version / 1000, cuda.version % 1000 / 10, g.compiler.major, g.compiler.minor,
             g.architecture);
    info->gpu = true;
    info->discrete = !attribute(g.device, INTEGRATED);
    info->units = (unsigned)attribute(g.device, MULTIPROCESSOR_COUNT);
    info->memory_bytes = bytes;
    return LF_OK;
}

static lf_status open_device(lf_device *device, unsigned index, lf_error *err)
{
    gpu *g = calloc(1, sizeof *g);
    if (!g) return FAIL(err, LF_ERR_MEMORY, "no memory for a device");
    lf_status status = find_gpu(index, g, err);
    if (!status)
        status = check(cuda.cuDevicePrimaryCtxRetain(&g->context, g->device), "open the GPU", err);
    if (status) {
        free(g);
        return status;
    }
    device->driver = g;
    device->max_group_size = (unsigned)attribute(g->device, MAX_THREADS_PER_BLOCK);
    device->group_memory_bytes = (size_t)attribute(g->device, MAX_SHARED_MEMORY_PER_BLOCK);

    return LF_OK;
}

static void close_device(lf_device *device)
{
    gpu *g = device->driver;
    cuda.cuDevicePrimaryCtxRelease_v2(g->device);
    free(g);
}

/* Any thread may be the one that uses the device. A failure shows in the call that follows. */
static void make_current(const lf_device *device)
{
    cuda.cuCtxSetCurrent(((const gpu *)device->driver)->context);
}

static lf_status allocate(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    make_current(device);
    int result = cuda.cuMemAlloc_v2(handle, bytes);
    return check(result ? result : cuda.cuMemsetD8_v2(*handle, 0, bytes), "allocate", err);
}

static void release(lf_device *device, device_buffer buffer)
{
    make_current(device);
    cuda.cuMemFree_v2(buffer.handle);
}

static lf_status write_buffer(lf_device *device, void *handle, const void *from, size_t bytes,
                              lf_error *err)
{
    make_current(device);
    return check(cuda.cuMemcpyHtoD_v2(handle, from, bytes), "copy to the GPU", err);
}

static lf_status read_buffer(lf_device *device, void *handle, void *to, size_t bytes, lf_error *err)
{
    make_current(device);
    return check(cuda.cuMemcpyDtoH_v2(to, handle, bytes), "copy from the GPU", err);
}

static lf_status compile(lf_device *device, const char *text, group_shape shape,
                         device_binary *binary, lf_error *err)
{
    (void)shape; /* The text states it. */
    const gpu *g = device->driver;
    return nvrtc_compile(&g->compiler, g->architecture, text, binary, err);
}

static void unload(lf_device *device, device_kernel *kernel)
{
    make_current(device);
    cuda.cuModuleUnload(kernel->module);
}

static lf_status load(lf_device *device, device_binary binary, device_kernel *kernel, lf_error *err)
{
    make_current(device);
    lf_status status =
        check(cuda.cuModuleLoadData(&kernel->module, binary.data), "load the kernel", err);
    if (status) return status;
    int resident = 0, result = cuda.cuModuleGetFunction(&kernel->function, kernel->module, "entry");
    if (!result)
        result = cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel->function,
                                                                  (int)kernel->shape.size, 0);
    kernel->groups = (resident ? (unsigned)resident : 1) * device->info.units;
    if (result) unload(device, kernel);
    return check(result, "find the kernel", err);
}

static lf_status launch(lf_device *device, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, lf_error *err)
{
    make_current(device);
    int result = cuda.cuLaunchKernel(kernel->function, groups, 1, 1, kernel->shape.size, 1, 1, 0,
                                     NULL, arguments->values, NULL);
    return check(result ? result : cuda.cuCtxSynchronize(), "run the kernel", err);
}

const device_ops cuda_ops = {
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};

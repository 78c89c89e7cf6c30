/* The CUDA back end, on the driver API. */
#include "device/device.h"

#include "base/error.h"
#include "base/library.h"
#include "device/cuda_driver.h"
#include "device/nvrtc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
static struct {
    DRIVER_FUNCTIONS(DECLARE)
    int version, device_count;
    lf_status status;
    lf_error error;
} cuda;

typedef struct gpu {
    int device, architecture;
    void *context, *start, *end; /* The last two are events. */
    nvrtc compiler;
} gpu;

static lf_status check(int result, const char *action, lf_error *err)
{
    if (!result) return LF_OK;
    const char *text = nullptr;
    cuda.cuGetErrorString(result, &text);
    return FAIL(err, result == OUT_OF_MEMORY ? LF_ERR_MEMORY : LF_ERR_DEVICE,
                "CUDA cannot %s: %s (error %d)", action, text ? text : "unknown cause", result);
}

static lf_status start_driver(lf_error *err)
{
    void *library = library_open((const char *[]){"libcuda.so.1", nullptr});
    if (!library) return FAIL(err, LF_ERR_INPUT, "there is no NVIDIA driver (libcuda.so.1)");
#define BIND(name, ...) \
    if (!library_bind(library, #name, &cuda.name, err)) return LF_ERR_DEVICE;
    DRIVER_FUNCTIONS(BIND)
    int result = cuda.cuInit(0);
    if (result == NO_DEVICE && getenv("CUDA_VISIBLE_DEVICES"))
        return FAIL(err, LF_ERR_DEVICE, "CUDA_VISIBLE_DEVICES shows no GPU");
    if (result == NO_DEVICE) return FAIL(err, LF_ERR_INPUT, "there is no NVIDIA GPU");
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
    gpu g = {};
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

static void leave_context(const int *failed)
{
    void *ours;
    if (!*failed) cuda.cuCtxPopCurrent_v2(&ours);
}

/* Until the end of the block, since the thread may have a context of its own, such as PyTorch's.
 * A failure shows in the call that follows. */
#define USE_CONTEXT(device)                                                \
    [[gnu::cleanup(leave_context), maybe_unused]] const int entry_failed = \
        cuda.cuCtxPushCurrent_v2(((const gpu *)(device)->driver)->context)

static device_limits limits_of(const gpu *g)
{
    int declared = attribute(g->device, MAX_SHARED_MEMORY_PER_BLOCK);
    int on_request = attribute(g->device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    size_t texels = 0; /* Of the widest kind, which has the lowest limit. */
    cuda.cuDeviceGetTexture1DLinearMaxWidth(&texels, UNSIGNED_INT32, 4, g->device);
    return (device_limits){
        .group_size = (unsigned)attribute(g->device, MAX_THREADS_PER_BLOCK),
        .declared_bytes = (size_t)declared,
        .group_bytes = (size_t)(on_request > declared ? on_request : declared),
        .constant_bytes = (size_t)attribute(g->device, TOTAL_CONSTANT_MEMORY),
        .constant_tables = DEVICE_MAX_ARGUMENTS,
        .texels = texels,
        .texture_alignment = (size_t)attribute(g->device, TEXTURE_ALIGNMENT),
        .doubles = true,
        .wide_adds = true,
        .warps = g->architecture >= 70,
    };
}

static int create_events(const lf_device *device)
{
    gpu *g = device->driver;
    USE_CONTEXT(device);
    int result = cuda.cuEventCreate(&g->start, 0);
    return result ? result : cuda.cuEventCreate(&g->end, 0);
}

static void destroy_events(const lf_device *device)
{
    const gpu *g = device->driver;
    USE_CONTEXT(device);
    if (g->start) cuda.cuEventDestroy_v2(g->start);
    if (g->end) cuda.cuEventDestroy_v2(g->end);
}

static void close_device(lf_device *device)
{
    gpu *g = device->driver;
    destroy_events(device);
    cuda.cuDevicePrimaryCtxRelease_v2(g->device);
    free(g);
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
    device->limits = limits_of(g);
    int result = create_events(device);
    if (result) close_device(device);
    return check(result, "open the GPU", err);
}

/* Clearing and copying to the GPU return early. Our own kernels queue up behind them, but a user's,
 * on another stream, would not. */
static int finished(int result)
{
    return result ? result : cuda.cuCtxSynchronize();
}

static lf_status allocate(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    USE_CONTEXT(device);
    int result = cuda.cuMemAlloc_v2(handle, bytes);
    return check(result ? result : finished(cuda.cuMemsetD8_v2(*handle, 0, bytes)), "allocate",
                 err);
}

static lf_status allocate_on_host(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    USE_CONTEXT(device);
    return check(cuda.cuMemAllocHost_v2(handle, bytes), "allocate", err);
}

static void release(lf_device *device, device_buffer buffer)
{
    USE_CONTEXT(device);
    (buffer.on_host ? cuda.cuMemFreeHost : cuda.cuMemFree_v2)(buffer.handle);
}

static lf_status write_buffer(lf_device *device, void *handle, const void *from, size_t bytes,
                              lf_error *err)
{
    USE_CONTEXT(device);
    return check(finished(cuda.cuMemcpyHtoD_v2(handle, from, bytes)), "copy to the GPU", err);
}

static lf_status read_buffer(lf_device *device, void *handle, void *to, size_t bytes, lf_error *err)
{
    USE_CONTEXT(device);
    return check(cuda.cuMemcpyDtoH_v2(to, handle, bytes), "copy from the GPU", err);
}

static lf_status copy(lf_device *device, void *to, void *from, size_t bytes, lf_error *err)
{
    USE_CONTEXT(device);
    return check(from ? cuda.cuMemcpyDtoD_v2(to, from, bytes) : cuda.cuMemsetD8_v2(to, 0, bytes),
                 "copy within the GPU", err);
}

static lf_status texture_new(lf_device *device, device_buffer buffer, size_t texel_bytes,
                             void **texture, lf_error *err)
{
    cuda_resource resource = {
        .type = RESOURCE_TYPE_LINEAR,
        .memory = buffer.handle,
        .format = texel_bytes == 1   ? UNSIGNED_INT8
                  : texel_bytes == 2 ? UNSIGNED_INT16
                                     : UNSIGNED_INT32,
        .channels = (unsigned)(texel_bytes + 3) / 4,
        .bytes = buffer.bytes,
    };
    cuda_texture description = {.flags = TRSF_READ_AS_INTEGER};
    USE_CONTEXT(device);
    return check(cuda.cuTexObjectCreate(texture, &resource, &description, nullptr),
                 "make a texture", err);
}

static void texture_free(lf_device *device, void *texture)
{
    USE_CONTEXT(device);
    cuda.cuTexObjectDestroy(texture);
}

static lf_status fill_constants(lf_device *device, const device_kernel *kernel, size_t offset,
                                device_buffer from, lf_error *err)
{
    void *pool;
    USE_CONTEXT(device);
    int result = cuda.cuModuleGetGlobal_v2(&pool, nullptr, kernel->module, "constant_pool");
    return result ? check(result, "find the kernel's constant memory", err)
                  : copy(device, (char *)pool + offset, from.handle, from.bytes, err);
}

static lf_status compile(lf_device *device, const char *text, build_options options,
                         device_binary *binary, lf_error *err)
{
    const gpu *g = device->driver;
    return nvrtc_compile(&g->compiler, g->architecture, text, options.rough, binary, err);
}

static void unload(lf_device *device, device_kernel *kernel)
{
    USE_CONTEXT(device);
    cuda.cuModuleUnload(kernel->module);
}

static lf_status load(lf_device *device, device_binary binary, device_kernel *kernel, lf_error *err)
{
    USE_CONTEXT(device);
    lf_status status =
        check(cuda.cuModuleLoadData(&kernel->module, binary.data), "load the kernel", err);
    if (status) return status;
    int result = cuda.cuModuleGetFunction(&kernel->function, kernel->module, "entry");
    if (result) unload(device, kernel);
    return check(result, "find the kernel", err);
}

static int function_attribute(const device_kernel *kernel, int which)
{
    int value = 0;
    cuda.cuFuncGetAttribute(&value, which, kernel->function);
    return value;
}

static kernel_facts inspect(lf_device *device, const device_kernel *kernel, size_t pool_bytes)
{
    USE_CONTEXT(device);
    /* A pool past 48 KB must be asked for. If that fails, no group is found to be resident. */
    if (pool_bytes > (size_t)function_attribute(kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES))
        cuda.cuFuncSetAttribute(kernel->function, MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                (int)device->limits.group_bytes -
                                    function_attribute(kernel, SHARED_SIZE_BYTES));
    int resident = 0;
    cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel->function,
                                                     (int)kernel->options.shape.size, pool_bytes);
    return (kernel_facts){(unsigned)resident, function_attribute(kernel, NUM_REGS),
                          function_attribute(kernel, LOCAL_SIZE_BYTES)};
}

static lf_status launch(lf_device *device, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, double *ms, lf_error *err)
{
    const gpu *g = device->driver;
    float elapsed = 0;
    USE_CONTEXT(device);
    bool timed = !arguments->untimed;
    int result = timed ? cuda.cuEventRecord(g->start, nullptr) : 0;
    if (!result)
        result = cuda.cuLaunchKernel(kernel->function, groups, 1, 1, kernel->options.shape.size, 1,
                                     1, (unsigned)arguments->pool_bytes, nullptr, arguments->values,
                                     nullptr);
    if (!result) result = finished(timed ? cuda.cuEventRecord(g->end, nullptr) : 0);
    if (!result && timed) result = cuda.cuEventElapsedTime(&elapsed, g->start, g->end);
    *ms = elapsed;
    return check(result, "run the kernel", err);
}

const device_ops cuda_ops = {
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .allocate_on_host = allocate_on_host,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .copy = copy,
    .texture_new = texture_new,
    .texture_free = texture_free,
    .fill_constants = fill_constants,
    .compile = compile,
    .load = load,
    .unload = unload,
    .inspect = inspect,
    .launch = launch,
};

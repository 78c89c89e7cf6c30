/* The OpenCL 1.2 back end. Devices are numbered across platforms, GPUs first. */
#include "device/device.h"

#include "base/error.h"
#include "base/library.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, NVIDIA_VENDOR = 0x10de, NVIDIA_REGISTERS = 65536 };

/* clang-format off */
#define DRIVER_FUNCTIONS(F) \
    F(clGetPlatformIDs) F(clGetDeviceIDs) F(clGetDeviceInfo) F(clCreateContext) F(clReleaseContext) \
    F(clCreateCommandQueue) F(clReleaseCommandQueue) F(clCreateBuffer) F(clReleaseMemObject) \
    F(clEnqueueFillBuffer) F(clEnqueueWriteBuffer) F(clEnqueueReadBuffer) \
    F(clCreateProgramWithSource) F(clCreateProgramWithBinary) F(clBuildProgram) F(clGetProgramInfo) \
    F(clGetProgramBuildInfo) F(clReleaseProgram) F(clCreateKernel) F(clReleaseKernel) \
    F(clSetKernelArg) F(clEnqueueNDRangeKernel) F(clFinish)
/* clang-format on */

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    DRIVER_FUNCTIONS(DECLARE)
    cl_device_id devices[MAX_DEVICES];
    unsigned device_count;
    lf_status status;
    lf_error error;
} cl;

typedef struct session {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} session;

#define QUERY(device, what, variable) \
    cl.clGetDeviceInfo(device, what, sizeof(variable), &(variable), NULL)

static lf_status check(cl_int result, const char *action, lf_error *err)
{
    if (result == CL_SUCCESS) return LF_OK;
    bool memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY ||
                  result == CL_INVALID_BUFFER_SIZE;
    return FAIL(err, memory ? LF_ERR_MEMORY : LF_ERR_DEVICE, "OpenCL cannot %s: %serror %d", action,
                memory ? "out of memory, " : "", result);
}

static bool is_nvidia(cl_device_id device)
{
    cl_uint vendor = 0;
    QUERY(device, CL_DEVICE_VENDOR_ID, vendor);
    return vendor == NVIDIA_VENDOR;
}

static lf_status start_driver(lf_error *err)
{
    void *library = library_open((const char *[]){"libOpenCL.so.1", NULL});
    if (!library) return FAIL(err, LF_ERR_INPUT, "there is no OpenCL library (libOpenCL.so.1)");
#define BIND(name) \
    if (!library_bind(library, #name, &cl.name, err)) return LF_ERR_DEVICE;
    DRIVER_FUNCTIONS(BIND)
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count)) return LF_OK;
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                    CL_DEVICE_TYPE_CPU};
    for (size_t t = 0; t < COUNT(types); t++) {
        for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
            cl_uint room = MAX_DEVICES - cl.device_count, found = 0;
            if (!cl.clGetDeviceIDs(platforms[p], types[t], room, cl.devices + cl.device_count,
                                   &found))
                cl.device_count += found < room ? found : room;
        }
    }
    return LF_OK;
}

static void start_once(void)
{
    cl.status = start_driver(&cl.error);
}

static lf_status describe(unsigned index, lf_device_info *info, lf_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (cl.status) return FAIL(err, cl.status, "%s", cl.error.message);
    if (index >= cl.device_count)
        return FAIL(err, LF_ERR_INPUT, "OpenCL sees %u device(s), from opencl:0", cl.device_count);
    cl_device_id device = cl.devices[index];
    char name[512] = "", version[512] = "", driver[512] = "";
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    QUERY(device, CL_DEVICE_NAME, name);
    QUERY(device, CL_DEVICE_VERSION, version);
    QUERY(device, CL_DRIVER_VERSION, driver);
    QUERY(device, CL_DEVICE_TYPE, type);
    QUERY(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, info->units);
    QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes);
    snprintf(info->name, sizeof info->name, "%.150s", name);
    snprintf(info->driver, sizeof info->driver, "%.90s, driver %.50s", version, driver);
    info->gpu = type & CL_DEVICE_TYPE_GPU;
    info->discrete = info->gpu && !unified;
    return LF_OK;
}

static void close_device(lf_device *device)
{
    session *s = device->driver;
    if (s->queue) cl.clReleaseCommandQueue(s->queue);
    if (s->context) cl.clReleaseContext(s->context);
    free(s);
}

static lf_status open_device(lf_device *device, unsigned index, lf_error *err)
{
    session *s = device->driver = calloc(1, sizeof *s);
    if (!s) return FAIL(err, LF_ERR_MEMORY, "no memory for a device");
    s->device = cl.devices[index];
    cl_int result;
    s->context = cl.clCreateContext(NULL, 1, &s->device, NULL, NULL, &result);
    if (!result) s->queue = cl.clCreateCommandQueue(s->context, s->device, 0, &result);
    if (result) {
        close_device(device);
        return check(result, "open the device", err);
    }
    size_t group_size = 0;
    cl_ulong group_memory = 0;
    QUERY(s->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
    QUERY(s->device, CL_DEVICE_LOCAL_MEM_SIZE, group_memory);

    device->max_group_size = device->info.gpu ? (unsigned)group_size : 32;
    device->group_memory_bytes = group_memory;
    return LF_OK;
}

static cl_command_queue queue_of(const lf_device *device)
{
    return ((const session *)device->driver)->queue;
}

static lf_status allocate(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    const session *s = device->driver;
    const cl_uint zero = 0;
    cl_int result;
    bytes = (bytes + sizeof zero - 1) / sizeof zero * sizeof zero;
    *handle = cl.clCreateBuffer(s->context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    if (!result)
        result =
            cl.clEnqueueFillBuffer(s->queue, *handle, &zero, sizeof zero, 0, bytes, 0, NULL, NULL);
    return check(result ? result : cl.clFinish(s->queue), "allocate", err);
}

static void release(lf_device *device, device_buffer buffer)
{
    (void)device;
    cl.clReleaseMemObject(buffer.handle);
}

static lf_status write_buffer(lf_device *device, void *handle, const void *from, size_t bytes,
                              lf_error *err)
{
    return check(
        cl.clEnqueueWriteBuffer(queue_of(device), handle, CL_TRUE, 0, bytes, from, 0, NULL, NULL),
        "copy to the device", err);
}

static lf_status read_buffer(lf_device *device, void *handle, void *to, size_t bytes, lf_error *err)
{
    return check(
        cl.clEnqueueReadBuffer(queue_of(device), handle, CL_TRUE, 0, bytes, to, 0, NULL, NULL),
        "copy from the device", err);
}

static lf_status build(const session *s, cl_program program, group_shape shape, lf_error *err)
{
    char options[96];
    int length = snprintf(options, sizeof options, "-cl-std=CL1.2 -cl-denorms-are-zero -w");
    unsigned registers = NVIDIA_REGISTERS / (shape.size * shape.per_unit) / 8 * 8;
    if (is_nvidia(s->device) && registers < 256)
        snprintf(options + length, sizeof options - (size_t)length, " -cl-nv-maxrregcount=%u",
                 registers);
    cl_int result = cl.clBuildProgram(program, 1, &s->device, options, NULL, NULL);
    if (result == CL_SUCCESS) return LF_OK;
    size_t size = 0;
    cl.clGetProgramBuildInfo(program, s->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) cl.clGetProgramBuildInfo(program, s->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(err, "OpenCL cannot compile the kernel (error %d): %s", result, log ? log : "");
    free(log);
    return LF_ERR_DEVICE;
}

static lf_status take_binary(cl_program program, device_binary *binary, lf_error *err)
{
    cl_int result = cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary->size,
                                        &binary->size, NULL);
    if (!result && !(binary->data = malloc(binary->size + 1))) result = CL_OUT_OF_HOST_MEMORY;
    if (!result)
        result = cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary->data,
                                     &binary->data, NULL);
    return check(result, "hand over the compiled kernel", err);
}

static lf_status compile(lf_device *device, const char *text, group_shape shape,
                         device_binary *binary, lf_error *err)
{
    const session *s = device->driver;
    cl_int result;
    *binary = (device_binary){0};
    cl_program program = cl.clCreateProgramWithSource(s->context, 1, &text, NULL, &result);
    if (result) return check(result, "take the kernel's text", err);
    lf_status status = build(s, program, shape, err);
    if (!status) status = take_binary(program, binary, err);
    cl.clReleaseProgram(program);
    return status;
}

static lf_status load(lf_device *device, device_binary binary, device_kernel *kernel, lf_error *err)
{
    const session *s = device->driver;
    const unsigned char *data = (const unsigned char *)binary.data;
    cl_int result;
    kernel->module =
        cl.clCreateProgramWithBinary(s->context, 1, &s->device, &binary.size, &data, NULL, &result);
    if (result) return check(result, "load the kernel", err);
    lf_status status = build(s, kernel->module, kernel->shape, err);
    if (!status) {
        kernel->function = cl.clCreateKernel(kernel->module, "entry", &result);
        status = check(result, "find the kernel", err);
    }
    if (status) cl.clReleaseProgram(kernel->module);
    /* OpenCL 1.2 cannot say how many groups stay resident. Too many only queue up. */
    kernel->groups = device->info.units * kernel->shape.per_unit;
    return status;
}

static void unload(lf_device *device, device_kernel *kernel)
{
    (void)device;
    cl.clReleaseKernel(kernel->function);
    cl.clReleaseProgram(kernel->module);
}

static lf_status launch(lf_device *device, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, lf_error *err)
{
    cl_int result = CL_SUCCESS;
    for (unsigned i = 0; !result && i < arguments->count; i++)
        result = cl.clSetKernelArg(kernel->function, i, arguments->sizes[i], arguments->values[i]);
    size_t local = kernel->shape.size, global = local * groups;
    if (!result)
        result = cl.clEnqueueNDRangeKernel(queue_of(device), kernel->function, 1, NULL, &global,
                                           &local, 0, NULL, NULL);
    return check(result ? result : cl.clFinish(queue_of(device)), "run the kernel", err);
}

const device_ops opencl_ops = {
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

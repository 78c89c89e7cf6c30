/* The OpenCL 1.2 back end. Devices are numbered across platforms, GPUs first. */
#include "device/device.h"

#include "base/error.h"
#include "base/library.h"
#include "device/opencl_errors.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS_PER_UNIT = 2048, CPU_GROUP_SIZE = 32, CPU_GROUPS_PER_UNIT = 4 };
enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, NVIDIA_VENDOR = 0x10de, NVIDIA_REGISTERS = 65536 };
enum { NVIDIA_COMPUTE_CAPABILITY = 0x4000, FLAGS_SIZE = 160, MAX_FORMATS = 256 };

/* clang-format off */
#define DRIVER_FUNCTIONS(F) \
    F(clGetPlatformIDs) F(clGetDeviceIDs) F(clGetDeviceInfo) F(clCreateContext) F(clReleaseContext) \
    F(clCreateCommandQueue) F(clReleaseCommandQueue) F(clCreateBuffer) F(clReleaseMemObject) \
    F(clEnqueueFillBuffer) F(clEnqueueWriteBuffer) F(clEnqueueReadBuffer) \
    F(clCreateProgramWithSource) F(clCreateProgramWithBinary) F(clBuildProgram) F(clGetProgramInfo) \
    F(clGetProgramBuildInfo) F(clReleaseProgram) F(clCreateKernel) F(clReleaseKernel) \
    F(clSetKernelArg) F(clEnqueueNDRangeKernel) F(clFinish) F(clEnqueueCopyBuffer) F(clCreateImage) \
    F(clGetEventProfilingInfo) F(clReleaseEvent) F(clGetSupportedImageFormats) F(clGetEventInfo)
/* clang-format on */

#define DECLARE(name) typeof(name) *(name);
static struct {
    DRIVER_FUNCTIONS(DECLARE)
    cl_device_id devices[MAX_DEVICES];
    unsigned device_count;
    lf_status status; /* Why there are no more. */
    lf_error error;
} cl;

typedef struct session {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} session;

#define QUERY(device, what, variable) \
    cl.clGetDeviceInfo(device, what, sizeof(variable), &(variable), nullptr)

/* Of a series of calls, of which none is made after one has failed. */
typedef struct outcome {
    cl_int code;
    const char *call;
} outcome;

#define CALL(o, name, ...) \
    ((o).code ? (void)0 : (void)((o).call = #name, (o).code = cl.name(__VA_ARGS__)))
/* The same for a call that gives an object. */
#define MAKE(o, name, ...) \
    ((o).code ? nullptr : ((o).call = #name, cl.name(__VA_ARGS__, &(o).code)))

static lf_status check(outcome o, const char *action, lf_error *err)
{
    if (!o.code) return LF_OK;
    bool memory = o.code == CL_MEM_OBJECT_ALLOCATION_FAILURE || o.code == CL_OUT_OF_HOST_MEMORY ||
                  o.code == CL_INVALID_BUFFER_SIZE;
    return FAIL(err, memory ? LF_ERR_MEMORY : LF_ERR_DEVICE, "OpenCL cannot %s: %s gave %s (%d)",
                action, o.call, opencl_error_name(o.code), o.code);
}

static bool is_nvidia(cl_device_id device)
{
    cl_uint vendor = 0;
    QUERY(device, CL_DEVICE_VENDOR_ID, vendor);
    return vendor == NVIDIA_VENDOR;
}

/* One broken platform does not hide the devices of the others. */
static outcome find_devices(const cl_platform_id *platforms, cl_uint count)
{
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                    CL_DEVICE_TYPE_CPU};
    outcome fault = {};
    for (size_t t = 0; t < COUNT(types); t++) {
        for (cl_uint p = 0; p < count && cl.device_count < MAX_DEVICES; p++) {
            cl_uint room = MAX_DEVICES - cl.device_count, found = 0;
            outcome o = {};
            CALL(o, clGetDeviceIDs, platforms[p], types[t], room, cl.devices + cl.device_count,
                 &found);
            if (!o.code) cl.device_count += found < room ? found : room;
            if (o.code && o.code != CL_DEVICE_NOT_FOUND) fault = o;
        }
    }
    return fault;
}

static lf_status start_driver(lf_error *err)
{
    void *library = library_open((const char *[]){"libOpenCL.so.1", nullptr});
    if (!library) return FAIL(err, LF_ERR_INPUT, "there is no OpenCL library (libOpenCL.so.1)");
#define BIND(name) \
    if (!library_bind(library, #name, &cl.name, err)) return LF_ERR_DEVICE;
    DRIVER_FUNCTIONS(BIND)
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    outcome o = {};
    CALL(o, clGetPlatformIDs, MAX_PLATFORMS, platforms, &count);
    if (check(o, "load any driver, such as /etc/OpenCL/vendors lists", err) ||
        check(find_devices(platforms, count < MAX_PLATFORMS ? count : MAX_PLATFORMS),
              "list a driver's devices", err))
        return LF_ERR_DEVICE;
    return FAIL(err, LF_ERR_INPUT, "OpenCL sees %u device(s), from opencl:0", cl.device_count);
}

static void start_once(void)
{
    cl.status = start_driver(&cl.error);
}

static lf_status describe(unsigned index, lf_device_info *info, lf_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (index >= cl.device_count) return FAIL(err, cl.status, "%s", cl.error.message);
    cl_device_id device = cl.devices[index];
    char name[512] = "", version[512] = "", driver[512] = "";
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    QUERY(device, CL_DEVICE_NAME, name);
    QUERY(device, CL_DEVICE_VERSION, version);
    QUERY(device, CL_DRIVER_VERSION, driver);
    QUERY(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    outcome o = {};
    CALL(o, clGetDeviceInfo, device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    CALL(o, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info->units, &info->units,
         nullptr);
    CALL(o, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->memory_bytes,
         &info->memory_bytes, nullptr);
    if (check(o, "describe a device", err)) return LF_ERR_DEVICE;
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

static cl_image_format format_of(size_t texel_bytes)
{
    if (texel_bytes > 4)
        return (cl_image_format){texel_bytes == 16 ? CL_RGBA : CL_RG, CL_UNSIGNED_INT32};
    return (cl_image_format){CL_R, texel_bytes == 1   ? CL_UNSIGNED_INT8
                                   : texel_bytes == 2 ? CL_UNSIGNED_INT16
                                                      : CL_UNSIGNED_INT32};
}

/* OpenCL 1.2 promises only the formats with four channels. */
static unsigned find_missing_texels(cl_context context)
{
    cl_image_format formats[MAX_FORMATS];
    cl_uint count = 0;
    cl.clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                  MAX_FORMATS, formats, &count);
    unsigned missing = 0;
    for (unsigned bytes = 1; bytes < 16; bytes *= 2) {
        cl_image_format wanted = format_of(bytes);
        bool found = false;
        for (cl_uint i = 0; i < count && i < MAX_FORMATS; i++)
            found |= !memcmp(&formats[i], &wanted, sizeof wanted);
        if (!found) missing |= bytes;
    }
    return missing;
}

static device_limits limits_of(cl_device_id device, bool gpu)
{
    size_t group_size = 0, texels = 0;
    cl_ulong group_bytes = 0, constant_bytes = 0;
    cl_uint constant_tables = 0;
    cl_bool images = CL_FALSE;
    char extensions[16384] = "";
    QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
    QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, group_bytes);
    QUERY(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, constant_bytes);
    QUERY(device, CL_DEVICE_MAX_CONSTANT_ARGS, constant_tables);
    QUERY(device, CL_DEVICE_IMAGE_SUPPORT, images);
    QUERY(device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, texels);
    QUERY(device, CL_DEVICE_EXTENSIONS, extensions);
    return (device_limits){
        .group_size = gpu ? (unsigned)group_size : CPU_GROUP_SIZE,
        .declared_bytes = group_bytes,
        .group_bytes = group_bytes,
        .constant_bytes = constant_bytes,
        .constant_tables = constant_tables,
        .texels = images ? texels : 0,
        .wide_adds = is_nvidia(device),
        .doubles =
            strstr(extensions, "cl_khr_fp64") && strstr(extensions, "cl_khr_int64_base_atomics"),
    };
}

static lf_status open_device(lf_device *device, unsigned index, lf_error *err)
{
    session *s = device->driver = calloc(1, sizeof *s);
    if (!s) return FAIL(err, LF_ERR_MEMORY, "no memory for a device");
    s->device = cl.devices[index];
    outcome o = {};
    s->context = MAKE(o, clCreateContext, nullptr, 1, &s->device, nullptr, nullptr);
    s->queue = MAKE(o, clCreateCommandQueue, s->context, s->device, CL_QUEUE_PROFILING_ENABLE);
    if (o.code) {
        close_device(device);
        return check(o, "open the device", err);
    }
    device->limits = limits_of(s->device, device->info.gpu);
    device->limits.missing_texels = find_missing_texels(s->context);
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
    outcome o = {};
    bytes = (bytes + sizeof zero - 1) / sizeof zero * sizeof zero;
    *handle = MAKE(o, clCreateBuffer, s->context, CL_MEM_READ_WRITE, bytes, nullptr);
    CALL(o, clEnqueueFillBuffer, s->queue, *handle, &zero, sizeof zero, 0, bytes, 0, nullptr,
         nullptr);
    CALL(o, clFinish, s->queue);
    return check(o, "allocate", err);
}

static void release(lf_device *, device_buffer buffer)
{
    cl.clReleaseMemObject(buffer.handle);
}

static lf_status write_buffer(lf_device *device, void *handle, const void *from, size_t bytes,
                              lf_error *err)
{
    outcome o = {};
    CALL(o, clEnqueueWriteBuffer, queue_of(device), handle, CL_TRUE, 0, bytes, from, 0, nullptr,
         nullptr);
    return check(o, "copy to the device", err);
}

static lf_status read_buffer(lf_device *device, void *handle, void *to, size_t bytes, lf_error *err)
{
    outcome o = {};
    CALL(o, clEnqueueReadBuffer, queue_of(device), handle, CL_TRUE, 0, bytes, to, 0, nullptr,
         nullptr);
    return check(o, "copy from the device", err);
}

static lf_status copy(lf_device *device, void *to, void *from, size_t bytes, lf_error *err)
{
    const cl_uchar zero = 0;
    cl_command_queue queue = queue_of(device);
    outcome o = {};
    if (from)
        CALL(o, clEnqueueCopyBuffer, queue, from, to, 0, 0, bytes, 0, nullptr, nullptr);
    else
        CALL(o, clEnqueueFillBuffer, queue, to, &zero, 1, 0, bytes, 0, nullptr, nullptr);
    return check(o, "copy within the device", err);
}

static lf_status texture_new(lf_device *device, device_buffer buffer, size_t texel_bytes,
                             void **texture, lf_error *err)
{
    const session *s = device->driver;
    cl_image_format format = format_of(texel_bytes);
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                 .image_width = buffer.bytes / texel_bytes,
                                 .buffer = buffer.handle};
    outcome o = {};
    *texture = MAKE(o, clCreateImage, s->context, CL_MEM_READ_ONLY, &format, &description, nullptr);
    return check(o, "make an image of that format", err);
}

static void texture_free(lf_device *device, void *texture)
{
    release(device, (device_buffer){.handle = texture});
}

static void add_nvidia_flags(cl_device_id device, group_shape shape, char *flags)
{
    cl_uint capability = 0;
    QUERY(device, NVIDIA_COMPUTE_CAPABILITY, capability);
    if (capability < 6) flags = stpcpy(flags, " -DLACKS_DOUBLE_ADD");
    unsigned threads = shape.size * shape.per_unit;
    if (threads > NVIDIA_REGISTERS / 256)
        sprintf(flags, " -cl-nv-maxrregcount=%u", NVIDIA_REGISTERS / threads / 8 * 8);
}

static void write_flags(cl_device_id device, build_options options, char flags[FLAGS_SIZE])
{
    cl_device_fp_config arithmetic = 0;
    QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, arithmetic);
    const char *rounding = arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                               ? "-cl-fp32-correctly-rounded-divide-sqrt"
                               : "";
    flags +=
        sprintf(flags, "-cl-std=CL1.2 -w %s", options.rough ? "-cl-denorms-are-zero" : rounding);
    if (is_nvidia(device)) add_nvidia_flags(device, options.shape, flags);
}

static lf_status build(const session *s, cl_program program, build_options options, lf_error *err)
{
    char flags[FLAGS_SIZE];
    write_flags(s->device, options, flags);
    outcome o = {};
    CALL(o, clBuildProgram, program, 1, &s->device, flags, nullptr, nullptr);
    if (o.code != CL_BUILD_PROGRAM_FAILURE) return check(o, "build the kernel", err);
    size_t size = 0;
    cl.clGetProgramBuildInfo(program, s->device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    char *log = calloc(size + 1, 1);
    if (log) cl.clGetProgramBuildInfo(program, s->device, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    lf_status status =
        log && *log ? compiler_refuses("OpenCL", log, err) : check(o, "build the kernel", err);
    free(log);
    return status;
}

static lf_status take_binary(cl_program program, device_binary *binary, lf_error *err)
{
    outcome o = {};
    CALL(o, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof binary->size, &binary->size,
         nullptr);
    if (!o.code && !(binary->data = malloc(binary->size + 1)))
        return FAIL(err, LF_ERR_MEMORY, "no memory for a compiled kernel");
    CALL(o, clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof binary->data, &binary->data,
         nullptr);
    return check(o, "hand over the compiled kernel", err);
}

/* OpenCL lets threads build at once, but some drivers then crash. NVIDIA's is known not to. */
static pthread_mutex_t *take_turn(const session *s)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    if (is_nvidia(s->device)) return nullptr;
    pthread_mutex_lock(&turn);
    return &turn;
}

static void end_turn(pthread_mutex_t *const *turn)
{
    if (*turn) pthread_mutex_unlock(*turn);
}

/* Until the end of the block. */
#define USE_COMPILER(s) \
    [[gnu::cleanup(end_turn), maybe_unused]] pthread_mutex_t *const turn = take_turn(s)

static lf_status compile(lf_device *device, const char *text, build_options options,
                         device_binary *binary, lf_error *err)
{
    const session *s = device->driver;
    USE_COMPILER(s);
    outcome o = {};
    *binary = (device_binary){};
    cl_program program = MAKE(o, clCreateProgramWithSource, s->context, 1, &text, nullptr);
    if (o.code) return check(o, "take the kernel's text", err);
    lf_status status = build(s, program, options, err);
    if (!status) status = take_binary(program, binary, err);
    cl.clReleaseProgram(program);
    return status;
}

static lf_status load(lf_device *device, device_binary binary, device_kernel *kernel, lf_error *err)
{
    const session *s = device->driver;
    const unsigned char *data = (const unsigned char *)binary.data;
    USE_COMPILER(s);
    outcome o = {};
    kernel->module =
        MAKE(o, clCreateProgramWithBinary, s->context, 1, &s->device, &binary.size, &data, nullptr);
    if (o.code) return check(o, "load the kernel", err);
    lf_status status = build(s, kernel->module, kernel->options, err);
    if (!status) {
        kernel->function = MAKE(o, clCreateKernel, kernel->module, "entry");
        status = check(o, "find the kernel", err);
    }
    if (status) cl.clReleaseProgram(kernel->module);
    return status;
}

static void unload(lf_device *, device_kernel *kernel)
{
    cl.clReleaseKernel(kernel->function);
    cl.clReleaseProgram(kernel->module);
}

/* OpenCL 1.2 cannot say how many groups stay resident. Too many only queue up. */
static kernel_facts inspect(lf_device *device, const device_kernel *kernel, size_t)
{
    group_shape shape = kernel->options.shape;
    unsigned likely = device->info.gpu ? THREADS_PER_UNIT / shape.size : CPU_GROUPS_PER_UNIT;
    return (kernel_facts){shape.per_unit ? shape.per_unit : likely, -1, -1};
}

/* clFinish need not fail with a kernel that did, whose event then holds the error. */
static outcome await(cl_command_queue queue, cl_event run, double *ms)
{
    outcome o = {};
    cl_int state = CL_COMPLETE;
    cl_ulong start = 0, end = 0;
    CALL(o, clFinish, queue);
    CALL(o, clGetEventInfo, run, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    if (state < 0) return (outcome){state, "the kernel's event"};
    CALL(o, clGetEventProfilingInfo, run, CL_PROFILING_COMMAND_START, sizeof start, &start,
         nullptr);
    CALL(o, clGetEventProfilingInfo, run, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    *ms = (double)(end - start) / 1e6;
    return o;
}

static lf_status launch(lf_device *device, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, double *ms, lf_error *err)
{
    outcome o = {};
    for (unsigned i = 0; i < arguments->count; i++)
        CALL(o, clSetKernelArg, kernel->function, i, arguments->sizes[i], arguments->values[i]);
    if (arguments->pool_bytes)
        CALL(o, clSetKernelArg, kernel->function, arguments->count, arguments->pool_bytes, nullptr);
    size_t local = kernel->options.shape.size, global = local * groups;
    cl_event run = nullptr;
    CALL(o, clEnqueueNDRangeKernel, queue_of(device), kernel->function, 1, nullptr, &global, &local,
         0, nullptr, &run);
    if (!o.code) o = await(queue_of(device), run, ms);
    if (run) cl.clReleaseEvent(run);
    return check(o, "run the kernel", err);
}

const device_ops opencl_ops = {
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .copy = copy,
    .texture_new = texture_new,
    .texture_free = texture_free,
    .compile = compile,
    .load = load,
    .unload = unload,
    .inspect = inspect,
    .launch = launch,
};

/* A layer for OpenCL's loader, which makes any device a discrete GPU. The call that STAND_IN_OPENCL
 * names fails: always, or once the file $STAND_IN_AFTER exists. The layer makes the file
 * $STAND_IN_RELEASED when a buffer is freed. The device has so little memory for spare ones that
 * this happens at the end of a run. */
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#include <unistd.h>
#pragma GCC visibility pop

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch real, ours;

/* Preloaded, this shows the program a GPU's device file. */
int access(const char *name, int type)
{
    return strcmp(name, "/dev/dri") ? faccessat(AT_FDCWD, name, type, 0) : 0;
}

static bool fails(const char *call)
{
    const char *asked = getenv("STAND_IN_OPENCL"), *after = getenv("STAND_IN_AFTER");
    return asked && !strcmp(asked, call) && !(after && access(after, F_OK));
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    if (fails("clGetDeviceIDs")) return CL_OUT_OF_RESOURCES;
    return real.clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int describe(cl_device_id device, cl_device_info what, size_t size, void *value,
                       size_t *wanted)
{
    if (fails("clGetDeviceInfo")) return CL_OUT_OF_RESOURCES;
    cl_int result = real.clGetDeviceInfo(device, what, size, value, wanted);
    if (value && what == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && what == CL_DEVICE_HOST_UNIFIED_MEMORY) *(cl_bool *)value = CL_FALSE;
    if (value && what == CL_DEVICE_GLOBAL_MEM_SIZE && getenv("STAND_IN_RELEASED"))
        *(cl_ulong *)value = 4096;
    if (value && what == CL_DEVICE_MAX_WORK_GROUP_SIZE) *(size_t *)value = 32;
    return result;
}

static cl_command_queue make_queue(cl_context context, cl_device_id device,
                                   cl_command_queue_properties properties, cl_int *result)
{
    *result = CL_OUT_OF_RESOURCES;
    if (fails("clCreateCommandQueue")) return nullptr;
    return real.clCreateCommandQueue(context, device, properties, result);
}

static cl_mem make_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                          cl_int *result)
{
    *result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return fails("clCreateBuffer") ? nullptr
                                   : real.clCreateBuffer(context, flags, size, host, result);
}

static cl_int release_buffer(cl_mem buffer)
{
    const char *sign = getenv("STAND_IN_RELEASED");
    if (sign) close(creat(sign, 0666));
    return real.clReleaseMemObject(buffer);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *flags, void (*notify)(cl_program, void *), void *user)
{
    if (fails("clBuildProgram")) return CL_OUT_OF_RESOURCES;
    return real.clBuildProgram(program, count, devices, flags, notify, user);
}

static cl_int describe_event(cl_event event, cl_event_info what, size_t size, void *value,
                             size_t *wanted)
{
    cl_int result = real.clGetEventInfo(event, what, size, value, wanted);
    static bool signalled;
    if (fails("signal") && !signalled) signalled = !raise(SIGTERM);
    if (fails("event")) *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return result;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (param_value_size >= sizeof version) memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret) *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    *num_entries_ret = sizeof ours / sizeof(void *);
    if (num_entries < *num_entries_ret) return CL_INVALID_VALUE;
    ours = real = *target_dispatch;
    ours.clGetDeviceIDs = get_devices;
    ours.clGetDeviceInfo = describe;
    ours.clCreateCommandQueue = make_queue;
    ours.clCreateBuffer = make_buffer;
    ours.clReleaseMemObject = release_buffer;
    ours.clBuildProgram = build;
    ours.clGetEventInfo = describe_event;
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}

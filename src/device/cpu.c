/* The CPU back end: a group is a thread, and a buffer is plain memory. */
#include "device/device.h"

#include "base/error.h"
#include "base/library.h"
#include "base/parallel.h"
#include "base/system.h"
#include "base/trap.h"
#include "device/cc.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const simd_names[SIMD_LEVELS] = {"baseline", "avx2", "avx512"};

static simd_level widest_simd(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return SIMD_BASELINE;
    bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return wide ? SIMD_AVX512 : SIMD_AVX2;
#else
    return SIMD_BASELINE;
#endif
}

static lf_status describe(unsigned index, lf_device_info *info, lf_error *err)
{
    if (index) return FAIL(err, LF_ERR_INPUT, "all the processors form one device, \"cpu\"");
    system_cpu_name(info->name, sizeof info->name);
    snprintf(info->driver, sizeof info->driver, "%s", simd_names[widest_simd()]);
    info->units = system_threads();
    info->memory_bytes = system_memory_bytes();
    return LF_OK;
}

static lf_status open_device(lf_device *device, unsigned, lf_error *err)
{
    device->limits = (device_limits){.group_size = 1, .doubles = true};
    simd_level widest = device->simd = widest_simd();
    const char *wanted = getenv("LIGHTFAST_SIMD");
    if (!wanted || !*wanted) return LF_OK;
    for (device->simd = 0; device->simd <= widest; device->simd++) {
        if (strcasecmp(wanted, simd_names[device->simd]) != 0) continue;
        snprintf(device->info.driver, sizeof device->info.driver, "%s", simd_names[device->simd]);
        return LF_OK;
    }
    return FAIL(err, LF_ERR_DEVICE,
                "LIGHTFAST_SIMD is \"%s\"; of baseline, avx2 and avx512 this CPU goes up to %s",
                wanted, simd_names[widest]);
}

static void close_device(lf_device *)
{
}

static lf_status allocate(lf_device *, size_t bytes, void **handle, lf_error *err)
{
    *handle = pages_new(bytes);
    return *handle ? LF_OK : FAIL(err, LF_ERR_MEMORY, "out of memory");
}

static void release(lf_device *, device_buffer buffer)
{
    pages_free(buffer.handle, buffer.bytes);
}

static lf_status write_buffer(lf_device *, void *handle, const void *from, size_t bytes, lf_error *)
{
    memcpy(handle, from, bytes);
    return LF_OK;
}

static lf_status read_buffer(lf_device *, void *handle, void *to, size_t bytes, lf_error *)
{
    if (to != handle) memcpy(to, handle, bytes);
    return LF_OK;
}

static lf_status copy(lf_device *device, void *to, void *from, size_t bytes, lf_error *err)
{
    if (from) return read_buffer(device, from, to, bytes, err);
    memset(to, 0, bytes);
    return LF_OK;
}

static lf_status compile(lf_device *device, const char *text, build_options, device_binary *binary,
                         lf_error *err)
{
    return cc_compile(device->simd, text, binary, err);
}

static void unload(lf_device *, device_kernel *kernel)
{
    library_close_image(kernel->module);
}

static lf_status load(lf_device *device, device_binary binary, device_kernel *kernel, lf_error *err)
{
    library_image *image = kernel->module = library_open_image(binary.data, binary.size, err);
    if (!image) return LF_ERR_DEVICE;
    if (library_bind(image->library, "entry", &kernel->native, err)) return LF_OK;
    unload(device, kernel);
    return LF_ERR_DEVICE;
}

static kernel_facts inspect(lf_device *, const device_kernel *, size_t)
{
    return (kernel_facts){.resident = 1, .registers = -1, .spilled_bytes = -1};
}

typedef struct call {
    cpu_entry *entry;
    const void *const *arguments;
    unsigned threads;
} call;

static void run_thread(void *shared, size_t index)
{
    const call *c = shared;
    c->entry(c->arguments, (unsigned)index, c->threads);
}

static lf_status launch(lf_device *, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, double *ms, lf_error *err)
{
    call c = {kernel->native, arguments->values, groups};
    unsigned threads = arguments->most_threads ? arguments->most_threads : groups;
    int trap = 0;
    double start = system_now_ms();
    if (kernel->module) /* It is a user's. */
        trap = trap_parallel_for(groups, run_thread, &c);
    else
        parallel_for(groups, threads, run_thread, &c);
    *ms = system_now_ms() - start;
    if (!trap) return LF_OK;
    /* Where the compiler can see the zero, it puts an illegal instruction. */
    return FAIL(err, LF_ERR_INPUT, "the kernel %s an integer by zero%s",
                trap == SIGFPE ? "divides" : "does something undefined, such as dividing",
                trap == SIGFPE ? ", or the most negative one by -1" : "");
}

const device_ops cpu_ops = {
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .copy = copy,
    .compile = compile,
    .load = load,
    .unload = unload,
    .inspect = inspect,
    .launch = launch,
};

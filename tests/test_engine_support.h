/* Running users' kernels through the C API, on a device that a test may tamper with. */
#ifndef TESTS_TEST_ENGINE_SUPPORT_H
#define TESTS_TEST_ENGINE_SUPPORT_H

#include "base/file.h"
#include "place/kernel.h"
#include "support/device.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Seeded, so that every run sees the same numbers. */
static inline uint32_t draw(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

static inline void *scratch_copy(const void *data, size_t bytes)
{
    return memcpy(scratch(bytes, 1), data, bytes);
}

#define APPEND_TEXT(text, ...) \
    snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

/* `path` is from the root of the source tree, which is where it was built or above the working
 * folder. */
static inline const char *read_source(const char *path)
{
    const char *slash = strrchr(__FILE__, '/');
    char built_in[PATH_MAX], full[2 * PATH_MAX], *text;
    snprintf(built_in, sizeof built_in, "%.*s/..", slash ? (int)(slash - __FILE__) : 0, __FILE__);
    const char *roots[] = {built_in, ".", "..", "../..", "../../.."};
    for (size_t i = 0; i < LENGTH(roots); i++) {
        snprintf(full, sizeof full, "%s/%s", roots[i], path);
        if (file_read(full, &text, nullptr, nullptr)) continue;
        scratch_adopt(text, free);
        return text;
    }
    CHECK(false, "cannot find %s: run this test from the source tree", path);
}

static inline void release_kernel(void *kernel)
{
    lf_kernel_free(kernel);
}

static inline const lf_kernel *kernel_from(const char *text)
{
    lf_kernel *kernel;
    lf_error err;
    CHECK(!lf_kernel_create(text, "my_file.c", &kernel, &err), "%s", err.message);
    scratch_adopt(kernel, release_kernel);
    return kernel;
}

static inline lf_kernel_params pinned(uint64_t items, const char *pins)
{
    lf_kernel_params params = LF_KERNEL_DEFAULTS;
    params.items = items;
    params.tuning = (lf_tuning){.mode = LF_TUNE_NEVER, .pins = pins};
    return params;
}

/* A kernel with an argument for each of its parameters. */
typedef struct call {
    lf_device *device;
    const lf_kernel *kernel;
    lf_argument arguments[SIGNATURE_MAX_ARGUMENTS];
} call;

/* The data of argument `i`, where `a` is the list. */
#define DATA(type, i) ((type *)a[i].data)

static inline lf_status try_call(const call *c, lf_kernel_params params,
                                 lf_placement_report *report, lf_error *err)
{
    size_t count;
    lf_kernel_parameters(c->kernel, &count);
    return lf_kernel_run(c->device, c->kernel, c->arguments, count, &params, report, err);
}

static inline lf_placement_report run_call(const call *c, lf_kernel_params params)
{
    lf_placement_report report;
    lf_error err;
    CHECK(!try_call(c, params, &report, &err), "%s\nwith pins %s", err.message,
          params.tuning.pins ? params.tuning.pins : "unset");
    return report;
}

static inline void check_call_fails(const call *c, lf_kernel_params params, lf_status status,
                                    const char *words)
{
    lf_error err = {"no error"};
    lf_status got = try_call(c, params, nullptr, &err);
    CHECK(got == status && strstr(err.message, words), "expected \"%s\" but got \"%s\" (status %d)",
          words, err.message, got);
}

/* A GPU keeps its own limits where a test can afford to reach them. A texture's never can be. */
static inline lf_device *open_cramped_device(void)
{
    lf_device *device = open_device(nullptr, 3);
    device_limits *limits = &device->limits;
    if (limits->texels) limits->texels = 300;
    if (device->kind == DEVICE_OPENCL) limits->constant_bytes = 4096;
    if (device->kind == DEVICE_OPENCL) limits->group_bytes = limits->declared_bytes = 6144;
    return device;
}

/* PoCL takes about a second over each program, and Oclgrind, which calls itself a GPU, over each
 * run. They get a sample of the cases, unless $LIGHTFAST_TEST_SCALE is set. */
static inline bool is_slow_device(void)
{
    const lf_device_info *info = lf_device_describe(test_device());
    bool real = info->gpu && !strstr(info->name, "Oclgrind");
    return !real && !on_native_cpu() && !getenv("LIGHTFAST_TEST_SCALE");
}

/* What the engine keeps of a group's memory. */
enum { RESERVED_GROUP_BYTES = 1024 };

/* Gives a device a function table that the test may change. The first one stays in `real`. */
static inline device_ops *tamper_with(lf_device *device, const device_ops **real)
{
    static device_ops changed;
    *real = device->ops;
    changed = **real;
    device->ops = &changed;
    return &changed;
}

/* The launch that a device was given these arguments by. */
static inline const launch *launch_of(const device_arguments *arguments)
{
    return (const launch *)((const char *)arguments->values[1] - offsetof(launch, counters.handle));
}

static inline int remove_one(const char *path, const struct stat *about, int kind,
                             struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static inline void remove_tree(void *path)
{
    nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void restore_cache(void *folder)
{
    setenv("LIGHTFAST_CACHE", folder, 1);
}

/* Until the test ends, the cache is a new folder. */
static inline const char *use_new_cache(void)
{
    static const char pattern[] = P_tmpdir "/lightfast-cache-XXXXXX";
    const char *before = getenv("LIGHTFAST_CACHE");
    if (!before) before = "";
    scratch_adopt(scratch_copy(before, strlen(before) + 1), restore_cache);
    char *folder = mkdtemp(scratch_copy(pattern, sizeof pattern));
    CHECK(folder, "cannot make a folder");
    scratch_adopt(folder, remove_tree);
    setenv("LIGHTFAST_CACHE", folder, 1);
    return folder;
}

#endif

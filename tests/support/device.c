#include "support/device.h"

#include <math.h>
#include <string.h>

static lf_device *shared_device;

void select_tests(void)
{
    const char *pattern = getenv("LIGHTFAST_TEST");
    if (pattern) cmocka_set_test_filter(pattern);
}

int open_test_device(void **)
{
    lf_error err;
    if (lf_device_open(nullptr, 0, &shared_device, &err) != LF_OK) {
        print_error("%s\n", err.message);
        return -1;
    }
    const lf_device_info *info = lf_device_describe(shared_device);
    print_message("On %s, %s\n", info->id, info->name);
    return 0;
}

int close_test_device(void **)
{
    lf_device_close(shared_device);
    shared_device = nullptr;
    return 0;
}

lf_device *test_device(void)
{
    return shared_device;
}

bool on_native_cpu(void)
{
    return strcmp(lf_device_describe(shared_device)->id, "cpu") == 0;
}

bool at_full_size(void)
{
    return lf_device_describe(shared_device)->gpu || getenv("LIGHTFAST_TEST_SCALE");
}

void skip_if_the_kernel_is_sanitized(void)
{
    if (SANITIZED && on_native_cpu()) skip();
}

void skip_if_emulated(void)
{
    if (getenv("LIGHTFAST_TEST_EMULATED")) skip();
}

void run_extra(void **state)
{
    if (!on_native_cpu() && !at_full_size()) skip();
    (*(CMUnitTestFunction *)*state)(state);
}

static void release_device(void *device)
{
    lf_device_close(device);
}

lf_device *open_device(const char *name, unsigned threads)
{
    lf_device *device;
    lf_error err;
    CHECK(lf_device_open(name, threads, &device, &err) == LF_OK, "%s", err.message);
    scratch_adopt(device, release_device);
    return device;
}

static uint64_t scaled(double on_cpu, double gpu_factor)
{
    const char *scale = getenv("LIGHTFAST_TEST_SCALE");
    double factor = 1;
    if (lf_device_describe(shared_device)->gpu)
        factor = gpu_factor;
    else if (SANITIZED || !on_native_cpu())
        factor = 0.05;
    return (uint64_t)ceil(on_cpu * factor * (scale ? strtod(scale, nullptr) : 1));
}

uint64_t photons(double on_cpu)
{
    return scaled(on_cpu, 20);
}

uint64_t recorded_photons(double on_cpu)
{
    return scaled(on_cpu, 1);
}

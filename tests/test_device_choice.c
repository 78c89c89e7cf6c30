/* Which device a run gets. */
#include "support/device.h"

#include <sched.h>
#include <string.h>

/* Opens a device while an environment variable has another value. */
static lf_status open_with(const char *variable, const char *value, const char *name,
                           lf_device_info *info)
{
    const char *current = getenv(variable);
    char *saved = current ? strdup(current) : nullptr;
    setenv(variable, value, 1);
    lf_device *device;
    lf_status status = lf_device_open(name, 0, &device, nullptr);
    if (saved)
        setenv(variable, saved, 1);
    else
        unsetenv(variable);
    free(saved);
    if (status == LF_OK) {
        *info = *lf_device_describe(device);
        lf_device_close(device);
    }
    return status;
}

TEST(every_listed_device_opens_by_its_id)
{
    lf_device_info devices[32];
    size_t count = lf_device_list(devices, LENGTH(devices), nullptr);
    assert_true(count > 0);
    assert_string_equal(devices[count - 1].id, "cpu");
    for (size_t i = 0; i < count; i++) {
        const lf_device_info *opened = lf_device_describe(open_device(devices[i].id, 0));
        assert_string_equal(opened->id, devices[i].id);
        assert_string_equal(opened->name, devices[i].name);
        assert_true(opened->units > 0 && opened->memory_bytes > 0);
    }
    assert_int_equal(lf_device_list(devices, 1, nullptr), 1);
}

TEST(a_named_device_never_falls_back)
{
    static const char *const names[] = {"cuda:99", "opencl:99", "opencl:-1", "opencl:0x", "metal"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        lf_device *device;
        lf_error err;
        assert_int_not_equal(lf_device_open(names[i], 0, &device, &err), LF_OK);
        CHECK(strstr(err.message, names[i]), "\"%s\" is not in: %s", names[i], err.message);
    }
}

TEST(the_environment_names_the_device_unless_the_caller_does)
{
    const char *id = lf_device_describe(test_device())->id;
    lf_device_info info;
    assert_int_equal(open_with("LIGHTFAST_DEVICE", id, nullptr, &info), LF_OK);
    assert_string_equal(info.id, id);
    assert_int_equal(open_with("LIGHTFAST_DEVICE", "cpu", nullptr, &info), LF_OK);
    assert_string_equal(info.id, "cpu");
    assert_int_equal(open_with("LIGHTFAST_DEVICE", "cuda:99", id, &info), LF_OK);
    assert_int_not_equal(open_with("LIGHTFAST_DEVICE", "cuda:99", nullptr, &info), LF_OK);

    const char *asked = getenv("LIGHTFAST_DEVICE");
    if (asked) assert_memory_equal(id, asked, strlen(asked));
}

TEST(the_default_is_a_discrete_gpu_or_the_native_cpu)
{
    lf_device_info devices[32], chosen;
    size_t count = lf_device_list(devices, LENGTH(devices), nullptr), first = 0;
    while (first + 1 < count && !devices[first].discrete)
        first++;
    assert_int_equal(open_with("LIGHTFAST_DEVICE", "", nullptr, &chosen), LF_OK);
    assert_string_equal(chosen.id, devices[first].id);
}

TEST(an_unknown_vector_width_is_refused)
{
    lf_device_info info;
    assert_int_not_equal(open_with("LIGHTFAST_SIMD", "avx9", "cpu", &info), LF_OK);
}

TEST(the_cpu_obeys_affinity)
{
    cpu_set_t allowed, one;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    unsigned threads = lf_device_describe(open_device("cpu", 0))->units;
    assert_int_equal(sched_setaffinity(0, sizeof allowed, &allowed), 0);
    assert_int_equal(threads, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_listed_device_opens_by_its_id),
        CASE(a_named_device_never_falls_back),
        CASE(the_environment_names_the_device_unless_the_caller_does),
        CASE(the_default_is_a_discrete_gpu_or_the_native_cpu),
        CASE(an_unknown_vector_width_is_refused),
        CASE(the_cpu_obeys_affinity),
    };
    return RUN_ON_DEVICE(tests);
}

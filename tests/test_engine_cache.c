/* The cache of compiled kernels saves time, and can cost nothing else. */
#include "base/cache.h"
#include "base/file.h"
#include "place/run.h"
#include "support/files.h"
#include "test_engine_support.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const kernel_source square_kernel;

static const char *folder;
static const device_ops *real_ops;
static int compilations;

static const char *in_folder(const char *name, const char *ending)
{
    char *path = scratch(PATH_MAX, 1);
    snprintf(path, PATH_MAX, "%s/%s%s", folder, name, ending);
    return path;
}

static const char *only_entry(void)
{
    glob_t found;
    assert_int_equal(glob(in_folder("*", ""), 0, nullptr, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const char *path = in_folder(strrchr(found.gl_pathv[0], '/') + 1, "");
    globfree(&found);
    return path;
}

static lf_status count_compile(lf_device *device, const char *text, build_options options,
                               device_binary *binary, lf_error *err)
{
    compilations++;
    return real_ops->compile(device, text, options, binary, err);
}

static lf_device *open_counted(void)
{
    lf_device *device = open_device(nullptr, 0);
    tamper_with(device, &real_ops)->compile = count_compile;
    return device;
}

/* Runs a kernel, checks its answer, and gives the number of compilations that it took. */
static int compiles(lf_device *device)
{
    unsigned squares[4];
    lf_error err;
    launch l;
    compilations = 0;
    launch_begin(&l, device, &square_kernel, &err);
    launch_output(&l, "squares", squares, LENGTH(squares), sizeof *squares);
    lf_status status = launch_run(&l, LENGTH(squares), nullptr, nullptr);
    launch_end(&l);
    CHECK(!status, "%s", err.message);
    assert_memory_equal(squares, ((unsigned[]){0, 1, 4, 9}), sizeof squares);
    return compilations;
}

TEST(a_second_open_compiles_nothing_unless_the_driver_changed)
{
    if (on_native_cpu()) skip();
    folder = use_new_cache();
    assert_int_equal(compiles(open_counted()), 1);
    assert_int_equal(compiles(open_counted()), 0);
    lf_device *updated = open_counted();
    updated->info.driver[0] ^= 1;
    assert_int_equal(compiles(updated), 1);
}

TEST(a_damaged_entry_is_replaced)
{
    if (on_native_cpu()) skip();
    folder = use_new_cache();
    compiles(open_counted());
    const char *path = only_entry();
    char *data;
    size_t size;
    assert_int_equal(file_read(path, &data, &size, nullptr), LF_OK);
    scratch_adopt(data, free);
    data[size * 3 / 4] ^= 1;
    const size_t lengths[] = {size, size / 2, 0};
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        assert_int_equal(file_write(path, data, lengths[i], nullptr), LF_OK);
        assert_int_equal(compiles(open_counted()), 1);
    }
    assert_int_equal(compiles(open_counted()), 0);
}

TEST(a_whole_entry_that_the_driver_rejects_is_replaced)
{
    if (on_native_cpu()) skip();
    folder = use_new_cache();
    compiles(open_counted());
    cache_key key;
    snprintf(key.hex, sizeof key.hex, "%.32s", strrchr(only_entry(), '/') + 1);
    static const char text[256] = "no program";
    cache_put(key, text, sizeof text, CACHE_CAP_BYTES);
    assert_int_equal(compiles(open_counted()), 1);
    assert_int_equal(compiles(open_counted()), 0);
}

/* Permissions would not stop root, but nobody can make a folder inside a file. */
TEST(without_a_folder_a_device_still_compiles_once)
{
    if (on_native_cpu()) skip();
    folder = use_new_cache();
    assert_int_equal(file_write(in_folder("file", ""), "x", 1, nullptr), LF_OK);
    setenv("LIGHTFAST_CACHE", in_folder("file", "/cache"), 1);
    lf_device *device = open_counted();
    assert_int_equal(compiles(device), 1);
    assert_int_equal(compiles(device), 0);
}

static cache_key key_of(const char *name)
{
    return cache_key_of((const char *[]){name, nullptr});
}

static bool holds(const char *name)
{
    char *data;
    size_t size;
    bool found = cache_get(key_of(name), &data, &size);
    if (found) free(data);
    return found;
}

static void set_time(const char *path, time_t when)
{
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{when, 0}, {when, 0}}, 0), 0);
}

TEST(the_cap_drops_what_was_used_longest_ago)
{
    enum { SIZE = 1000, CAP = 4 * SIZE + SIZE / 2 };
    static const char data[2 * CAP], *const names[] = {"a", "b", "c", "d"};
    folder = use_new_cache();
    const char *other = in_folder("notes", ".txt");
    assert_int_equal(file_write(other, data, sizeof data, nullptr), LF_OK);
    set_time(other, 1);
    for (size_t i = 0; i < LENGTH(names); i++) {
        cache_put(key_of(names[i]), data, SIZE, CAP);
        set_time(in_folder(key_of(names[i]).hex, ".lfcache"), 100 + (time_t)i);
    }
    assert_true(holds("a")); /* Which makes it the newest. */
    cache_put(key_of("e"), data, 2 * SIZE, CAP);
    assert_true(holds("a") && !holds("b") && !holds("c") && holds("d") && holds("e"));
    assert_int_equal(access(other, F_OK), 0);
}

TEST(a_key_tells_where_its_parts_end)
{
    assert_string_not_equal(cache_key_of((const char *[]){"ab", "c", nullptr}).hex,
                            cache_key_of((const char *[]){"a", "bc", nullptr}).hex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_second_open_compiles_nothing_unless_the_driver_changed),
        CASE(a_damaged_entry_is_replaced),
        CASE(a_whole_entry_that_the_driver_rejects_is_replaced),
        CASE(without_a_folder_a_device_still_compiles_once),
        CASE(the_cap_drops_what_was_used_longest_ago),
        CASE(a_key_tells_where_its_parts_end),
    };
    return RUN_ON_DEVICE(tests);
}

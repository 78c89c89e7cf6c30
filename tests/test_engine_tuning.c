/* Tuning a plain kernel, on a stand-in clock: it finds the fastest, and spoils nothing. */
#include "place/memo.h"
#include "support/files.h"
#include "test_engine_support.h"

#include <glob.h>
#include <pthread.h>

enum { ITEMS = 40000, CELLS = 16, ARRAYS = 4, WRITERS = 4 };
enum { TABLE, STATE, OUT, COUNTS };

/* Running an item twice would show in each array that it writes. */
static const char text[] =
    "typedef struct padded { char tag; int value; } padded;\n"
    "KERNEL(k, TABLE(int, t), INOUT(int, state), OUT(padded, out), TALLY(float, counts))\n"
    "{\n"
    "    int next = AT(state, ITEM) * 3 + AT(t, ITEM % LEN(t));\n"
    "    padded entry = {1, next};\n"
    "    SET(state, ITEM, next);\n"
    "    if (ITEM % 2) SET(out, ITEM, entry);\n"
    "    ADD(counts, next % LEN(counts), 1);\n"
    "}";

typedef struct padded {
    char tag;
    int value;
} padded;

static const size_t sizes[ARRAYS] = {sizeof(int), sizeof(int), sizeof(padded), sizeof(float)};

typedef enum mischief { HONEST, SETS_PADDING, SETS_A_VALUE, NEVER_REPEATS } mischief;

static struct {
    const device_ops *real;
    double ms_per_item;
    bool favours_the_other; /* Than the default. */
    mischief mischief;
    unsigned launches;
} stand_in;

/* Only one knob is left free, and turning it compiles nothing. */
static const char *usual_pins(void)
{
    return on_native_cpu() ? "" : "t=readonly,counts=atomic,items=1,group=32";
}

static const char *other_choice(void)
{
    return on_native_cpu() ? "counts=merge" : "grid=resident";
}

static bool is_the_other(const launch *l)
{
    const choice *of = l->variant.recipe.placement.of;
    return launch_threads(l) ? of[COUNTS].way == TALLY_MERGE : of[KNOB_GRID].way == GRID_RESIDENT;
}

static bool chose_the_other(const lf_placement_report *report)
{
    const char *at = strstr(report->placement, other_choice());
    return at && at[strlen(other_choice())] != '+';
}

static lf_status launch_on_stand_in(lf_device *device, const device_kernel *kernel, unsigned groups,
                                    const device_arguments *arguments, double *ms, lf_error *err)
{
    lf_status status = stand_in.real->launch(device, kernel, groups, arguments, ms, err);
    const launch *l = launch_of(arguments);
    const slice *work = arguments->values[0];
    bool other = is_the_other(l);
    *ms = stand_in.ms_per_item * work->items * (other && stand_in.favours_the_other ? 0.5 : 1);
    /* Into the first entry, which no item sets. */
    const unsigned noise[] = {++stand_in.launches << 8, stand_in.launches};
    size_t bytes = stand_in.mischief == NEVER_REPEATS ? 8 : other ? 4 * stand_in.mischief : 0;
    bool is_scratch = !l->arguments[OUT].buffer.borrowed;
    if (!status && is_scratch)
        status = lf_memory_write(device, l->arguments[OUT].buffer.handle, noise, bytes, err);
    return status;
}

static lf_device *open_stand_in(void)
{
    lf_device *device = open_device(nullptr, 3);
    stand_in.ms_per_item = 1e-4;
    stand_in.favours_the_other = true;
    stand_in.mischief = HONEST;
    tamper_with(device, &stand_in.real)->launch = launch_on_stand_in;
    return device;
}

static call make_call(lf_device *device, size_t items)
{
    static const char *const names[ARRAYS] = {"t", "state", "out", "counts"};
    call c = {device, kernel_from(text), {{0}}};
    lf_argument *a = c.arguments;
    for (size_t i = 0; i < ARRAYS; i++) {
        size_t length = i == TABLE || i == COUNTS ? CELLS : items;
        a[i] = (lf_argument){names[i], scratch(length, sizes[i]), length, false};
    }
    for (int i = 0; i < CELLS; i++) {
        DATA(int, TABLE)[i] = i * i;
        DATA(float, COUNTS)[i] = 100;
    }
    for (int i = 0; i < (int)items; i++)
        DATA(int, STATE)[i] = DATA(padded, OUT)[i].value = i + 1;
    return c;
}

static void check_result(const lf_argument *a, size_t items)
{
    float counts[CELLS] = {};
    for (int i = 0; i < (int)items; i++) {
        int next = (i + 1) * 3 + i % CELLS * (i % CELLS);
        counts[next % CELLS]++;
        CHECK(DATA(int, STATE)[i] == next && DATA(padded, OUT)[i].value == (i % 2 ? next : i + 1),
              "item %d is wrong", i);
    }
    for (int i = 0; i < CELLS; i++)
        CHECK(DATA(float, COUNTS)[i] == 100 + counts[i], "cell %d is wrong", i);
}

static lf_placement_report run_on_device_memory(const call *c, lf_kernel_params params)
{
    call moved = *c;
    for (size_t i = 0; i < ARRAYS; i++) {
        lf_argument *a = &moved.arguments[i];
        a->on_device = true;
        assert_false(lf_memory_new(c->device, a->length * sizes[i], &a->data, nullptr) ||
                     lf_memory_write(c->device, a->data, c->arguments[i].data, a->length * sizes[i],
                                     nullptr));
    }
    lf_placement_report report = run_call(&moved, params);
    for (size_t i = 0; i < ARRAYS; i++) {
        const lf_argument *a = &moved.arguments[i];
        assert_false(lf_memory_read(c->device, a->data, c->arguments[i].data, a->length * sizes[i],
                                    nullptr));
        lf_memory_free(c->device, a->data, a->length * sizes[i]);
    }
    return report;
}

static lf_placement_report run_tuned(lf_device *device, lf_tuning tuning, size_t items)
{
    call c = make_call(device, items);
    lf_kernel_params params = pinned(items, nullptr);
    params.tuning = tuning;
    if (!tuning.pins) params.tuning.pins = usual_pins();
    lf_placement_report report = run_on_device_memory(&c, params);
    check_result(c.arguments, items);
    return report;
}

/* The search has a time limit, so the programs are loaded first. */
static lf_device *open_warm(void)
{
    lf_device *device = open_stand_in();
    run_tuned(device, (lf_tuning){.mode = LF_TUNE_NEVER}, 1);
    run_tuned(device, (lf_tuning){.mode = LF_TUNE_AGAIN}, 1);
    use_new_cache();
    return device;
}

static void check_run(lf_device *device, lf_tuning tuning, size_t items, lf_origin origin,
                      bool other)
{
    lf_placement_report report = run_tuned(device, tuning, items);
    assert_int_equal(report.origin, origin);
    assert_int_equal(report.candidates > 1, origin == LF_BY_MEASUREMENT);
    CHECK(chose_the_other(&report) == other, "it chose %s", report.placement);
}

static const lf_tuning always = {.mode = LF_TUNE_ALWAYS};

TEST(a_whole_search_spoils_nothing_in_the_hosts_memory)
{
    call c = make_call(test_device(), ITEMS);
    lf_kernel_params params = LF_KERNEL_DEFAULTS;
    params.items = ITEMS;
    params.tuning.mode = LF_TUNE_AGAIN;
    assert_int_equal(run_call(&c, params).origin, LF_BY_MEASUREMENT);
    check_result(c.arguments, ITEMS);
}

TEST(the_choice_is_kept_by_size_and_tag_until_it_is_retuned)
{
    lf_device *device = open_warm();
    lf_origin untuned = on_native_cpu() ? LF_BY_DEFAULT : LF_BY_PINS;
    check_run(device, (lf_tuning){.mode = LF_TUNE_IF_WORTH}, ITEMS, untuned, false);
    check_run(device, always, ITEMS, LF_BY_MEASUREMENT, true);
    stand_in.favours_the_other = false;
    check_run(device, always, ITEMS + 1, LF_BY_CACHE, true);
    check_run(device, (lf_tuning){.mode = LF_TUNE_IF_WORTH}, ITEMS, LF_BY_CACHE, true);
    check_run(device, (lf_tuning){.mode = LF_TUNE_NEVER}, ITEMS, untuned, false);
    check_run(device, always, ITEMS / 2, LF_BY_MEASUREMENT, false);
    check_run(device, (lf_tuning){LF_TUNE_ALWAYS, .tag = "x"}, ITEMS, LF_BY_MEASUREMENT, false);
    check_run(device, always, ITEMS, LF_BY_CACHE, true);
    check_run(device, (lf_tuning){.mode = LF_TUNE_AGAIN}, ITEMS, LF_BY_MEASUREMENT, false);
    check_run(device, always, ITEMS, LF_BY_CACHE, false);
}

TEST(a_candidate_that_disagrees_is_dropped)
{
    lf_device *device = open_warm();
    const lf_tuning again = {.mode = LF_TUNE_AGAIN};
    stand_in.mischief = SETS_A_VALUE;
    check_run(device, again, ITEMS, LF_BY_MEASUREMENT, false);
    stand_in.mischief = SETS_PADDING;
    check_run(device, again, ITEMS, LF_BY_MEASUREMENT, true);
}

TEST(a_kernel_whose_items_race_still_runs)
{
    lf_device *device = open_warm();
    stand_in.mischief = NEVER_REPEATS;
    lf_placement_report report = run_tuned(device, always, ITEMS);
    CHECK(!chose_the_other(&report), "it chose %s", report.placement);
}

TEST(a_run_that_turns_out_long_is_tuned_on_the_way)
{
    lf_device *device = open_warm();
    size_t items = device->info.gpu ? device->info.units * 8192 : 8192 + device->info.units * 2048;
    stand_in.ms_per_item = 1e5 / (double)items;
    check_run(device, (lf_tuning){.mode = LF_TUNE_IF_WORTH}, items, LF_BY_MEASUREMENT, true);
}

static const char *only_entry(void)
{
    char pattern[PATH_MAX];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*", getenv("LIGHTFAST_CACHE"));
    assert_int_equal(glob(pattern, 0, nullptr, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const char *path = scratch_copy(found.gl_pathv[0], strlen(found.gl_pathv[0]) + 1);
    globfree(&found);
    return path;
}

static cache_key key_of(const char *path)
{
    cache_key key;
    snprintf(key.hex, sizeof key.hex, "%.32s", strrchr(path, '/') + 1);
    return key;
}

TEST(a_damaged_or_illegal_entry_is_measured_again)
{
    static const char *const entries[] = {"1 0 counts=", "1 0 nothing=shared", "1 0 t=tiled"};
    lf_device *device = open_warm();
    check_run(device, always, ITEMS, LF_BY_MEASUREMENT, true);
    const char *path = only_entry();
    assert_int_equal(file_write(path, "1 0 counts=atomic", 17, nullptr), LF_OK);
    check_run(device, always, ITEMS, LF_BY_MEASUREMENT, true);
    for (size_t i = 0; i < LENGTH(entries); i++) {
        cache_put(key_of(path), entries[i], strlen(entries[i]), CACHE_CAP_BYTES);
        check_run(device, always, ITEMS, LF_BY_MEASUREMENT, true);
    }
}

typedef struct writer_task {
    cache_key key;
    char entry[100];
    _Atomic bool *stop;
} writer_task;

static void *keep_writing(void *argument)
{
    const writer_task *task = argument;
    while (!*task->stop)
        cache_put(task->key, task->entry, strlen(task->entry), CACHE_CAP_BYTES);
    return nullptr;
}

TEST(an_entry_that_others_are_writing_is_always_whole)
{
    lf_device *device = open_warm();
    check_run(device, always, CELLS, LF_BY_MEASUREMENT, true);
    cache_key key = key_of(only_entry());
    call c = make_call(device, CELLS);
    lf_kernel_params params = pinned(CELLS, usual_pins());
    params.tuning.mode = LF_TUNE_ALWAYS;
    _Atomic bool stop = false;
    writer_task tasks[WRITERS];
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        tasks[i] = (writer_task){key, "", &stop};
        snprintf(tasks[i].entry, sizeof tasks[i].entry, "%*d 0 %s", 9 * i, i, other_choice());
        assert_int_equal(pthread_create(&threads[i], nullptr, keep_writing, &tasks[i]), 0);
    }
    bool whole = true;
    lf_placement_report report;
    for (int run = 0; run < 10; run++)
        whole &= !try_call(&c, params, &report, nullptr) && report.origin == LF_BY_CACHE &&
                 chose_the_other(&report);
    stop = true;
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], nullptr);
    assert_true(whole);
}

static bool cancel(void *calls, uint64_t done, uint64_t all)
{
    ++*(int *)calls;
    return done == all;
}

TEST(a_run_can_be_cancelled_between_slices)
{
    lf_device *device = test_device();
    size_t items = (size_t)device->info.units * 8192;
    call c = make_call(device, items);
    int calls = 0;
    lf_kernel_params params = pinned(items, usual_pins());
    params.progress = cancel;
    params.progress_user = &calls;
    check_call_fails(&c, params, LF_ERR_CANCELLED, "cancelled");
    assert_int_equal(calls, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_whole_search_spoils_nothing_in_the_hosts_memory),
        CASE(the_choice_is_kept_by_size_and_tag_until_it_is_retuned),
        CASE(a_candidate_that_disagrees_is_dropped),
        CASE(a_kernel_whose_items_race_still_runs),
        CASE(a_run_that_turns_out_long_is_tuned_on_the_way),
        CASE(a_damaged_or_illegal_entry_is_measured_again),
        CASE(an_entry_that_others_are_writing_is_always_whole),
        CASE(a_run_can_be_cancelled_between_slices),
    };
    return RUN_ON_DEVICE(tests);
}

/* Every placement of every type of tally gives the sums of a plain loop. */
#include "test_engine_support.h"

enum { CELLS, AMOUNTS, INTS, UINTS, LONGS, ULONGS, FLOATS, DOUBLES, ONES };
enum { TABLE_ADDS = 3, GROUP = 32 };

static const char *const names[] = {"cells",  "amounts", "ints",    "uints", "longs",
                                    "ulongs", "floats",  "doubles", "ones"};
static const size_t sizes[] = {4, 8, 4, 4, 8, 8, 4, 8, 4};

static call make_call(lf_device *device, size_t items, size_t cells)
{
    call c = {device, kernel_from(read_source("tests/kernel/tallies.c")), {{0}}};
    lf_argument *a = c.arguments;
    for (size_t i = 0; i <= ONES; i++) {
        size_t length = i == ONES ? 1 : i <= AMOUNTS ? TABLE_ADDS * items : cells;
        a[i] = (lf_argument){names[i], scratch(length, sizes[i]), length, false};
    }
    uint64_t seed = cells;
    for (size_t i = 0; i < a[CELLS].length; i++) {
        /* Runs of one cell, hot cells, and the last. */
        uint32_t pick = draw(&seed) % 8, any = draw(&seed) % cells;
        DATA(uint32_t, CELLS)
        [i] = pick < 3 && i ? DATA(uint32_t, CELLS)[i - 1]
              : pick < 5    ? any % 3
              : pick < 6    ? cells - 1
                            : any;
        DATA(int64_t, AMOUNTS)[i] = (int64_t)(int32_t)draw(&seed) * (pick % 2 ? 1 : 1000003);
    }
    for (size_t cell = 0; cell < cells; cell++) { /* What a tally holds is kept. */
        DATA(int32_t, INTS)[cell] = -7;
        DATA(uint64_t, ULONGS)[cell] = UINT32_MAX;
        DATA(int64_t, LONGS)[cell] = -1;
        DATA(float, FLOATS)[cell] = 0.5f;
        DATA(double, DOUBLES)[cell] = 0.25;
    }
    return c;
}

/* The reals are whole numbers, whose sums are exact in any order. */
static void add_plainly(lf_argument *a, size_t items)
{
    for (size_t i = 0; i < TABLE_ADDS * items; i++) {
        if (i % TABLE_ADDS >= i / TABLE_ADDS % 4) continue;
        uint32_t cell = DATA(uint32_t, CELLS)[i];
        int64_t amount = DATA(int64_t, AMOUNTS)[i];
        DATA(uint32_t, INTS)[cell] += (uint32_t)(amount >> 20);
        DATA(uint32_t, UINTS)[cell] += (uint32_t)amount;
        DATA(int64_t, LONGS)[cell] += amount;
        DATA(uint64_t, ULONGS)[cell] += (uint32_t)amount;
        DATA(float, FLOATS)[cell] += amount & 1 ? (float)(amount % 64) : 0;
        DATA(double, DOUBLES)[cell] += (double)(amount >> 16);
    }
}

/* Narrow words are asked of the types that have them. */
static lf_kernel_params pin_all(size_t items, const char *way, bool narrow)
{
    static char pins[400];
    snprintf(pins, sizeof pins, "group=%d", GROUP);
    for (size_t i = INTS; i <= DOUBLES; i++)
        APPEND_TEXT(pins, ",%s=%s%s", names[i], way,
                    narrow && i >= LONGS && i <= FLOATS ? "+narrow" : "");
    return pinned(items, pins);
}

static void check_sums(lf_device *device, const char *way, bool narrow, size_t items, size_t cells)
{
    call got = make_call(device, items, cells), expected = make_call(device, items, cells);
    run_call(&got, pin_all(items, way, narrow));
    add_plainly(expected.arguments, items);
    for (size_t i = INTS; i <= DOUBLES; i++)
        CHECK(!memcmp(got.arguments[i].data, expected.arguments[i].data, cells * sizes[i]),
              "%s=%s%s is wrong for %zu items and %zu cells", names[i], way,
              narrow ? "+narrow" : "", items, cells);
}

static void check_way(lf_device *device, const char *way, bool narrow)
{
    check_sums(device, way, narrow, 0, 0);
    check_sums(device, way, narrow, GROUP + 1, 1);
    check_sums(device, way, narrow, 3 * GROUP - 1, 20);
    if (!is_slow_device()) check_sums(device, way, narrow, 3000, 125);
}

TEST(each_way_sums_each_type)
{
    static const char *const cpu[] = {"atomic", "merge", "private", "merge+private"};
    static const char *const gpu[] = {"atomic", "shared", "merge+window:8+copies:3",
                                      "exchange+copies:2"};
    lf_device *device = open_cramped_device();
    for (size_t i = 0; i < LENGTH(gpu); i++)
        check_way(device, (on_native_cpu() ? cpu : gpu)[i], false);
}

TEST(narrow_words_carry)
{
    if (on_native_cpu()) skip();
    check_way(test_device(), "atomic", true);
    check_way(test_device(), "merge+shared+copies:3", true);
}

TEST(warps_merge_their_adds)
{
    if (!test_device()->limits.warps) skip();
    static const char *const ways[] = {"warp", "merge+warp", "warp+shared", "warp+window:8"};
    for (size_t i = 0; i < LENGTH(ways); i++)
        check_way(test_device(), ways[i], i % 2);
}

TEST(whole_copies_fill_a_groups_memory)
{
    if (on_native_cpu()) skip();
    lf_device *device = open_cramped_device();
    /* A cell takes a word for each integer and a double for each real. Four keep them aligned. */
    size_t cells = (device->limits.group_bytes - RESERVED_GROUP_BYTES) / (4 * 4 + 2 * 8) / 4 * 4;
    check_sums(device, "shared", false, 3 * GROUP, cells);
    call c = make_call(device, 1, cells + 4);
    check_call_fails(&c, pin_all(1, "shared", false), LF_ERR_INPUT, "bytes of shared memory");
}

TEST(a_float_counts_past_2_to_the_24)
{
    enum { ITEMS = 1025, EACH_ADDS = 1 << 14 };
    if (!test_device()->limits.doubles) skip();
    call c = make_call(test_device(), 0, 1);
    *(uint32_t *)c.arguments[ONES].data = EACH_ADDS;
    run_call(&c, pin_all(ITEMS, on_native_cpu() ? "private" : "shared", false));
    assert_true(*(float *)c.arguments[FLOATS].data == (float)ITEMS * EACH_ADDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_way_sums_each_type),         CASE(narrow_words_carry),
        CASE(warps_merge_their_adds),          CASE(whole_copies_fill_a_groups_memory),
        CASE(a_float_counts_past_2_to_the_24),
    };
    return RUN_ON_DEVICE(tests);
}

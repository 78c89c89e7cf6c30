/* Packing an exact tally and adding it to another, against 128-bit integers. */
#include "place/kernel/digits.h"
#include "place/tally.h"
#include "place/tally_packing.h"
#include "support/device.h"

#include <limits.h>
#include <string.h>

extern const kernel_source voxel_kernel;

/* Three windows, of which the second is empty and the last ends within a row. */
enum { CELLS = (2 << 17) + 100, COPIES = 3 };
static const size_t used[] = {0, 1, 63, 64, 101, 127, (1 << 17) - 1, 2 << 17, CELLS - 1};

typedef struct tally {
    launch launch;
    lf_error err;
    __int128 sums[SUM_SLOTS];
    device_buffer buffer;
    int *words;
} tally;

static void release_launch(void *l)
{
    launch_end(l);
}

/* Each used cell gets words near the ends of their range. Seed 0 leaves it empty. */
static tally *new_tally(uint64_t seed)
{
    static const int edges[] = {INT_MAX, INT_MIN, 1 << 23, -(1 << 23), (1 << 23) - 1, -1, 0, 77};
    tally *t = scratch(1, sizeof *t);
    launch_begin(&t->launch, test_device(), &voxel_kernel, &t->err);
    scratch_adopt(&t->launch, release_launch);
    t->buffer = tally_create(&t->launch, "field", CELLS, COPIES);
    t->launch.arguments[launch_index(&t->launch, "field")].copies_used = COPIES;
    t->words = scratch(t->buffer.bytes, 1);
    for (size_t i = 0; seed && i < LENGTH(used); i++) {
        for (size_t plane = 0; plane < (size_t)COPIES * EXACT_PLANES; plane++) {
            seed = seed * 6364136223846793005u + 1442695040888963407u;
            bool top = plane % EXACT_PLANES == EXACT_PLANES - 1;
            if (!top) t->words[plane * CELLS + used[i]] = edges[seed >> 61];
        }
    }
    assert_int_equal(
        lf_memory_write(test_device(), t->buffer.handle, t->words, t->buffer.bytes, nullptr),
        LF_OK);
    return t;
}

static __int128 *values_of(tally *t)
{
    assert_int_equal(launch_read(&t->launch, "field", t->words, t->buffer.bytes), LF_OK);
    __int128 *values = scratch(CELLS, sizeof *values);
    for (size_t plane = 0; plane < (size_t)COPIES * EXACT_PLANES; plane++)
        for (size_t cell = 0; cell < CELLS; cell++)
            values[cell] += t->words[plane * CELLS + cell] *
                            ((__int128)1 << EXACT_SHIFT * (plane % EXACT_PLANES));
    return values;
}

static unpacker packed(tally *t, bool take)
{
    char *data;
    size_t size;
    packer out;
    packer_begin(&out, open_memstream(&data, &size));
    CHECK(!tally_pack(&t->launch, "field", t->sums, take, &out, &t->err), "%s", t->err.message);
    fclose(out.stream);
    scratch_adopt(data, free);
    return (unpacker){data, size};
}

static lf_status add(tally *t, unpacker in)
{
    return tally_unpack(&t->launch, "field", t->sums, &in, &t->err);
}

TEST(a_packed_tally_adds_exactly_and_a_taken_one_is_empty)
{
    tally *a = new_tally(1), *b = new_tally(2);
    __int128 *of_a = values_of(a), *of_b = values_of(b);
    a->sums[SUM_CHECK] = -5;
    assert_int_equal(add(b, packed(a, false)), LF_OK);
    assert_int_equal(add(b, packed(a, true)), LF_OK);
    __int128 *sum = values_of(b), *left = values_of(a);
    for (size_t cell = 0; cell < CELLS; cell++)
        CHECK(sum[cell] == of_b[cell] + 2 * of_a[cell] && !left[cell], "cell %zu", cell);
    assert_true(b->sums[SUM_TOP_CARRIES] && !a->sums[SUM_CHECK]);
    assert_true((b->sums[SUM_CHECK] + 10) % EXACT_MODULUS == 0);
}

TEST(the_bytes_depend_only_on_the_values_and_skip_what_is_empty)
{
    tally *moved = new_tally(0);
    unpacker first = packed(new_tally(3), false);
    assert_int_equal(add(moved, first), LF_OK);
    unpacker second = packed(moved, false);
    assert_int_equal(first.left, second.left);
    assert_memory_equal(first.at, second.at, first.left);
    assert_true(first.left <= 8 + 5 * EXACT_PLANES * (4 + ROW_CELLS * sizeof(int)));
}

TEST(rows_that_are_cut_short_repeated_or_out_of_range_are_refused)
{
    tally *t = new_tally(0);
    unpacker good = packed(new_tally(4), false);
    const size_t sizes[] = {0, 7, 100, good.left - 1};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        assert_int_equal(add(t, (unpacker){good.at, sizes[i]}), LF_ERR_INPUT);
    const uint32_t numbers[] = {0, (CELLS / ROW_CELLS + 1) * EXACT_PLANES, UINT32_MAX - 1};
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        char *bad = memcpy(scratch(good.left, 1), good.at, good.left);
        memcpy(bad + 8 + ROW_CELLS * sizeof(int), &numbers[i], sizeof *numbers);
        assert_int_equal(add(t, (unpacker){bad, good.left}), LF_ERR_INPUT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_packed_tally_adds_exactly_and_a_taken_one_is_empty),
        CASE(the_bytes_depend_only_on_the_values_and_skip_what_is_empty),
        CASE(rows_that_are_cut_short_repeated_or_out_of_range_are_refused),
    };
    return RUN_ON_DEVICE(tests);
}

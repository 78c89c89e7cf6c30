/* The look-ups against plain loops, on host arrays and on arrays that are already on the device.
 * test_cli_lookup.py compares them with NumPy itself. */
#include "support/device.h"

#include <lightfast/lookup.h>

#include <math.h>
#include <string.h>

static lf_lookup *lookup; /* Shared, so that what one call keeps meets all the others. */
static const size_t lengths[] = {1, 33, 256, 257, 5001};

#define MUST(call)                         \
    do {                                   \
        lf_error err;                      \
        CHECK(!(call), "%s", err.message); \
    } while (0)

static uint64_t random_below(uint64_t end)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 20) % end;
}

static size_t bytes_of(lf_array a)
{
    return a.length * lf_scalar_size(a.scalar);
}

static lf_array new_array(lf_scalar scalar, size_t length)
{
    return (lf_array){scratch(length, lf_scalar_size(scalar)), length, scalar, false};
}

static void release(void *array)
{
    lf_memory_free(test_device(), ((lf_array *)array)->data, bytes_of(*(lf_array *)array));
}

/* Every other call of a test has its arrays on the device. */
static lf_array placed(lf_array a, size_t turn)
{
    if (turn % 2 == 0) return a;
    lf_array *copy = scratch(1, sizeof *copy);
    *copy = (lf_array){nullptr, a.length, a.scalar, true};
    MUST(lf_memory_new(test_device(), bytes_of(a), &copy->data, &err));
    scratch_adopt(copy, release);
    MUST(lf_memory_write(test_device(), copy->data, a.data, bytes_of(a), &err));
    return *copy;
}

static const void *on_host(lf_array a)
{
    if (!a.on_device) return a.data;
    void *copy = scratch(bytes_of(a), 1);
    MUST(lf_memory_read(test_device(), a.data, copy, bytes_of(a), &err));
    return copy;
}

static bool is_signed(lf_scalar scalar)
{
    return scalar % 2 == 0;
}

/* Random values from `least` to below `end`, as far as the type holds them. */
static int64_t *random_values(lf_scalar scalar, size_t count, int64_t least, int64_t end)
{
    int bits = scalar >= LF_INT64 ? 40 : 8 * (int)lf_scalar_size(scalar) - is_signed(scalar);
    int64_t top = (int64_t)1 << bits, *values = scratch(count, sizeof *values);
    least = !is_signed(scalar) ? 0 : least < -top ? -top : least;
    end = end < top ? end : top;
    for (size_t i = 0; i < count; i++)
        values[i] = least + (int64_t)random_below(end - least);
    return values;
}

static lf_array narrowed(lf_scalar scalar, const int64_t *values, size_t count)
{
    lf_array a = new_array(scalar, count);
    for (size_t i = 0, size = lf_scalar_size(scalar); i < count; i++)
        memcpy((char *)a.data + i * size, &values[i], size);
    return a;
}

static void check_take(lf_scalar indices, lf_scalar words, size_t row_length, lf_index_mode mode,
                       size_t turn)
{
    int64_t rows = turn % 3 ? 200 : 7, reach = mode == LF_RAISE ? rows : 5 * rows;
    size_t count = lengths[turn % LENGTH(lengths)], row_bytes = row_length * lf_scalar_size(words);
    const int64_t *values = random_values(indices, count, -reach, reach);
    lf_array table = new_array(words, rows * row_length);
    for (size_t i = 0; i < bytes_of(table); i++)
        ((uint8_t *)table.data)[i] = (uint8_t)random_below(256);
    lf_array out = placed(new_array(words, count * row_length), turn);
    MUST(lf_take(lookup, placed(table, turn), row_length,
                 placed(narrowed(indices, values, count), turn), mode, out, nullptr, &err));
    const char *got = on_host(out);
    for (size_t i = 0; i < count; i++) {
        int64_t row = (values[i] % rows + rows) % rows;
        if (mode == LF_CLIP && row != values[i]) row = values[i] < 0 ? 0 : rows - 1;
        CHECK(!memcmp(got + i * row_bytes, (char *)table.data + row * row_bytes, row_bytes),
              "turn %zu: entry %zu, whose index is %ld", turn, i, (long)values[i]);
    }
}

TEST(take_has_every_index_word_mode_and_row)
{
    static const size_t row_lengths[] = {2, 3, 9, 33, 260};
    size_t turn = 0;
    for (lf_scalar indices = LF_INT8; indices <= LF_UINT64; indices++) {
        for (lf_scalar words = LF_UINT8; words <= LF_UINT64; words += 2) {
            for (lf_index_mode mode = LF_RAISE; mode <= LF_WRAP; mode++)
                check_take(indices, words, 1, mode, turn++);
            size_t row_length = row_lengths[(indices + words) % LENGTH(row_lengths)];
            check_take(indices, words, row_length, random_below(3), 1 + 5 * indices + words / 4);
        }
    }
}

static void check_bincount(lf_scalar indices, lf_scalar reals, size_t count, int64_t bins,
                           size_t turn)
{
    const int64_t *values = random_values(indices, count, 0, bins);
    lf_array index = placed(narrowed(indices, values, count), turn),
             weights = new_array(reals, count);
    int64_t *counts = scratch(bins, sizeof *counts);
    double *sums = scratch(bins, sizeof *sums);
    size_t length, needed = 0;
    for (size_t i = 0; i < count; i++) {
        double weight =
            (double)random_below(1000) / 8 - 50; /* Their sums are exact in any order. */
        if (reals == LF_FLOAT32) ((float *)weights.data)[i] = (float)weight;
        if (reals == LF_FLOAT64) ((double *)weights.data)[i] = weight;
        counts[values[i]] += 2;
        sums[values[i]] += weight;
        if ((size_t)values[i] >= needed) needed = values[i] + 1;
    }
    MUST(lf_bincount_length(lookup, index, &length, nullptr, &err));
    assert_int_equal(length, needed);
    lf_array out = placed(new_array(LF_INT64, length), turn);
    for (int again = 0; again < 2; again++)
        MUST(lf_bincount(lookup, index, nullptr, out, nullptr, &err));
    assert_memory_equal(on_host(out), counts, bytes_of(out));
    out = placed(new_array(LF_FLOAT64, length), turn);
    weights = placed(weights, turn);
    MUST(lf_bincount(lookup, index, &weights, out, nullptr, &err));
    assert_memory_equal(on_host(out), sums, bytes_of(out));
}

TEST(bincount_has_every_index_and_weight)
{
    size_t turn = 0;
    for (lf_scalar indices = LF_INT8; indices <= LF_UINT64; indices++)
        for (int64_t bins = 3; bins < 100000; bins *= 170, turn++)
            check_bincount(indices, LF_FLOAT32 + turn / 2 % 2, lengths[turn % LENGTH(lengths)],
                           bins, turn);
}

/* Long enough that an item scans several blocks, and that a GPU's tops are scanned again. */
TEST(the_largest_index_is_found_anywhere)
{
    enum { COUNT = 1100001 };
    static const size_t places[] = {0, 511, 700013, COUNT - 1};
    lf_array index = new_array(LF_UINT8, COUNT);
    for (size_t i = 0; i < LENGTH(places); i++) {
        size_t length;
        ((uint8_t *)index.data)[places[i]] = (uint8_t)(252 + i);
        MUST(lf_bincount_length(lookup, placed(index, i), &length, nullptr, &err));
        assert_int_equal(length, 253 + i);
    }
}

static double plain_interp(double x, const double *xp, const double *fp, size_t knots)
{
    if (x < xp[0]) return -1;
    if (x > xp[knots - 1]) return fp[knots - 1];
    size_t i = knots - 1;
    while (xp[i] > x)
        i--;
    return xp[i] == x ? fp[i] : (fp[i + 1] - fp[i]) / (xp[i + 1] - xp[i]) * (x - xp[i]) + fp[i];
}

/* Knots that repeat, and that crowd more and more into the first buckets as `power` rises. */
static void check_interp(size_t knots, double power, size_t count, size_t turn)
{
    lf_array xp = new_array(LF_FLOAT64, knots), fp = new_array(LF_FLOAT64, knots);
    lf_array x = new_array(LF_FLOAT64, count), out = placed(new_array(LF_FLOAT64, count), turn);
    double *xs = x.data, *xps = xp.data, *fps = fp.data, left = -1;
    for (size_t i = 0, at = 1; i < knots; i++, at += random_below(3)) {
        xps[i] = pow((double)at, power);
        fps[i] = (double)random_below(1000) / 7;
    }
    for (size_t i = 0; i < count; i++)
        xs[i] = pow((double)random_below(4 * knots + 12) / 4, power);
    lf_curve curve = {placed(xp, turn), placed(fp, turn), &left, nullptr};
    MUST(lf_interp(lookup, placed(x, turn), curve, out, nullptr, &err));
    const double *got = on_host(out);
    for (size_t i = 0; i < count; i++)
        CHECK(got[i] == plain_interp(xs[i], xps, fps, knots), "turn %zu: at %g", turn, xs[i]);
}

TEST(interp_finds_the_segment_among_any_knots)
{
    static const size_t knots[] = {1, 2, 17, 256, 1500};
    size_t turn = 0;
    for (size_t i = 0; i < LENGTH(knots); i++) {
        for (int power = 1; power < 30; power *= 5) {
            check_interp(knots[i], power, 9001, turn++);
            check_interp(knots[i], power, lengths[(i + power) % LENGTH(lengths)], turn + i);
        }
    }
}

/* Later rounds reuse the first one's launches, with other addresses and contents. */
TEST(kept_launches_see_new_arrays)
{
    for (lf_index_mode mode = LF_RAISE; mode <= LF_WRAP; mode++) {
        check_take(LF_INT16, LF_UINT32, 1, mode, 19);
        check_bincount(LF_UINT8, LF_FLOAT64, 5001, 3, 1);
        check_interp(256, 1 + mode, 9001, 1);
    }
}

/* A table in these places must be made anew for each array. */
TEST(kept_launches_refill_constants_and_textures)
{
    if (on_native_cpu()) skip();
    lf_lookup *shared = lookup;
    lf_lookup_params params = LF_LOOKUP_DEFAULTS;
    params.tuning = (lf_tuning){LF_TUNE_NEVER, "xp=constant,guide=texture", nullptr};
    MUST(lf_lookup_create(test_device(), &params, &lookup, &err));
    for (int power = 1; power < 4; power++)
        check_interp(256, power, 9001, 1);
    lf_lookup_free(lookup);
    lookup = shared;
}

static void check_refused(lf_status status, const lf_error *err, const char *start)
{
    assert_int_equal(status, LF_ERR_INPUT);
    CHECK(!strncmp(err->message, start, strlen(start)), "\"%s\"", err->message);
}

TEST(the_first_bad_entry_is_named)
{
    enum { COUNT = 3000 };
    lf_array index = new_array(LF_INT16, COUNT), xp = new_array(LF_FLOAT64, COUNT);
    lf_array table = new_array(LF_INT64, 5), out = new_array(LF_INT64, COUNT);
    lf_array reals = new_array(LF_FLOAT64, COUNT);
    ((int16_t *)index.data)[700] = -5;
    ((int16_t *)index.data)[2047] = 5;
    ((int16_t *)index.data)[2999] = -6;
    ((double *)xp.data)[255] = 1;
    for (size_t turn = 0, length; turn < 2; turn++) {
        lf_array i = placed(index, turn);
        lf_error err;
        check_refused(lf_take(lookup, table, 1, i, LF_RAISE, out, nullptr, &err), &err,
                      "index[2047]: must be from -5 to 4, not 5");
        check_refused(lf_bincount_length(lookup, i, &length, nullptr, &err), &err, "index[700]:");
        check_refused(lf_bincount(lookup, i, nullptr, table, nullptr, &err), &err,
                      "index[700]: must be from 0 to 4, not -5");
        lf_curve curve = {.xp = placed(xp, turn), .fp = xp};
        check_refused(lf_interp(lookup, xp, curve, reals, nullptr, &err), &err, "xp[256]:");
        check_take(LF_INT8, LF_UINT8, 1, LF_RAISE, turn); /* The fault is forgotten. */
    }
}

TEST(arrays_that_do_not_fit_are_refused)
{
    lf_array ints = new_array(LF_INT64, 6), reals = new_array(LF_FLOAT64, 6),
             few = new_array(LF_INT64, 2);
    lf_array askew = {(char *)ints.data + 1, 2, LF_INT64, false}, huge = ints;
    huge.length = (size_t)LF_MAX_LENGTH + 1;
    lf_error err;
    check_refused(lf_lookup_create(test_device(), &(lf_lookup_params){}, &(lf_lookup *){}, &err),
                  &err, "params:");
    check_refused(lf_take(lookup, ints, 1, reals, LF_RAISE, ints, nullptr, &err), &err,
                  "index: cannot be float64");
    check_refused(lf_take(lookup, ints, 4, few, LF_RAISE, few, nullptr, &err), &err, "table:");
    check_refused(lf_take(lookup, ints, 3, few, LF_RAISE, few, nullptr, &err), &err,
                  "out: must have 6");
    check_refused(lf_take(lookup, ints, 1, askew, LF_RAISE, few, nullptr, &err), &err,
                  "index: its data");
    check_refused(lf_take(lookup, huge, 1, few, LF_RAISE, few, nullptr, &err), &err, "table: has");
    check_refused(lf_bincount(lookup, few, &reals, reals, nullptr, &err), &err, "weights:");
    check_refused(lf_bincount(lookup, few, nullptr, reals, nullptr, &err), &err, "bins:");
}

TEST(host_arrays_leave_the_cpu_only_for_long_searches)
{
    assert_string_equal(lf_lookup_device(LF_TAKE, 4000000000, 200, 1), "cpu");
    assert_string_equal(lf_lookup_device(LF_INTERP, 10000000, 1000000, 2), "cpu");
    assert_string_equal(lf_lookup_device(LF_INTERP, 1000000000, 10000000, 64), "cpu");
    assert_null(lf_lookup_device(LF_INTERP, 1000000000, 10000000, 2));
}

static int open_lookup(void **state)
{
    lf_lookup_params params = LF_LOOKUP_DEFAULTS;
    params.tuning.mode = LF_TUNE_NEVER;
    return open_test_device(state) || lf_lookup_create(test_device(), &params, &lookup, nullptr);
}

static int close_lookup(void **state)
{
    lf_lookup_free(lookup);
    return close_test_device(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(take_has_every_index_word_mode_and_row),
        CASE(bincount_has_every_index_and_weight),
        CASE(the_largest_index_is_found_anywhere),
        CASE(interp_finds_the_segment_among_any_knots),
        CASE(kept_launches_see_new_arrays),
        CASE(kept_launches_refill_constants_and_textures),
        CASE(the_first_bad_entry_is_named),
        CASE(arrays_that_do_not_fit_are_refused),
        CASE(host_arrays_leave_the_cpu_only_for_long_searches),
    };
    select_tests(); /* Otherwise as RUN_ON_DEVICE. */
    return cmocka_run_group_tests(tests, open_lookup, close_lookup);
}

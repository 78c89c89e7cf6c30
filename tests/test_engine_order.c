/* The sum and the sort that free detectors' results from the order in which records arrive. */
#include "base/exact_sum.h"
#include "base/order.h"
#include "base/parallel.h"
#include "support/device.h"

#include <math.h>

static uint64_t draw(void)
{
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static double sum_of(const double *terms, size_t count, size_t stride)
{
    exact_sum sum = {};
    for (size_t i = 0; i < count; i++)
        exact_sum_add(&sum, terms[i * stride % count]);
    return exact_sum_value(&sum);
}

TEST(a_sum_does_not_depend_on_its_order)
{
    enum { PRIME = 10007 };
    double terms[PRIME];
    long double expected = 0;
    for (size_t i = 0; i < PRIME; i++) {
        double size = (double)draw() * 0x1p-64 - 0.3;
        expected += terms[i] = ldexp(size, (int)(draw() % 100) - 60);
    }
    double sum = sum_of(terms, PRIME, 1);
    assert_true(fabsl(sum / expected - 1) < 1e-15);
    for (size_t stride = 2; stride < PRIME; stride *= 3)
        assert_true(sum_of(terms, PRIME, stride) == sum);
}

TEST(a_term_of_any_size_outlasts_larger_ones)
{
    for (int exponent = -320; exponent < 63; exponent++) {
        double term = ldexp(-1 - 0x1p-52, exponent);
        CHECK(sum_of((double[]){0x1p62, term, 0, -0x1p62}, 4, 1) == term, "%a was changed", term);
    }
}

TEST(terms_out_of_range_are_left_out)
{
    assert_true(sum_of((double[]){NAN, INFINITY, 0x1p64, 0x1p-322, 0x1p-300}, 5, 1) == 0x1p-300);
}

/* Narrow keys repeat, which shows that the sort is stable. */
TEST(keys_of_any_width_are_sorted_and_traced)
{
    static const size_t counts[] = {0, 1, 2, 1000, 1 << 17, 300000};
    for (size_t c = 0; c < LENGTH(counts) * 64; c += (counts[c / 64] > 1000 ? 25 : 1)) {
        size_t count = counts[c / 64];
        uint64_t *keys = scratch(count, sizeof *keys), *given = scratch(count, sizeof *given);
        for (size_t i = 0; i < count; i++)
            keys[i] = given[i] = (draw() >> c % 64) + (c % 2 ? 0 : UINT64_C(1) << 40);
        size_t *origins = order_by_key(keys, count, 3);
        CHECK(origins, "out of memory");
        scratch_adopt(origins, free);
        for (size_t i = 0; i < count; i++) {
            assert_true(origins[i] < count && keys[i] == given[origins[i]]);
            assert_true(!i || keys[i - 1] < keys[i] ||
                        (keys[i - 1] == keys[i] && origins[i - 1] < origins[i]));
        }
    }
}

static bool is_third(const void *, size_t index)
{
    return index % 3 == 2;
}

static void note_index(void *chosen, size_t index, size_t place)
{
    ((size_t *)chosen)[place] = index;
}

TEST(a_selection_keeps_its_order_on_any_threads)
{
    static const size_t counts[] = {0, 2, 3, PARALLEL_ITEMS, 10 * PARALLEL_ITEMS + 1};
    for (size_t c = 0; c < LENGTH(counts); c++) {
        size_t *chosen = scratch(counts[c] / 3 + 1, sizeof *chosen);
        assert_int_equal(parallel_select(counts[c], 3, is_third, note_index, chosen),
                         counts[c] / 3);
        for (size_t i = 0; i < counts[c] / 3; i++)
            assert_int_equal(chosen[i], 3 * i + 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_selection_keeps_its_order_on_any_threads), CASE(a_sum_does_not_depend_on_its_order),
        CASE(a_term_of_any_size_outlasts_larger_ones), CASE(terms_out_of_range_are_left_out),
        CASE(keys_of_any_width_are_sorted_and_traced)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

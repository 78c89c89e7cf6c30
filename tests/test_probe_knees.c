/* The knees of curves whose caches are known. */
#include "probe/knees.h"
#include "support/unit.h"

#include <math.h>

enum { POINTS = 22, FIRST_BYTES = 128 };

static double misses(double bytes, double cache_bytes)
{
    return fmax(0, 1 - cache_bytes / bytes);
}

/* Random reads through two caches, each five times faster than what lies behind it. */
static lf_probe_curve two_caches(double first_bytes, double second_bytes)
{
    lf_probe_curve curve = {.point_count = POINTS};
    for (int i = 0; i < POINTS; i++) {
        double bytes = ldexp(FIRST_BYTES, i);
        double ps = 1 + 4 * misses(bytes, first_bytes) + 20 * misses(bytes, second_bytes);
        curve.points[i] = (lf_probe_point){(uint64_t)bytes, ps, 0.98 * ps, 1.02 * ps, false};
    }
    return curve;
}

TEST(each_cache_gives_a_knee_at_its_size)
{
    /* The second pair is so close that the first climb has not ended when the second starts. */
    static const unsigned cases[][2] = {{32 << 10, 32 << 20}, {2 << 10, 16 << 10}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        lf_probe_curve curve = two_caches(cases[i][0], cases[i][1]);
        probe_find_knees(&curve);
        assert_int_equal(curve.knee_count, 2);
        assert_int_equal(curve.knees[0].bytes, cases[i][0]);
        assert_int_equal(curve.knees[1].bytes, cases[i][1]);
        assert_true(curve.knees[0].before_ps == 1 && curve.knees[1].after_ps > 20);
    }
}

TEST(noise_gives_no_knee)
{
    lf_probe_curve curve = two_caches(INFINITY, INFINITY);
    curve.points[7] = (lf_probe_point){curve.points[7].x, 3, 2.9, 3.1, false};
    curve.points[12] = (lf_probe_point){curve.points[12].x, 0.5, 0.49, 0.51, false};
    curve.points[POINTS - 1] = (lf_probe_point){curve.points[POINTS - 1].x, 2, 1, 4, false};
    probe_find_knees(&curve);
    assert_int_equal(curve.knee_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cache_gives_a_knee_at_its_size),
        cmocka_unit_test(noise_gives_no_knee),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

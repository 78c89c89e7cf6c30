/* The CPU's polynomials against libm, in doubles. */
#include "device/prelude/cpu.h"
#include "support/unit.h"

#include <float.h>
#include <math.h>

/* Every so many floats, which samples each binade alike. A prime, so that all digits vary. */
enum { STRIDE = 1009 };

static void check_near(const char *name, float x, double got, double expected, double bound)
{
    CHECK(fabs(got - expected) <= bound, "%s(%a) is %.9g, not %.9g", name, x, got, expected);
}

/* Calls `check` for floats from `high` down to `low`, both positive. */
static void sweep(float low, float high, void (*check)(float))
{
    for (uint bits = float_bits(high); bits > float_bits(low); bits -= STRIDE)
        check(bits_float(bits));
    check(low);
}

static void check_power(float x)
{
    check_near("power_of_two", -x, power_of_two(-x), exp2(-(double)x), 1.5e-7 * exp2(-(double)x));
}

TEST(powers_of_two_are_right_to_rounding)
{
    sweep(FLT_MIN, 125, check_power);
    /* Otherwise a clear medium would absorb, or a dark one would never finish. */
    for (int i = 0; i <= 126; i++)
        assert_true(power_of_two((float)-i) == ldexpf(1, -i));
    assert_true(power_of_two(-126.6f) == 0 && power_of_two(-1e30f) == 0);
    assert_true(power_of_two(-INFINITY) == 0);
}

static void check_log(float x)
{
    check_near("log_two", x, log_two(x), log2((double)x), 4e-7 * fabs(log2((double)x)));
}

/* The bound is relative even near 1, where the shortest free paths come from. */
TEST(logarithms_are_right_to_rounding)
{
    sweep(FLT_MIN, FLT_MAX, check_log);
    for (int i = -STRIDE; i <= STRIDE; i++)
        check_log(bits_float(float_bits(1) + i));
}

static void check_turns(float x)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        float turns = (float)sign * x;
        check_near("cos_turns", turns, cos_turns(turns), cos(2 * M_PI * turns), 3e-7);
        check_near("sin_turns", turns, sin_turns(turns), sin(2 * M_PI * turns), 3e-7);
    }
}

TEST(sines_and_cosines_are_right_to_rounding)
{
    sweep(FLT_MIN, 0.5f, check_turns);
    check_turns(0);
    check_turns(0.25f);
}

/* Any other rule for ties would bias the tally. */
TEST(ties_round_to_even)
{
    for (int i = -4; i <= 4; i += 2)
        assert_true(round_to_int((float)i - 0.5f) == i && round_to_int((float)i + 0.5f) == i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_of_two_are_right_to_rounding),
        cmocka_unit_test(logarithms_are_right_to_rounding),
        cmocka_unit_test(sines_and_cosines_are_right_to_rounding),
        cmocka_unit_test(ties_round_to_even),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

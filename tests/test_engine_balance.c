/* The energy balance fails when it should, which no sound kernel can show. */
#include "photon/totals.h"
#include "place/prelude/layout.h"
#include "support/unit.h"

#include <math.h>
#include <string.h>

enum { PHOTONS = 1000000, ABSORBED_GAIN = 4 };

static __int128 share(double of_all)
{
    return (__int128)ldexp(of_all * PHOTONS, TOTAL_BITS);
}

/* Balances a run in which `change` was added to one of its sums. */
static lf_status balance(int total, __int128 change, lf_energy *energy, lf_error *err)
{
    static const lf_scene scene = {.source.weight = 1};
    __int128 sums[SUM_SLOTS] = {
        [TOTAL_PHOTONS] = PHOTONS,         [TOTAL_ABSORBED] = share(0.25 * ABSORBED_GAIN),
        [TOTAL_ESCAPED] = share(0.625),    [TOTAL_TIMED_OUT] = share(0.1875),
        [TOTAL_ROULETTE] = share(-0.0625),
    };
    sums[total] += change;
    return totals_balance(&scene, &(world){.absorbed_gain = ABSORBED_GAIN}, sums, PHOTONS, energy,
                          err);
}

TEST(rounding_passes_and_is_reported)
{
    lf_energy energy;
    assert_int_equal(balance(TOTAL_ESCAPED, share(-5e-5), &energy, nullptr), LF_OK);
    assert_true(energy.absorbed == 0.25 && fabs(energy.imbalance - 5e-5) < 1e-12);
}

TEST(light_that_is_lost_or_made_fails)
{
    static const int totals[] = {TOTAL_LAUNCHED, TOTAL_ABSORBED, TOTAL_ESCAPED, TOTAL_TIMED_OUT,
                                 TOTAL_ROULETTE};
    for (size_t i = 0; i < 2 * LENGTH(totals); i++) {
        int total = totals[i / 2];
        double change = (i % 2 ? 2e-4 : -2e-4) * (total == TOTAL_ABSORBED ? ABSORBED_GAIN : 1);
        lf_energy energy;
        lf_error err;
        assert_int_equal(balance(total, share(change), &energy, &err), LF_ERR_CHECK);
        assert_non_null(strstr(err.message, "does not close"));
    }
}

TEST(one_photon_too_few_or_too_many_fails)
{
    for (int change = -1; change <= 1; change += 2) {
        lf_energy energy;
        lf_error err;
        assert_int_equal(balance(TOTAL_PHOTONS, change, &energy, &err), LF_ERR_CHECK);
        assert_non_null(strstr(err.message, "1000000 photons were launched"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_passes_and_is_reported),
        cmocka_unit_test(light_that_is_lost_or_made_fails),
        cmocka_unit_test(one_photon_too_few_or_too_many_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* The quick reader of numbers, against strtod. */
#include "formats/span.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>

TEST(printed_numbers_read_as_strtod_reads_them)
{
    unsigned short seed[3] = {4, 5, 6};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = (erand48(seed) - 0.5) * pow(10, 50 * erand48(seed) - 30), read;
        snprintf(text, sizeof text,
                 i % 3 == 0   ? "%.*f"
                 : i % 3 == 1 ? "%+.*E"
                              : "%.*g",
                 i % 19, value);
        double expected = strtod(text, nullptr), slack = i % 3 && i % 19 < 15 ? 0 : 3e-16;
        CHECK(span_number(span_of(text), &read) && fabs(read - expected) <= slack * fabs(expected),
              "%s was read as %.17g", text, read);
    }
}

TEST(other_spellings_are_read_and_scraps_are_not)
{
    static const char *const good[] = {"-0.025",   "-.025",    "-0,025",
                                       "-2.5D-02", "-2.5*^-2", "-25.e-3"};
    static const char *const bad[] = {"",    "-",     ".",   "e5",      "1e",
                                      "1e+", "1.2.3", "1 2", "1,000.5", "2f"};
    double read;
    for (size_t i = 0; i < LENGTH(good); i++)
        CHECK(span_number(span_of(good[i]), &read) && read == -0.025, "%s", good[i]);
    for (size_t i = 0; i < LENGTH(bad); i++)
        CHECK(!span_number(span_of(bad[i]), &read), "%s", bad[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_numbers_read_as_strtod_reads_them),
        cmocka_unit_test(other_spellings_are_read_and_scraps_are_not)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* cmocka, with the headers that it needs before it and a check that explains itself. */
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define TEST(name) static void name([[maybe_unused]] void **state)

/* Fails the test with a printf-style message unless `condition` holds. A failure never returns;
 * the abort tells the compiler so. */
#define CHECK(condition, ...)         \
    do {                              \
        if (!(condition)) {           \
            print_error(__VA_ARGS__); \
            print_error("\n");        \
            fail();                   \
            abort();                  \
        }                             \
    } while (0)

#endif

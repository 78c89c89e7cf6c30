/* The device under test, which $LIGHTFAST_DEVICE names, and how much work it can afford. */
#ifndef TESTS_SUPPORT_DEVICE_H
#define TESTS_SUPPORT_DEVICE_H

#include "support/scratch.h"
#include "support/unit.h"

#include <lightfast/device.h>

#ifdef __SANITIZE_ADDRESS__
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

/* The body of main. $LIGHTFAST_TEST, a pattern such as "*mirror*", picks tests by name. */
#define RUN_ON_DEVICE(tests) \
    (select_tests(), cmocka_run_group_tests(tests, open_test_device, close_test_device))

/* An entry in a list of tests. */
#define CASE(test) cmocka_unit_test_teardown(test, scratch_clear)

/* One that PoCL, which compiles and runs slowly, skips unless $LIGHTFAST_TEST_SCALE is set. */
#define EXTRA(test)                                                     \
    {                                                                   \
        #test, run_extra, nullptr, scratch_clear, &(CMUnitTestFunction) \
        {                                                               \
            test                                                        \
        }                                                               \
    }

void run_extra(void **state);
void select_tests(void);
int open_test_device(void **state);
int close_test_device(void **state);

lf_device *test_device(void);
bool on_native_cpu(void);

/* On a GPU, or with $LIGHTFAST_TEST_SCALE. */
bool at_full_size(void);

/* For a test of millions of steps or thousands of launches, which take minutes in an instrumented
 * kernel. The host's part is still sanitized when the kernel runs on OpenCL. */
void skip_if_the_kernel_is_sanitized(void);

/* For a test that qemu-user cannot run, or not within minutes. Such a run sets
 * $LIGHTFAST_TEST_EMULATED. */
void skip_if_emulated(void);

/* Opens another device, which is closed when the test ends. */
lf_device *open_device(const char *name, unsigned threads);

/* Scales a photon count that suits the plain CPU build: up on a GPU, down on OpenCL for a CPU and
 * under the sanitizers, and by $LIGHTFAST_TEST_SCALE, which tells bias from chance. */
uint64_t photons(double on_cpu);

/* The same where the test reads a record of each photon, which a GPU does not make faster. */
uint64_t recorded_photons(double on_cpu);

#endif

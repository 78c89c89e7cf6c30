/* Memory that lasts until the current test ends, so that tests need no clean-up code and a
 * failed one leaks nothing. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

/* Zeroed. Never nullptr. */
void *scratch(size_t count, size_t size);

/* Has `release` called on `object` when the test ends. */
void scratch_adopt(void *object, void (*release)(void *));

/* Releases everything. A cmocka teardown. */
int scratch_clear(void **state);

#endif

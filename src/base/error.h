/* Setting and passing on errors. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <lightfast/error.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE(format_index) [[gnu::format(printf, format_index, (format_index) + 1)]]

PRINTF_LIKE(2) void error_set(lf_error *err, const char *format, ...);

/* Puts the formatted text and ": " before the message that `err` holds. */
PRINTF_LIKE(2) void error_prefix(lf_error *err, const char *format, ...);

/* Sets the message and gives `status`. A macro, so that analysers see which status comes back. */
#define FAIL(err, status, ...) (error_set(err, __VA_ARGS__), (status))

#endif

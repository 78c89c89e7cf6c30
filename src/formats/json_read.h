/* Reading JSON. Messages give the cause alone, for the caller to put a place before. */
#ifndef FORMATS_JSON_READ_H
#define FORMATS_JSON_READ_H

#include <lightfast/error.h>

#include <cjson/cJSON.h>

/* `text` has a NUL after its `size` bytes. A syntax error is given by line and column. */
lf_status json_parse(const char *text, size_t size, cJSON **out, lf_error *err);

/* Whether `text` is JSON itself, as opposed to a file's name. */
bool json_is_inline(const char *text);

/* Takes a number, a boolean, a number in quotes, or JData's "_NaN_", "_Inf_" and "-_Inf_". */
lf_status json_number(const cJSON *node, double *number, lf_error *err);

/* Reads the required member `key` as exactly `count` finite numbers. Its name leads a message. */
lf_status json_member_numbers(const cJSON *object, const char *key, double *numbers, size_t count,
                              lf_error *err);

#endif

/* Most changes to a text's bytes only break its syntax, so half of ours replace a whole number. */
#include "base/error.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* clang-format off */
static const char *const values[] = {
    "0", "1", "2", "3", "-1", "-2", "0.5", "256", "65535", "65536", "1000000", "2147483647",
    "4294967295", "4294967296", "9223372036854775807", "18446744073709551615", "1e-320", "1e-40",
    "1e15", "3e38", "-1e39", "1e308", "-1e308", "1e999", "nan", "\"_NaN_\"", "\"_Inf_\"", "null",
    "true", "\"\"", "[]", "{}", "[[1]]", "[1,2,3]", "1,1", "[[1,1,1],[2,2,2]]"};
/* clang-format on */

static bool is_in_number(uint8_t c)
{
    return isdigit(c) || (c && strchr("+-.e", c));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (!size || seed % 2) return LLVMFuzzerMutate(data, size, room);
    const char *value = values[seed / 2 % COUNT(values)];
    size_t start = seed / 2 / COUNT(values) % size, length = strlen(value);
    while (start < size && !isdigit(data[start]))
        start++;
    size_t end = start;
    while (end < size && is_in_number(data[end]))
        end++;
    while (start && is_in_number(data[start - 1]))
        start--;
    size_t rest = size - end;
    if (!rest || start + length + rest > room) return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, rest);
    memcpy(data + start, value, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return start + length + rest;
}

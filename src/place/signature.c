#include "place/signature.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

const char *const argument_kind_names[ARGUMENT_KINDS] = {"TABLE",   "OUT",     "TALLY", "TOTALS",
                                                         "SCRATCH", "RECORDS", "VALUE", "CONSTANT"};

#define WORD " %47[A-Za-z0-9_] "
_Static_assert(SIGNATURE_NAME_SIZE == 48, "WORD must fit");

/* Reads ", KIND(type, name)" and returns its length, or 0. */
static int read_argument(const char *text, kernel_argument *argument)
{
    char kind[SIGNATURE_NAME_SIZE];
    int length = 0;
    sscanf(text, "," WORD "(" WORD "," WORD ") %n", kind, argument->type, argument->name, &length);
    for (argument->kind = 0; length && argument->kind < ARGUMENT_KINDS; argument->kind++)
        if (!strcmp(kind, argument_kind_names[argument->kind])) return length;
    return 0;
}

lf_status signature_read(const char *text, signature *out, lf_error *err)
{
    *out = (signature){.stepped = strstr(text, "\n#define STATE_FIELDS")};
    const char *start = strstr(text, "\nKERNEL("), *function = strstr(text, "\nFUNCTION ");
    int length = 0;
    if (start) sscanf(++start, "KERNEL(" WORD "%n", out->name, &length);
    if (!length) return FAIL(err, LF_ERR_INPUT, "no line starts with KERNEL(name, ...)");
    const char *at = start + length;
    for (; *at != ')'; at += length) {
        if (out->count == SIGNATURE_MAX_ARGUMENTS)
            return FAIL(err, LF_ERR_INPUT, "kernel %s has more than %d arguments", out->name,
                        SIGNATURE_MAX_ARGUMENTS);
        length = read_argument(at, &out->arguments[out->count++]);
        if (!length)
            return FAIL(err, LF_ERR_INPUT, "kernel %s: argument %zu is not like TABLE(type, name)",
                        out->name, out->count);
    }
    out->start = (size_t)(start - text);
    out->end = (size_t)(at + 1 - text);
    out->first_function = function && function < start ? (size_t)(function + 1 - text) : out->start;
    return LF_OK;
}

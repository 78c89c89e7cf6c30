/* Reads the KERNEL(...) line of a kernel's text. */
#ifndef PLACE_SIGNATURE_H
#define PLACE_SIGNATURE_H

#include <lightfast/error.h>

#include <stdbool.h>
#include <stddef.h>

enum { SIGNATURE_MAX_ARGUMENTS = 40, SIGNATURE_NAME_SIZE = 48 };

typedef enum argument_kind {
    ARGUMENT_TABLE,
    ARGUMENT_OUT,
    ARGUMENT_TALLY,
    ARGUMENT_TOTALS,  /* A tally, to be read. */
    ARGUMENT_SCRATCH, /* Words that each item in flight has to itself. */
    ARGUMENT_RECORDS,
    ARGUMENT_VALUE,
    ARGUMENT_CONSTANT, /* A value that a GPU's compiler folds in. */
    ARGUMENT_KINDS,
} argument_kind;

extern const char *const argument_kind_names[ARGUMENT_KINDS];

typedef struct kernel_argument {
    argument_kind kind;
    char type[SIGNATURE_NAME_SIZE], name[SIGNATURE_NAME_SIZE];
    int setting; /* Left for the caller: a constant's value, or the slots of a tally's window. */
} kernel_argument;

typedef struct signature {
    char name[SIGNATURE_NAME_SIZE];
    kernel_argument arguments[SIGNATURE_MAX_ARGUMENTS];
    size_t count;
    bool stepped; /* The kernel is one turn of a long-lived item, whose state it declares. */
    /* Offsets in the text. The types that the arguments use come before the first function. */
    size_t first_function, start, end;
} signature;

lf_status signature_read(const char *text, signature *out, lf_error *err);

#endif

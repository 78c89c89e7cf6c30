/* Reads a kernel's KERNEL(...) line, and finds the parts of its text. */
#ifndef PLACE_TEXT_SIGNATURE_H
#define PLACE_TEXT_SIGNATURE_H

#include "place/text/types.h"

enum { SIGNATURE_MAX_ARGUMENTS = 40, SIGNATURE_NAME_SIZE = 48 };

/* The first ones are those of lf_role, which are all that users have. */
typedef enum argument_kind {
    ARGUMENT_TABLE,
    ARGUMENT_OUT,
    ARGUMENT_INOUT,
    ARGUMENT_TALLY,
    ARGUMENT_VALUE,
    ARGUMENT_TOTALS,  /* An exact tally, to be read. */
    ARGUMENT_SCRATCH, /* Words that each item in flight has to itself. */
    ARGUMENT_RECORDS,
    ARGUMENT_CONSTANT, /* A value that a GPU's compiler folds in. */
    ARGUMENT_DIAL,     /* A value that changes only speed, so the tuner may turn it. */
    ARGUMENT_KINDS,
} argument_kind;

extern const char *const argument_kind_names[ARGUMENT_KINDS];

typedef struct kernel_argument {
    argument_kind kind;
    char name[SIGNATURE_NAME_SIZE];
    const token *type, *type_end;
    bool exact;       /* A tally in the format of layout.h. */
    lf_scalar scalar; /* Of any other tally. */
} kernel_argument;

typedef struct signature {
    token *tokens; /* Of the whole text, which must outlive them. */
    definitions defined;
    char name[SIGNATURE_NAME_SIZE];
    kernel_argument arguments[SIGNATURE_MAX_ARGUMENTS];
    size_t count;
    bool foreign;       /* A user wrote it. */
    bool stepped;       /* The kernel is one turn of a long-lived item, whose state it declares. */
    bool sums, records; /* The text may add to a slice's sums, or write records. */
    /* The language is declared at `head`, after the types that the arguments use. */
    const token *head, *start, *body, *end;
} signature;

/* Call signature_free even after a failure. */
lf_status signature_read(const char *text, bool foreign, signature *out, lf_error *err);
void signature_free(signature *sig);

/* Gives `count` if there is none. */
size_t signature_find(const signature *sig, const char *name, size_t length);

#endif

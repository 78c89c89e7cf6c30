/* Tables of options. One row describes a flag, a key of an input file, or both.
 *
 * Values are first gathered unchecked, a slot for each row and later ones over earlier, and only
 * then resolved. So a flag can replace a value in a file that would have been refused. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include <lightfast/error.h>

#include <stddef.h>
#include <stdio.h>

typedef enum option_type {
    OPTION_WHOLE,
    OPTION_REAL,
    OPTION_CHOICE,
    OPTION_LETTERS, /* Any of `choices`, whose values are bits, or the sum as a number. */
    OPTION_TEXT,
    OPTION_ANY,     /* Left to the table's owner. */
    OPTION_IGNORED, /* Accepted because it could not change the result. */
    OPTION_UNBUILT, /* Refused, unless it is 0 or `fallback`. */
} option_type;

typedef struct option_choice {
    const char *name; /* nullptr ends a list. */
    int value;
    const char *unbuilt; /* The missing feature that it asks for, or nullptr. */
} option_choice;

typedef struct option {
    const char *flag; /* Less its dashes, or nullptr. */
    char letter;
    const char *key;   /* "Section.Key", or nullptr. */
    unsigned variants; /* Bits for the kinds of input that have this row. 0 means all. */
    option_type type;
    size_t offset; /* Of its option_value in the caller's struct. */
    double min, max;
    const option_choice *choices;
    bool numbered;        /* A choice may also be given by its value. */
    const char *fallback; /* The value if none is given. */
    const char *bare;     /* The value of a flag that stands alone. nullptr if it needs one. */
    const char *unbuilt;  /* The missing feature. */
    const char *argument; /* A name for the value in the help. */
    const char *help;
} option;

typedef struct option_table {
    const option *rows;
    size_t count;
    const char *const *variant_names; /* By bit, as in "-z does not apply to meshes". */
} option_table;

typedef struct option_value {
    bool given;
    double number;      /* A number, or the value of a choice. NaN for a list. */
    const char *text;   /* nullptr if a file gave something else. */
    const void *tree;   /* The node of the file that gave it. nullptr for a flag. */
    const char *origin; /* That file's name. */
    const option *row;
} option_value;

/* Whether the row serves every variant in the mask. */
bool option_applies(const option *row, unsigned variants);

/* Fills `slots` from the arguments. While `variants` has several bits, flags that serve only some
 * of them are passed over. It goes on past a bad flag, and reports the first. */
lf_status option_gather_flags(const option_table *table, unsigned variants, int argc,
                              char *const *argv, option_value *slots, lf_error *err);

/* For a command that has operands, or flags that repeat: takes the one at argv[*at] and steps past
 * it. *operand is nullptr after a flag. Here a flag that may stand alone takes a value only by "=".
 */
lf_status option_gather_next(const option_table *table, int argc, char *const *argv, int *at,
                             option_value *slots, const char **operand, lf_error *err);

/* Checks `slots` and stores them, or their fallbacks, in the zeroed struct `out`. It goes on past
 * a bad value, and reports the first. `origin` is blamed for values that are missing. */
lf_status option_resolve(const option_table *table, unsigned variants, const option_value *slots,
                         const char *origin, void *out, lf_error *err);

/* Passes `status` on. After a failure it puts the value's flag, or file and key, before the cause.
 */
lf_status option_blame(const option_value *value, lf_status status, lf_error *err);

/* Whether all of `text` is a number. */
bool option_parse_number(const char *text, double *number);

/* Reads "1%" or 0.01, strictly between 0 and 1. Its message gives the cause alone. */
lf_status option_read_share(const option_value *value, double *share, lf_error *err);

/* Lists the names of the choices that are built. */
void option_list_choices(const option *row, char *list, size_t size);

/* Prints the flags whose `variants` are exactly these. */
void option_print_help(const option_table *table, unsigned variants, FILE *out);

/* Whether `word` is a slip or two from `name`, letter case aside. */
bool option_resembles(const char *word, const char *name);

#endif

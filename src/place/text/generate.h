/* Wraps a kernel's text into a whole program, for one kind of device and one placement. */
#ifndef PLACE_TEXT_GENERATE_H
#define PLACE_TEXT_GENERATE_H

#include "place/placement.h"
#include "place/text/split.h"

/* The hand-written text that goes round a kernel. */
typedef struct kernel_frame {
    const char *prelude; /* First: the device's types and maths. */
    const char *head;    /* Before the kernel's functions: the engine's own types. */
    const char *tally;   /* Then once for each tally of plain numbers. */
    const char *words;   /* Then the language. */
    const char *entry;   /* Last: the loop over items. */
} kernel_frame;

/* Changes to a program that show why it is slow. They spoil its result. All zeros changes nothing.
 * The masks have a bit for each argument. */
typedef struct experiment {
    bool traced;   /* Counts and logs each access. layout.h gives the format. */
    uint64_t bent; /* Their indices become (index & slice.keep) | (lane & spread). */
    unsigned spread;
    uint64_t copied; /* Tables that are copied to each group's memory, but read elsewhere. */
    bool scalar;     /* The CPU's compiler may not vectorise it. */
    bool pooled;     /* It takes a pool of each group's memory, even if it uses none. */
} experiment;

/* All that decides a program's text. */
typedef struct recipe {
    placement placement;
    experiment experiment;
    const int *constants; /* By argument. The CPU takes them at run time instead. */
    bool checked;         /* Indices are checked against lengths. */
    bool doubles;         /* The device can add them. */
} recipe;

/* Free the result, which is nullptr if memory ran out. */
char *generate_program(const signature *sig, const split *s, const kernel_frame *frame,
                       const recipe *r);

/* Whether a table is staged in the pool, wholly or by tiles. */
bool recipe_stages(const recipe *r, size_t argument);
bool recipe_uses_pool(const signature *sig, const recipe *r);
/* Whether each group hands back sums after a slice. */
bool recipe_has_sums(const signature *sig, const recipe *r);

/* The types in which a tally of plain numbers is summed. */
typedef struct tally_types {
    lf_scalar sum;  /* In a thread. */
    lf_scalar word; /* In the device's memory. */
    lf_scalar near; /* In a group's memory. */
    bool direct;    /* The words are the result itself, so nothing is left to gather. */
} tally_types;

tally_types recipe_tally_types(const signature *sig, const recipe *r, size_t argument);

#endif

/* Cuts a kernel's body at its top-level EACH loops, so that it can run several items abreast.
 * Each stage then loops over the items, and the body's locals live in arrays between stages. A GPU
 * reads an entry once for all of a thread's items, and the CPU vectorises over them. */
#ifndef PLACE_TEXT_SPLIT_H
#define PLACE_TEXT_SPLIT_H

#include "place/text/writer.h"

enum { SPLIT_MOST_STAGES = 17, SPLIT_MOST_LOCALS = 64 };

typedef struct split_stage {
    const token *start, *end; /* For a loop, its body. */
    const token *index;       /* A loop's variable, or nullptr. */
    size_t table;
} split_stage;

typedef struct split_local {
    const token *type, *name, *end; /* `end` is past its brackets. */
    size_t stage;
    layout layout;
} split_local;

typedef struct split {
    split_stage stages[SPLIT_MOST_STAGES];
    split_local locals[SPLIT_MOST_LOCALS];
    size_t stage_count, local_count;
    uint64_t scanned;   /* A bit for each table that a loop scans. 0 if it cannot be cut, */
    char obstacle[200]; /* and then this says why. */
} split;

void split_plan(const signature *sig, split *out);
void split_free(split *s);

/* Writes run_abreast(ctx, first, stride), which runs ITEMS_PER_THREAD items. `checked` guards its
 * inner loops, as write_code does. */
void split_write(const writer *w, const split *s, bool checked);

#endif

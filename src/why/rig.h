/* What ranking and explaining need of a launch, whether its kernel is plain or stepped. */
#ifndef WHY_RIG_H
#define WHY_RIG_H

#include "place/race.h"

#include <lightfast/why.h>

#define KEEP_ALL 0xffffffffu

typedef struct rig {
    launch *launch;
    track *track; /* nullptr for a stepped kernel, which cannot be traced. */
    uint64_t items;
    knob_set fixed;
    /* Builds the runners and times them. With `check`, those whose results differ from the first
     * variant's are out. */
    void (*race)(struct rig *r, runner *runners, size_t count, bool check);
    void *state;
} rig;

/* Ranks each knob that is not fixed around `best`, which it may improve on, and explains the gaps.
 */
lf_status why_investigate(rig *r, const placement *plain, const placement *best, lf_why **out);

/* The same for a stepped launch that has all its arguments, and no more use for its outputs. */
lf_status why_stepped(launch *l, uint64_t items, knob_set fixed, lf_why **out);

#endif

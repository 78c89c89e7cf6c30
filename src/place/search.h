/* Finds a plain kernel's best placement, a knob at a time. */
#ifndef PLACE_SEARCH_H
#define PLACE_SEARCH_H

#include "place/race.h"

/* Starts from best->variant and leaves the knobs in `fixed` alone. It compiles nothing after
 * `deadline_ms`. The winner agrees with the plain kernel, and a tie goes to the earlier one.
 * *tried counts the variants that were timed. */
lf_status search_placement(track *t, knob_set fixed, double deadline_ms, runner *best,
                           unsigned *tried);

#endif

/* Runs a launch from start to end: chooses its placement, slices it, and brings the results home.
 */
#ifndef PLACE_RUN_H
#define PLACE_RUN_H

#include "place/launch.h"

/* All zeros is a good default. */
typedef struct run_options {
    lf_tuning tuning;
    const char *traits;     /* What else about the input decides the best placement, or nullptr. */
    const placement *start; /* A better guess than placement_default, or nullptr. */
    /* So many items are known to take under 100 ms. Otherwise the first slice is small. */
    uint64_t safe_items;
    lf_progress *progress;
    void *progress_user;
    __int128 *sums; /* If not nullptr, gets the kernel's SUM_SLOTS sums. */
} run_options;

/* A launch may be run again, with other values or arrays. `options` and `report` may be nullptr.
 * A stepped kernel needs a tuner instead. */
lf_status launch_run(launch *l, uint64_t items, const run_options *options,
                     lf_placement_report *report);

/* Only chooses and adopts the placement of a plain kernel. */
lf_status launch_choose(launch *l, uint64_t items, const run_options *options,
                        lf_placement_report *report);

#endif

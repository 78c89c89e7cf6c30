/* Runs a stepped kernel in slices of about 100 ms. That gives progress and cancelling, and keeps
 * clear of a display driver's watchdog. Items in flight rest between slices, so a long-lived one
 * neither stretches a slice nor leaves the device idle at the end of each. */
#ifndef PLACE_SLICES_H
#define PLACE_SLICES_H

#include "place/launch.h"

enum { SLICE_MS = 100 };

typedef struct slicer {
    uint64_t next_item;
    double turns_per_ms;
    unsigned most_turns; /* That the next slice may grow to. */
    uint64_t turns_run;  /* By each thread, at most. */
    /* Items will follow those before `end`, so a slice should stop as they run out. */
    bool more_to_come;
    double items_per_turn;
    slice_outcome last;
    bool busy;                /* Items are in flight. */
    __int128 sums[SUM_SLOTS]; /* Over all slices. */
} slicer;

/* Runs one more slice, of about `ms`, which starts no item from `end` on. */
lf_status slicer_step(slicer *s, launch *l, uint64_t end, double ms);

/* Whether every item before `end` has finished. */
bool slicer_done(const slicer *s, uint64_t end);

#endif

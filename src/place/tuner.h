/* Tunes a stepped kernel while it runs. No placement changes a result and items in flight survive a
 * change, so every trial slice counts towards the run.
 *
 * A rival takes turns with the best so far, a short slice each, until one is clearly ahead. A
 * search that a run leaves unfinished goes on in the next one. */
#ifndef PLACE_TUNER_H
#define PLACE_TUNER_H

#include "place/memo.h"
#include "place/slices.h"

typedef struct tuner {
    launch *launch;
    lf_tune_mode mode;
    uint64_t items;
    knob_set fixed;
    cache_key key;
    unsigned progress, progress_before; /* Counts options, then knobs, then rounds of the knobs. */
    unsigned rounds_won;                /* A bit for each round in which a rival has won. */
    variant best, rival;
    variant widest; /* Of those that have run: its lanes cover every item in flight. */
    bool has_rival, rivals_turn, settling;
    unsigned pairs;
    double rival_rate, gains, squared_gains; /* Gains are logarithms of the ratio of rates. */
    double build_ms;                         /* The longest so far. */
    lf_placement_report report;
} tuner;

/* Builds and adopts the placement to start with: the cached one, or else `start`. */
lf_status tuner_begin(tuner *t, launch *l, const placement *start, const lf_tuning *tuning,
                      const char *traits, uint64_t items);

/* Runs one slice, which starts no item from `end` on. */
lf_status tuner_step(tuner *t, slicer *s, uint64_t end);

/* Remembers what it found. */
void tuner_end(tuner *t, lf_placement_report *report);

#endif

/* Where a plain kernel's variants are timed and compared. While a track is open, the launch writes
 * to scratch arrays, so nothing that is run on it can spoil a result. */
#ifndef PLACE_TRACK_H
#define PLACE_TRACK_H

#include "place/options.h"

typedef struct track {
    launch *launch;
    slice sample; /* Neighbouring items from the middle of the run. */
    double run_items;
    variant plain;
    double plain_ms; /* For the sample. */
    unsigned expected_items;
    device_buffer real[SIGNATURE_MAX_ARGUMENTS];
    void *expected[SIGNATURE_MAX_ARGUMENTS]; /* What the plain kernel makes of so many. */
} track;

/* Takes the items from `first` to `end`, or as many as the plain kernel runs in about `sample_ms`.
 * It fails if that kernel does. Close the track even then. */
lf_status track_open(track *t, launch *l, uint64_t first, uint64_t end, double sample_ms);
void track_close(track *t);

typedef struct lap {
    double ms;        /* For the whole run, as the sample foretells it, */
    double gather_ms; /* of which this is for summing and clearing the tallies' copies. */
    slice_outcome outcome;
} lap;

/* Runs the sample's first `items` under a variant that has been built. `keep` is for an experiment
 * that bends indices. A failure does not stick to the launch. */
lf_status track_lap(track *t, const variant *v, unsigned items, unsigned keep, lap *out,
                    lf_error *err);

/* Finds how many of the sample's items a variant can be given: all, unless it is far slower than
 * the plain kernel. An exchange loop on a few cells could take hours over them. */
lf_status track_pilot(track *t, const variant *v, unsigned keep, unsigned *items, lf_error *err);

/* Runs those, and fails unless each output is the plain kernel's: bit for bit, or within rounding
 * for a tally of floats. */
lf_status track_check(track *t, const variant *v, unsigned items, lf_error *err);

#endif

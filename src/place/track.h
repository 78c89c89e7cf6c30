/* Where a plain kernel's variants are timed and compared. While a track is open, the launch writes
 * to scratch arrays, so nothing that is run on it can spoil a result. */
#ifndef PLACE_TRACK_H
#define PLACE_TRACK_H

#include "place/options.h"

typedef struct track {
    launch *launch;
    slice sample; /* Neighbouring items from the middle of the run. */
    double scale; /* From the sample's time to the run's. */
    variant plain;
    device_buffer real[SIGNATURE_MAX_ARGUMENTS];
    void *expected[SIGNATURE_MAX_ARGUMENTS]; /* What the plain kernel makes of the sample. */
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

/* Runs the sample under a variant that has been built. `keep` is for an experiment that bends
 * indices. A failure does not stick to the launch. */
lf_status track_lap(track *t, const variant *v, unsigned keep, lap *out, lf_error *err);

/* Runs the sample, and fails unless each output is the plain kernel's: bit for bit, or within
 * rounding for a tally of floats. */
lf_status track_check(track *t, const variant *v, lf_error *err);

#endif

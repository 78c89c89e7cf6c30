/* Times variants against each other. */
#ifndef PLACE_RACE_H
#define PLACE_RACE_H

#include "place/track.h"

enum { MOST_LAPS = 15 };

typedef struct runner {
    variant variant;
    unsigned keep; /* For an experiment that bends indices. */
    bool built, checked;
    unsigned size; /* Of its laps: items, or a stepped kernel's turns. 0 until it has run. */
    char out[300]; /* Why it takes no part, or "". */
    unsigned laps;
    double lap_ms[MOST_LAPS];
    double ms, spread_ms; /* The median, and half the distance between the quartiles. */
    double gather_ms;
} runner;

runner runner_of(const launch *l, const placement *p);

/* Builds them in parallel. Those that are not begun by `deadline_ms` are out. */
void race_build(const launch *l, runner *runners, size_t count, double deadline_ms);

/* Puts a runner out unless its results agree with the plain kernel's. Gives whether it is in. */
bool race_check(track *t, runner *r);

/* Warms each up, then times them in turns, so that a drifting clock treats all alike. With
 * `hurry`, those that fall well behind run no more laps. */
void race_run(track *t, runner *runners, size_t count, bool hurry);

/* Sets the median and the spread from the laps. */
void runner_sum_up(runner *r);

/* Whether its laps agree so well that more would tell nothing. */
bool runner_is_steady(const runner *r);

/* Whether `a` is faster than `b` by more than the noise. */
bool runner_beats(const runner *a, const runner *b);

#endif

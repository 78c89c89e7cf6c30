/* Finds the cause of a gap between two placements that differ in one knob. */
#ifndef WHY_EXPLAIN_H
#define WHY_EXPLAIN_H

#include "why/trace.h"

/* Whether `slow` is behind by a large gap, and by more than the noise. */
bool is_large_gap(const runner *slow, const runner *fast);

/* Fills in the experiments of `gap`, and its explanation if one closes most of it. */
void explain_gap(rig *r, const trace *accesses, size_t knob, const runner *slow, const runner *fast,
                 lf_gap *gap);

#endif

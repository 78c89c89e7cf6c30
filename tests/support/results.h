/* Reading a run's field and records. `w` is the world that was run last. */
#ifndef TESTS_SUPPORT_RESULTS_H
#define TESTS_SUPPORT_RESULTS_H

#include "support/world.h"

double cell(const world *w, const lf_result *r, size_t x, size_t y, size_t z, size_t gate);

/* Over the cells from `low` up to, but without, `high`. */
double box_sum(const world *w, const lf_result *r, vec low, vec high, size_t gate);
double layer_sum(const world *w, const lf_result *r, double top, double bottom, size_t gate);
double gate_sum(const world *w, const lf_result *r, size_t gate);

/* A record that has all columns. Arrays are indexed by label. */
typedef struct record {
    double detector;
    double scatters[WORLD_MEDIA], paths[WORLD_MEDIA], momentum[WORLD_MEDIA];
    vec position, direction;
    double launch_weight;
    /* Worked out from the above. */
    double all_scatters, path, exit_weight;
} record;

record record_at(const world *w, const lf_result *r, size_t index);

/* Where a photon started, if it flew straight. */
vec launch_point(const record *photon);

/* Two independent runs of world_tissue, in any form, agree in their totals, their readings and the
 * energy in each of its blocks. */
void check_same_tissue(const world *wa, const lf_result *a, const world *wb, const lf_result *b);

void check_same_records(const lf_result *a, const lf_result *b, size_t count, const char *name);

/* Field, records, readings and totals, to the last bit. */
void check_same_bytes(const lf_result *a, const lf_result *b, const char *name);

#endif

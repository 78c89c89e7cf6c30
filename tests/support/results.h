/* Reading a run's field and records. `w` is the world that was run last. */
#ifndef TESTS_SUPPORT_RESULTS_H
#define TESTS_SUPPORT_RESULTS_H

#include "support/world.h"

#include <complex.h>

/* Which of a field's arrays of cells. */
typedef struct plane {
    size_t pattern, gate, detector, source;
} plane;

size_t cell_count(const lf_result *r);

/* Of a grid of unit cells. One over a mesh has a spare layer at each high side. */
vec cell_centre(const lf_result *r, size_t i);

/* Of `values`, which are laid out as r->field is, but with `cells` cells. */
double complex value_in(const lf_result *r, const float *values, size_t cells, plane at, size_t i);
double complex value_at(const lf_result *r, plane at, size_t i);
double complex plane_sum(const lf_result *r, plane at);

/* Over all gates, and the unit cells or the elements that have `label`. */
double complex label_sum(const world *w, const lf_result *r, plane at, uint32_t label);

double complex phasor_of(const lf_reading *reading);

void check_complex(double complex got, double complex expected, double tolerance, const char *name,
                   size_t number);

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
    double all_scatters, path, exit_weight, time_s;
} record;

record record_at(const world *w, const lf_result *r, size_t index);

/* Where a photon started, if it flew straight. */
vec launch_point(const record *photon);

vec waypoint_place(const lf_waypoint *point);

/* Two independent runs of world_tissue, in any form, agree in their totals, their readings and the
 * energy in each of its blocks. */
void check_same_tissue(const world *wa, const lf_result *a, const world *wb, const lf_result *b);

void check_same_records(const lf_result *a, const lf_result *b, size_t count, const char *name);

/* Every array and total, to the last bit. */
void check_same_bytes(const lf_result *a, const lf_result *b, const char *name);

#endif

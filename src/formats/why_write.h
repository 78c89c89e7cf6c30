/* What `why` found, as JSON and as a chart. */
#ifndef FORMATS_WHY_WRITE_H
#define FORMATS_WHY_WRITE_H

#include <lightfast/why.h>

#include <stdio.h>

enum { MOST_SWEEP_SIZES = 64 };

typedef struct why_results {
    const char *subject; /* The kernel or the scene. */
    const lf_device *device;
    bool swept;
    size_t count; /* 1 unless it is swept. */
    double sizes[MOST_SWEEP_SIZES];
    lf_why *each[MOST_SWEEP_SIZES];
} why_results;

/* Both take the why_results as `user`. */
lf_status why_write_json(FILE *stream, void *user, lf_error *err);
lf_status why_write_svg(FILE *stream, void *user, lf_error *err);

/* How many timings each choice has: one for each number of items. */
size_t ranking_columns(const lf_ranking *ranking);
/* The fastest timing of a choice. It is a skipped one if all are, and nullptr if there is none. */
const lf_timing *ranking_best_of(const lf_ranking *ranking, const char *choice);
/* The fastest that tuning could pick, or nullptr. */
const lf_timing *ranking_best(const lf_ranking *ranking);

/* Sizes may rank the knobs in different orders, but have the same ones. */
const lf_ranking *why_ranking_of(const lf_why *why, const char *knob);

/* The choices for one knob at any size, each once. Gives their number, up to `capacity`. */
size_t sweep_choices(const why_results *results, const char *knob, const char **choices,
                     size_t capacity);

#endif

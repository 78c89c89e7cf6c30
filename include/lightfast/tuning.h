/* How a run's placement is chosen: where its tables and tallies live, and how threads share the
 * work. The choice changes speed and no result. docs/placement.md lists the placements. */
#ifndef LIGHTFAST_TUNING_H
#define LIGHTFAST_TUNING_H

#include <lightfast/device.h>

typedef enum lf_tune_mode {
    LF_TUNE_IF_WORTH, /* Use the cached choice, or measure if this one run can repay it. */
    LF_TUNE_ALWAYS,   /* Use the cached choice, or measure. */
    LF_TUNE_AGAIN,    /* Measure, whatever the cache holds. */
    LF_TUNE_NEVER,    /* Neither measure nor read the cache. */
} lf_tune_mode;

/* All zeros is a good default. */
typedef struct lf_tuning {
    lf_tune_mode mode;
    const char *pins; /* Choices to fix, such as "planes=constant,items=8". May be NULL. */
    const char *tag;  /* Keeps apart the cached choices for unlike data of one size. May be NULL. */
} lf_tuning;

typedef enum lf_origin { LF_BY_DEFAULT, LF_BY_PINS, LF_BY_CACHE, LF_BY_MEASUREMENT } lf_origin;

typedef struct lf_placement_report {
    char placement[1024]; /* In the form that `pins` takes. */
    lf_origin origin;
    unsigned candidates; /* That were measured in this run. */
    double tune_ms;      /* Choosing, with the candidates' compiling. */
    double compile_ms;   /* Compiling or loading the choice. */
    double run_ms;       /* On the device, without copies to and from it. */
} lf_placement_report;

/* Called from the thread that runs, about ten times a second. Return false to cancel. */
typedef bool lf_progress(void *user, uint64_t done, uint64_t all);

#endif

/* Ranks a kernel's placements, and explains the gaps between them by experiment. */
#ifndef LIGHTFAST_WHY_H
#define LIGHTFAST_WHY_H

#include <lightfast/kernel.h>
#include <lightfast/photon.h>

#define LF_LARGE_GAP 1.15 /* A ratio of times. Smaller ones are not explained. */

/* One choice for one knob, with the other knobs at their best. */
typedef struct lf_timing {
    char choice[64];
    unsigned items;      /* For each thread. */
    char skipped[300];   /* Why it has no time, or "". */
    bool for_comparison; /* Tuning never picks it. */
    double ms;           /* For the whole run: the median of several. */
    bool cut_short;      /* It is so slow that it was timed on a part of the sample. */
    double spread_ms;    /* Half the distance between their quartiles. */
    /* For a GPU. What its driver does not tell is -1. */
    int registers, spilled_bytes, resident_threads;
    size_t shared_bytes;
} lf_timing;

/* How a sample of warps, each 32 neighbouring items, uses an array. All 0 if it was not traced. */
typedef struct lf_access {
    double per_item;
    double addresses;      /* Distinct ones, when a warp makes one access. */
    double bank_conflicts; /* How many times as long that takes in shared memory as it could. */
    double run_length;     /* Accesses in a row by one item to one entry. */
    double hottest_share;  /* Of the accesses that go to the busiest entry. */
    size_t span_bytes;     /* From the lowest entry to the highest. */
    bool diverged;         /* Items differ in their accesses, so those by warp are estimates. */
} lf_access;

typedef enum lf_cause {
    LF_UNEXPLAINED,
    LF_CAUSE_GRID,       /* Its groups stay resident, and so share the work less evenly. */
    LF_CAUSE_LAST_ROUND, /* Too few items are left to fill the device at the end. */
    LF_CAUSE_REGISTERS,  /* Its registers leave room for fewer threads. */
    LF_CAUSE_OCCUPANCY,  /* Its shared memory leaves room for fewer threads. */
    LF_CAUSE_STAGING,    /* Copying a table into each group's memory. */
    LF_CAUSE_GATHERING,  /* Summing and clearing a tally's copies. */
    LF_CAUSE_BANK_CONFLICTS,
    LF_CAUSE_FOOTPRINT,  /* The array outgrows a cache. */
    LF_CAUSE_ADDRESSES,  /* A warp reads many entries at once. */
    LF_CAUSE_READ_RATE,  /* Each read costs more, and little work goes with it. */
    LF_CAUSE_COLLISIONS, /* Threads add to the same cells. */
    LF_CAUSE_ADDS,       /* It makes more adds that reach memory, or dearer ones. */
    LF_CAUSE_VECTORS,    /* The CPU cannot use its vector instructions. */
    LF_CAUSES,
} lf_cause;

/* Such as "collisions". */
LF_API const char *lf_cause_name(lf_cause cause);

/* Both placements, run again with one suspected cause taken away. */
typedef struct lf_experiment {
    lf_cause cause;
    char suspicion[200]; /* The cause, in words and numbers. */
    char change[120];    /* What was done about it. */
    double before,
        after;           /* The ratio of their times without the change and with it, in one race. */
    double spread;       /* Of those, as a share. */
    char discarded[120]; /* Why it shows nothing, or "". */
} lf_experiment;

typedef struct lf_gap {
    const lf_timing *slow, *fast;
    lf_experiment experiments[LF_CAUSES];
    size_t experiment_count;
    const lf_experiment *explanation; /* One that closed most of the gap, or NULL. */
} lf_gap;

typedef struct lf_ranking {
    char knob[48];
    bool is_array;
    lf_access access;
    lf_timing *timings; /* A choice's stand together, by items. The fastest choices come first. */
    size_t timing_count;
    lf_gap *gaps;
    size_t gap_count;
    bool matters; /* Some choice that tuning could pick is behind by a large gap. */
} lf_ranking;

typedef struct lf_why {
    uint64_t items, sample_items; /* Times are scaled from the second to the first. */
    char best[1024];              /* As pins. */
    double best_ms;
    double plain_ms; /* Global memory, atomic adds and one item a thread; for photons, the rule. */
    lf_ranking *rankings; /* One for each knob that is not pinned. */
    size_t ranking_count;
    bool matters; /* For some array. */
} lf_why;

/* Both take what a run takes, and change none of it. Free *out with lf_why_free. */
LF_API lf_status lf_kernel_why(lf_device *device, const lf_kernel *kernel,
                               const lf_argument *arguments, size_t count,
                               const lf_kernel_params *params, lf_why **out, lf_error *err);
LF_API lf_status lf_photon_why(lf_device *device, const lf_scene *scene,
                               const lf_run_params *params, lf_why **out, lf_error *err);
LF_API void lf_why_free(lf_why *why);

#endif

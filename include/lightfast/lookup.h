/* NumPy's take, interp and bincount on flat arrays, which may already be on a GPU.
 *
 * A message names the argument and the entry at fault: "index[7]: ...". After a failure an output
 * may hold part of a result. Outputs may not overlap inputs. `report` may be NULL. */
#ifndef LIGHTFAST_LOOKUP_H
#define LIGHTFAST_LOOKUP_H

#include <lightfast/kernel.h>

typedef struct lf_array {
    void *data;    /* Aligned to its scalar. Inputs are only read. */
    size_t length; /* In scalars; at most LF_MAX_LENGTH. */
    lf_scalar scalar;
    bool on_device; /* As in lf_argument. */
} lf_array;

typedef enum lf_index_mode {
    LF_RAISE, /* A negative index counts from the end, and one out of range is refused. */
    LF_CLIP,  /* To the first or the last entry. Negative ones go to the first. */
    LF_WRAP,
} lf_index_mode;

typedef struct lf_lookup_params {
    size_t size; /* Set by LF_LOOKUP_DEFAULTS, so that an unset struct is refused. */
    lf_tuning tuning;
    lf_progress *progress;
    void *progress_user;
} lf_lookup_params;

#define LF_LOOKUP_DEFAULTS {.size = sizeof(lf_lookup_params)}

/* Keeps kernels ready between calls. One whose arrays are all on the device, with the types and
 * lengths of the last, then costs little more than its kernels, and reports no progress. */
typedef struct lf_lookup lf_lookup;

/* NULL `params` means the defaults. The device and the strings must outlive the result, which
 * serves one thread at a time. */
LF_API lf_status lf_lookup_create(lf_device *device, const lf_lookup_params *params,
                                  lf_lookup **out, lf_error *err);
LF_API void lf_lookup_free(lf_lookup *lookup);

/* Copies row index[i] of `table` to row i of `out`. A row is `row_length` scalars, at least 1, and
 * its bytes are kept, so items of any type can go as rows of the widest scalar that fits. Indices
 * are of any integer type; as in NumPy, a uint64 is read as an int64. */
LF_API lf_status lf_take(lf_lookup *lookup, lf_array table, size_t row_length, lf_array index,
                         lf_index_mode mode, lf_array out, lf_placement_report *report,
                         lf_error *err);

/* Straight lines between the points (xp[i], fp[i]), which are float64. */
typedef struct lf_curve {
    lf_array xp, fp;            /* xp may repeat a value, but may not fall or hold a NaN. */
    const double *left, *right; /* On the host: the values beyond the ends, or NULL for fp's own. */
} lf_curve;

/* Evaluates the curve at each float32 or float64 `x`. `out` is float64. */
LF_API lf_status lf_interp(lf_lookup *lookup, lf_array x, lf_curve curve, lf_array out,
                           lf_placement_report *report, lf_error *err);

/* The bins that `index` needs: its largest entry plus 1. It refuses a negative one. */
LF_API lf_status lf_bincount_length(lf_lookup *lookup, lf_array index, size_t *length,
                                    lf_placement_report *report, lf_error *err);

/* Adds 1 to the int64 bins[index[i]], on top of what it holds, and refuses an index that has no
 * bin. With float32 or float64 `weights` it adds weights[i] to float64 bins, in no fixed order. */
LF_API lf_status lf_bincount(lf_lookup *lookup, lf_array index, const lf_array *weights,
                             lf_array bins, lf_placement_report *report, lf_error *err);

typedef enum lf_lookup_job { LF_TAKE, LF_INTERP, LF_BINCOUNT } lf_lookup_job;

/* The name to give lf_device_open for one job on host arrays: "cpu" where opening a GPU and
 * crossing its bus would cost more than they save, or else NULL. `entries` is the size of the
 * table, curve or bins. 0 threads means all. */
LF_API const char *lf_lookup_device(lf_lookup_job job, size_t items, size_t entries,
                                    unsigned threads);

#endif

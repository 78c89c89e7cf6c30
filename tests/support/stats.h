/* Comparisons with theory. Seeds are fixed, so a test that passes keeps passing until the random
 * streams change. Each check then fails by chance once in 150,000, and all of them together for
 * about one change in a hundred. */
#ifndef TESTS_SUPPORT_STATS_H
#define TESTS_SUPPORT_STATS_H

#include <stddef.h>
#include <stdint.h>

#define TOLERANCE_SE 4.5
#define NAMED_BY_PRINTF(position) [[gnu::format(printf, position, (position) + 1)]]

typedef struct estimate {
    double value, error;
} estimate;

/* Passes within TOLERANCE_SE standard errors plus `accuracy`, the error of `expected` itself. */
NAMED_BY_PRINTF(4)
void check_estimate(estimate got, double expected, double accuracy, const char *name, ...);

/* For a result that involves no chance. */
NAMED_BY_PRINTF(4)
void check_close(double got, double expected, double tolerance, const char *name, ...);

/* For the mean of `n` independent values between 0 and 1, whose variance is at most p (1 - p).
 * That bound owes nothing to the code under test. Allows 1e-5 for rounding and for `expected`. */
NAMED_BY_PRINTF(4) void check_share(double got, double expected, uint64_t n, const char *name, ...);

/* The same for two independent runs that should agree. */
NAMED_BY_PRINTF(4) void check_same_share(double a, double b, uint64_t n, const char *name, ...);

/* Independent values: one for each photon, or one for each of BATCHES runs. */
enum { BATCHES = 24 };
typedef struct sample {
    double count, sum, squares;
} sample;

void sample_add(sample *values, double value);

/* The error is widened for a small sample, as Student's distribution requires. */
estimate sample_mean(sample values);

/* Pearson's test. Neighbouring bins are pooled until each expects 20 counts. */
void check_histogram(const double *counts, const double *probabilities, size_t bins,
                     const char *name);

/* Pairs that should be independent and uniform on [0, 1]. */
enum { SQUARE_SIDE = 12 };
typedef struct unit_square {
    double counts[SQUARE_SIDE * SQUARE_SIDE];
} unit_square;

/* Fails for a pair that lies outside by more than rounding. */
void square_add(unit_square *square, double u, double v);
void check_uniform(const unit_square *square, const char *name);

#endif

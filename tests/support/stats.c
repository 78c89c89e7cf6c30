#include "support/stats.h"

#include "support/unit.h"

#include <math.h>
#include <stdio.h>

constexpr double share_accuracy = 1e-5;

static void judge(estimate got, double expected, double accuracy, const char *format, va_list args)
{
    double off = got.value - expected;
    if (fabs(off) <= TOLERANCE_SE * got.error + accuracy) return;
    char name[200];
    vsnprintf(name, sizeof name, format, args);
    CHECK(got.error != 0, "%s: %.9g is not within %.2g of %.9g", name, got.value, accuracy,
          expected);
    CHECK(0, "%s: %.7g is %+.1f standard errors from %.7g", name, got.value, off / got.error,
          expected);
}

/* The error of a share. Its second term covers the Poisson tail of a rare event. */
static double share_error(double p, uint64_t n)
{
    return sqrt(fmax(p * (1 - p), 0) / (double)n) + (p > 0 && p < 1 ? 0.5 / (double)n : 0);
}

void check_estimate(estimate got, double expected, double accuracy, const char *name, ...)
{
    va_list args;
    va_start(args, name);
    judge(got, expected, accuracy, name, args);
    va_end(args);
}

void check_close(double got, double expected, double tolerance, const char *name, ...)
{
    va_list args;
    va_start(args, name);
    judge((estimate){got, 0}, expected, tolerance, name, args);
    va_end(args);
}

void check_share(double got, double expected, uint64_t n, const char *name, ...)
{
    va_list args;
    va_start(args, name);
    judge((estimate){got, share_error(expected, n)}, expected, share_accuracy, name, args);
    va_end(args);
}

void check_same_share(double a, double b, uint64_t n, const char *name, ...)
{
    va_list args;
    va_start(args, name);
    judge((estimate){a, M_SQRT2 * share_error((a + b) / 2, n)}, b, share_accuracy, name, args);
    va_end(args);
}

void sample_add(sample *values, double value)
{
    values->count++;
    values->sum += value;
    values->squares += value * value;
}

estimate sample_mean(sample values)
{
    CHECK(values.count >= BATCHES, "a sample of %g is too small to judge", values.count);
    double mean = values.sum / values.count, freedom = values.count - 1;
    double variance = fmax(values.squares - values.sum * mean, 0) / freedom;
    /* Within 3% of the ratio of Student's quantile to the normal one, at these sizes. */
    double z2 = TOLERANCE_SE * TOLERANCE_SE / (freedom - 0.5);
    return (estimate){mean, sqrt(variance / values.count * expm1(z2) / z2)};
}

void check_histogram(const double *counts, const double *probabilities, size_t bins,
                     const char *name)
{
    const double least_expected = 20;
    double total = 0;
    for (size_t i = 0; i < bins; i++)
        total += counts[i];

    double chi2 = 0, freedom = -1, seen = 0, expected = 0, expected_later = total;
    for (size_t i = 0; i < bins; i++) {
        seen += counts[i];
        expected += total * probabilities[i];
        expected_later -= total * probabilities[i];
        if (i + 1 < bins && fmin(expected, expected_later) < least_expected) continue;
        chi2 += (seen - expected) * (seen - expected) / expected;
        freedom++;
        seen = expected = 0;
    }
    CHECK(freedom >= 1, "%s: %g counts are too few to judge", name, total);

    /* The cube root of chi-square is close to normal (Wilson and Hilferty). */
    double variance = 2 / (9 * freedom);
    double z = (cbrt(chi2 / freedom) - 1 + variance) / sqrt(variance);
    CHECK(z <= TOLERANCE_SE, "%s: chi-square is %.1f for %g degrees of freedom", name, chi2,
          freedom);
}

static size_t square_bin(double u)
{
    CHECK(u > -1e-3 && u < 1 + 1e-3, "%g should lie between 0 and 1", u);
    return (size_t)fmin(fmax(u * SQUARE_SIDE, 0), SQUARE_SIDE - 1);
}

void square_add(unit_square *square, double u, double v)
{
    square->counts[square_bin(u) * SQUARE_SIDE + square_bin(v)]++;
}

void check_uniform(const unit_square *square, const char *name)
{
    enum { BINS = SQUARE_SIDE * SQUARE_SIDE };
    double probabilities[BINS];
    for (size_t i = 0; i < BINS; i++)
        probabilities[i] = 1.0 / BINS;
    check_histogram(square->counts, probabilities, BINS, name);
}

/* Straight lines between knots, with NumPy's arithmetic. `guide` comes from guide.c. */
#include "lookup/kernel/buckets.h"

/* A sweep's cost for each knot is repaid only over many slots. */
#define SWEPT_KNOTS (SLOTS / 16)

/* From whichever of the two tables is not empty. */
FUNCTION void load_reals(CONTEXT, block b, double *x)
{
    if (LEN(real64)) {
        /* gcc makes a plain copy a string instruction, which is slow on some cores. */
        SLOTS_OF (k, b)
            x[k] = AT(real64, ENTRY_AT(b, k)) + 0.0;
    } else {
        SLOTS_OF (k, b)
            x[k] = AT(real32, ENTRY_AT(b, k));
    }
}

FUNCTION double slope_of(double x0, double x1, double y0, double y1)
{
    return (y1 - y0) / (x1 - x0);
}

/* If the slots span few knots, as sorted ones do, each segment in turn goes over them all, which
 * takes no search and no scattered read. It gives up if that makes a NaN. */
FUNCTION bool sweep(CONTEXT, block b, const double *x, const int *bucket, double *y)
{
    int least = (int)ARG(buckets) - 1, most = 0, last = (int)LEN(xp) - 1;
    SLOTS_OF (k, b) {
        least = bucket[k] < least ? bucket[k] : least;
        most = bucket[k] > most ? bucket[k] : most;
    }
    int first = (int)AT(guide, least) - 1, end = (int)AT(guide, most + 1);
    if (end - first > SWEPT_KNOTS) return false;
    first = first < 0 ? 0 : first;
    SLOTS_OF (k, b)
        y[k] = AT(fp, first);
    for (int i = first; i < end; i++) {
        int j = i < last ? i + 1 : last;
        double x0 = AT(xp, i), y0 = AT(fp, i);
        double slope = i < last ? slope_of(x0, AT(xp, j), y0, AT(fp, j)) : 0;
        SLOTS_OF (k, b) {
            double before = x[k] == x0 ? y0 : y[k];
            y[k] = x[k] > x0 ? slope * (x[k] - x0) + y0 : before;
        }
    }
    long nans = 0;
    SLOTS_OF (k, b)
        /* NOLINTNEXTLINE(misc-redundant-expression): a test for NaN that vectorises. */
        nans |= y[k] != y[k];
    return !nans;
}

/* Turns each bucket into the count of knots up to x. The slots search in step, so that no read
 * waits for another. */
FUNCTION void count_knots(CONTEXT, block b, const double *x, int *count)
{
    int reach = 0, knots = (int)LEN(xp);
    SLOTS_OF (k, b) {
        int bucket = count[k];
        count[k] = (int)AT(guide, bucket);
        int within = (int)AT(guide, bucket + 1) - count[k];
        reach = within > reach ? within : reach;
    }
    for (int stride = (int)first_stride(reach); stride; stride /= 2) {
        SLOTS_OF (k, b) {
            int next = stride < knots - count[k] ? count[k] + stride : knots;
            count[k] = AT(xp, next - 1) <= x[k] ? next : count[k];
        }
    }
}

/* An infinite value makes a NaN from one end of its segment, but may not from the other. */
FUNCTION double on_segment(double x, double x0, double x1, double y0, double y1)
{
    double slope = slope_of(x0, x1, y0, y1);
    double y = slope * (x - x0) + y0, other = slope * (x - x1) + y1;
    y = y == y ? y : other;
    return ((x == x0) | ((y != y) & (y0 == y1))) ? y0 : y;
}

FUNCTION void search(CONTEXT, block b, const double *x, int *count, double *y)
{
    int last = (int)LEN(xp) - 1;
    count_knots(ctx, b, x, count);
    SLOTS_OF (k, b) {
        int i = count[k] > 1 ? count[k] - 1 : 0, j = i < last ? i + 1 : last;
        y[k] = on_segment(x[k], AT(xp, i), AT(xp, j), AT(fp, i), AT(fp, j));
    }
}

FUNCTION void store_with_ends(CONTEXT, block b, const double *x, const double *y)
{
    uint last = LEN(xp) - 1;
    double start = AT(xp, 0), end = AT(xp, last);
    double left = ARG(own_left) ? ARG(left) : AT(fp, 0);
    double right = ARG(own_right) ? ARG(right) : AT(fp, last);
    SLOTS_OF (k, b) {
        /* NumPy passes a NaN on, except with one knot, where it gives that knot's value. */
        /* NOLINTNEXTLINE(misc-redundant-expression): a test for NaN that vectorises. */
        double inside = ((x[k] != x[k]) & (last > 0)) ? x[k] : y[k];
        inside = x[k] < start ? left : inside;
        SET(out, ENTRY_AT(b, k), x[k] > end ? right : inside);
    }
}

/* clang-format off */
KERNEL(interp, TABLE(float, real32), TABLE(double, real64), TABLE(double, xp), TABLE(double, fp),
       TABLE(uint, guide), VALUE(uint, buckets), VALUE(int, own_left), VALUE(int, own_right),
       VALUE(double, left), VALUE(double, right), OUT(double, out))
/* clang-format on */
{
    block b = block_of(ITEM, LEN(out));
    ruler r = ruler_of(ctx);
    double x[SLOTS], y[SLOTS];
    int bucket[SLOTS];
    load_reals(ctx, b, x);
    SLOTS_OF (k, b)
        bucket[k] = bucket_of(r, x[k]);
    if (!SWEPT_KNOTS || !sweep(ctx, b, x, bucket, y)) search(ctx, b, x, bucket, y);
    store_with_ends(ctx, b, x, y);
}

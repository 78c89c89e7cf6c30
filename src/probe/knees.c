/* Past a cache's size the share of misses is 1 - cache / size, so the cost rises steeply and then
 * ever less. A climb that steepens again has therefore met the next cache's limit. */
#include "probe/knees.h"

#include <math.h>

constexpr double least_step = 1.12;
constexpr double least_climb = 1.4;

/* A point that is out of line with both its neighbours is noise. */
static double smoothed(const lf_probe_curve *curve, size_t i)
{
    const lf_probe_point *p = &curve->points[i];
    if (!i || i + 1 == curve->point_count) return p->ps;
    return fmin(fmax(p->ps, fmin(p[-1].ps, p[1].ps)), fmax(p[-1].ps, p[1].ps));
}

/* A larger table is never cheaper, so a later, lower cost is the truer one. */
static void lower_envelope(const lf_probe_curve *curve, double *ps)
{
    double least = INFINITY;
    for (size_t i = curve->point_count; i--;)
        ps[i] = least = fmin(least, smoothed(curve, i));
}

static size_t end_of_climb(const double *ps, size_t start, size_t count)
{
    size_t end = start;
    bool easing = false;
    for (double last_step = 0; end + 1 < count; end++) {
        double step = ps[end + 1] / ps[end];
        if (step < least_step || (easing && step > least_step * last_step)) break;
        easing |= step < last_step;
        last_step = step;
    }
    return end;
}

void probe_find_knees(lf_probe_curve *curve)
{
    double ps[LF_PROBE_MOST_POINTS];
    lower_envelope(curve, ps);
    curve->knee_count = 0;
    for (size_t start = 0; start + 1 < curve->point_count;) {
        size_t end = end_of_climb(ps, start, curve->point_count);
        const lf_probe_point *foot = &curve->points[start], *top = &curve->points[end];
        if (ps[end] >= least_climb * ps[start] &&
            top->low_ps > fmin(foot->high_ps, least_climb * ps[start]))
            curve->knees[curve->knee_count++] = (lf_probe_knee){foot->x, ps[start], ps[end]};
        start = end > start ? end : start + 1;
    }
}

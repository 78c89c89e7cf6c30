#include "formats/chart_ruler.h"

#include "base/error.h"

#include <math.h>

/* Within these, no arithmetic on the range overflows. */
constexpr double LARGEST = 1e100;
constexpr double SMALLEST = 1e-100;

ruler ruler_begin(chart_scale scale, double from, double to)
{
    bool linear = scale == CHART_LINEAR;
    return (ruler){scale, .low = linear ? 0 : INFINITY, .high = 0, .from = from, .to = to};
}

bool ruler_can_show(const ruler *r, double value)
{
    return fabs(value) < LARGEST && (r->scale == CHART_LINEAR || value > SMALLEST);
}

void ruler_include(ruler *r, double value)
{
    if (!ruler_can_show(r, value)) return;
    r->low = fmin(r->low, value);
    r->high = fmax(r->high, value);
}

static void add_tick(ruler *r, double value)
{
    if (r->tick_count < RULER_MOST_TICKS) r->ticks[r->tick_count++] = value;
}

/* Number `index` of 1, 2, 5, 10, 20 and so on, in either direction. */
static double round_number(int index)
{
    int decade = (int)floor(index / 3.0);
    return (double[]){1, 2, 5}[index - 3 * decade] * pow(10, decade);
}

/* The index of the first round number that is not below `value`. */
static int round_up(double value)
{
    int index = 3 * (int)floor(log10(value));
    while (round_number(index) < value)
        index++;
    return index;
}

static void tick_evenly(ruler *r)
{
    if (r->high - r->low < SMALLEST) r->high = 1;
    double step = round_number(round_up((r->high - r->low) / 7));
    for (int i = (int)floor(r->low / step), last = (int)ceil(r->high / step); i <= last; i++)
        add_tick(r, i * step);
}

static void tick_powers(ruler *r, double base, int first, int last)
{
    if (first == last) last++;
    int stride = (last - first + RULER_MOST_TICKS - 2) / (RULER_MOST_TICKS - 1);
    for (int power = first; power < last + stride; power += stride)
        add_tick(r, pow(base, power));
}

static void tick_decades(ruler *r)
{
    int first = round_up(r->low), last = round_up(r->high);
    if (round_number(first) > r->low || first == last) first--;
    if (last - first >= RULER_MOST_TICKS - 2) {
        tick_powers(r, 10, (int)floor(log10(r->low)), (int)ceil(log10(r->high)));
        return;
    }
    for (int index = first; index <= last; index++)
        add_tick(r, round_number(index));
}

void ruler_finish(ruler *r)
{
    if (r->low > r->high) r->low = r->high = 1;
    if (r->scale == CHART_LINEAR)
        tick_evenly(r);
    else if (r->scale == CHART_LOG)
        tick_decades(r);
    else
        tick_powers(r, 2, (int)floor(log2(r->low)), (int)ceil(log2(r->high)));
    r->low = r->ticks[0];
    r->high = r->ticks[r->tick_count - 1];
}

double ruler_place(const ruler *r, double value)
{
    double share = r->scale == CHART_LINEAR ? (value - r->low) / (r->high - r->low)
                                            : log(value / r->low) / log(r->high / r->low);
    return r->from + share * (r->to - r->from);
}

ruler_text ruler_label(const ruler *r, double tick)
{
    static const char *const suffixes[][5] = {
        [CHART_LINEAR] = {"", "k", "M", "G", "T"},
        [CHART_LOG] = {"", "k", "M", "G", "T"},
        [CHART_LOG2] = {"", "K", "M", "G", "T"},
        [CHART_BYTES] = {" B", " KiB", " MiB", " GiB", " TiB"},
    };
    double unit = r->scale >= CHART_LOG2 ? 1024 : 1000;
    size_t power = 0;
    if (r->scale == CHART_BYTES || fabs(tick) >= 1e4 || (r->scale == CHART_LINEAR && r->high > 1e4))
        for (; fabs(tick) >= unit && power + 1 < COUNT(suffixes[0]); power++)
            tick /= unit;
    ruler_text out;
    snprintf(out.text, sizeof out.text, "%g%s", tick, suffixes[r->scale][power]);
    return out;
}

/* A chart's axis: its range, its ticks and their labels. */
#ifndef FORMATS_CHART_RULER_H
#define FORMATS_CHART_RULER_H

#include "formats/chart.h"

enum { RULER_MOST_TICKS = 12 };

typedef struct ruler {
    chart_scale scale;
    double low, high; /* In values. */
    double from, to;  /* In pixels. */
    double ticks[RULER_MOST_TICKS];
    size_t tick_count;
} ruler;

typedef struct ruler_text {
    char text[32];
} ruler_text;

/* Begin, include every value, finish, and then place them. */
ruler ruler_begin(chart_scale scale, double from, double to);
void ruler_include(ruler *r, double value);
void ruler_finish(ruler *r);

bool ruler_can_show(const ruler *r, double value);
double ruler_place(const ruler *r, double value);
ruler_text ruler_label(const ruler *r, double tick);

#endif

/* Charts as SVG: a column of panels, each of horizontal bars or of lines. */
#ifndef FORMATS_CHART_H
#define FORMATS_CHART_H

#include <stddef.h>
#include <stdio.h>

/* Any text may be nullptr, and may hold any bytes. What is too long for its place is cut short. */

typedef enum chart_scale {
    CHART_LINEAR, /* Includes 0. */
    CHART_LOG,
    CHART_LOG2,  /* Ticks at powers of two: 1, 32, 4096, 64K. */
    CHART_BYTES, /* The same, as 512 B or 64 KiB. */
} chart_scale;

typedef struct chart_axis {
    const char *title;
    chart_scale scale;
} chart_axis;

/* A value that its axis cannot show, such as NaN, leaves a gap. */
typedef struct chart_value {
    double middle;
    double low, high; /* The ends of a whisker. There is none if they are equal. */
} chart_value;

typedef struct chart_bar {
    const char *label;
    chart_value value;
    const char *note; /* Follows the number: "3.1x", or why a bar is missing. */
    bool highlight;
} chart_bar;

typedef struct chart_point {
    double x;
    chart_value y;
} chart_point;

typedef struct chart_series {
    const char *label;
    const chart_point *points; /* Joined in this order. */
    size_t count;
} chart_series;

/* It has bars, which lie along `x`, or else series. */
typedef struct chart_panel {
    const char *title;
    chart_axis x, y;
    const chart_bar *bars;
    size_t bar_count;
    const chart_series *series;
    size_t series_count;
} chart_panel;

typedef struct chart {
    const char *title, *subtitle;
    const chart_panel *panels;
    size_t panel_count;
} chart;

/* Errors of the stream are left for whoever closes it. */
void chart_write(FILE *stream, const chart *picture);

#endif

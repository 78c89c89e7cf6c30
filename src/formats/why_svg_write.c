/* A panel for each knob: bars, or lines against the number of items or the size that is swept. */
#include "base/error.h"
#include "formats/chart.h"
#include "formats/why_write.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CHOICES = 32 };

typedef struct panel_room {
    chart_bar bars[MOST_CHOICES];
    char notes[MOST_CHOICES][16];
    chart_series series[MOST_CHOICES];
    chart_point points[MOST_CHOICES][MOST_SWEEP_SIZES];
} panel_room;

static chart_value value_of(const lf_timing *t)
{
    return t ? (chart_value){t->ms, t->ms - t->spread_ms, t->ms + t->spread_ms}
             : (chart_value){NAN, NAN, NAN};
}

static void draw_bars(const lf_ranking *r, panel_room *room, chart_panel *panel)
{
    const lf_timing *best = ranking_best(r);
    panel->x = (chart_axis){"ms", CHART_LINEAR};
    panel->bars = room->bars;
    for (size_t i = 0; i < r->timing_count && i < MOST_CHOICES; i++) {
        const lf_timing *t = &r->timings[i];
        if (best && t != best)
            snprintf(room->notes[i], sizeof room->notes[i], "%.2fx", t->ms / best->ms);
        room->bars[panel->bar_count++] = (chart_bar){
            t->choice, value_of(t), *t->skipped ? t->skipped : room->notes[i], t == best};
    }
}

static void draw_by_items(const lf_ranking *r, panel_room *room, chart_panel *panel)
{
    size_t columns = ranking_columns(r);
    panel->x = (chart_axis){"items for each thread", CHART_LOG2};
    for (const lf_timing *row = r->timings; row < r->timings + r->timing_count; row += columns) {
        if (*ranking_best_of(r, row->choice)->skipped || panel->series_count == MOST_CHOICES)
            continue;
        chart_point *points = room->points[panel->series_count];
        for (size_t i = 0; i < columns; i++)
            points[i] = (chart_point){row[i].items, value_of(&row[i])};
        room->series[panel->series_count++] = (chart_series){row->choice, points, columns};
    }
}

static void draw_by_size(const why_results *results, const char *knob, panel_room *room,
                         chart_panel *panel)
{
    const char *choices[MOST_CHOICES];
    panel->x = (chart_axis){"N", CHART_LOG};
    panel->series_count = sweep_choices(results, knob, choices, MOST_CHOICES);
    for (size_t c = 0; c < panel->series_count; c++) {
        for (size_t i = 0; i < results->count; i++) {
            const lf_timing *t =
                ranking_best_of(why_ranking_of(results->each[i], knob), choices[c]);
            room->points[c][i] = (chart_point){results->sizes[i], value_of(t)};
        }
        room->series[c] = (chart_series){choices[c], room->points[c], results->count};
    }
}

lf_status why_write_svg(FILE *stream, void *user, lf_error *err)
{
    const why_results *results = user;
    const lf_why *why = results->each[0];
    chart_panel *panels = calloc(why->ranking_count + 1, sizeof *panels);
    panel_room *rooms = calloc(why->ranking_count + 1, sizeof *rooms);
    for (size_t i = 0; panels && rooms && i < why->ranking_count; i++) {
        const lf_ranking *r = &why->rankings[i];
        panels[i].title = r->knob;
        if (results->swept || ranking_columns(r) > 1)
            panels[i] = (chart_panel){r->knob, .y = {"ms", CHART_LOG}, .series = rooms[i].series};
        if (results->swept)
            draw_by_size(results, r->knob, &rooms[i], &panels[i]);
        else
            (panels[i].series ? draw_by_items : draw_bars)(r, &rooms[i], &panels[i]);
    }
    bool drawn = panels && rooms;
    const char *device = lf_device_describe(results->device)->name;
    if (drawn) chart_write(stream, &(chart){results->subject, device, panels, why->ranking_count});
    free(panels);
    free(rooms);
    return drawn ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for the chart");
}

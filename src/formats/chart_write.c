#include "formats/chart.h"

#include "base/error.h"
#include "formats/chart_ruler.h"
#include "formats/utf8.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* In pixels. */
enum {
    WIDTH = 880,
    MARGIN = 24,
    TITLE_HEIGHT = 36,
    AXIS_HEIGHT = 64,
    ROW_HEIGHT = 24,
    BAR_HEIGHT = 14,
    PLOT_HEIGHT = 264,
    PLOT_LEFT = 88,
    KEY_WIDTH = 34,
    GAP = 8,
};

#define INK "#1f2933"
#define FAINT_INK "#616e7c"

/* Okabe and Ito's colours, which stay distinct under colour blindness, less their yellow. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#3e4c59"};
static const char *const dashes[] = {"none", "7 4", "2 3"};

typedef struct font {
    double size;
    const char *attributes;
} font;

static const font HEADING = {18, "font-weight='bold'"}, PANEL_HEADING = {14, "font-weight='bold'"},
                  PLAIN = {12, ""}, FAINT = {12, "fill='" FAINT_INK "'"};

/* The viewer chooses the font, so widths are a generous guess. */
constexpr double LETTER_WIDTH = 0.6;

static bool starts_letter(char byte)
{
    return (byte & 0xc0) != 0x80;
}

static double text_width(const char *text, font f)
{
    size_t letters = 0;
    for (; text && *text; text++)
        letters += starts_letter(*text);
    return LETTER_WIDTH * f.size * (double)letters;
}

static void put_escaped(FILE *out, const char *raw, size_t most_letters)
{
    char text[1024];
    snprintf(text, sizeof text, "%s", raw);
    utf8_mask_errors(text);
    for (const char *c = text; *c; c++) {
        if (starts_letter(*c) && !most_letters--) break;
        bool forbidden = !strncmp(c, "\xef\xbf\xbe", 3) || !strncmp(c, "\xef\xbf\xbf", 3);
        c += forbidden ? 2 : 0;
        if (strchr("<>&", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(forbidden || (unsigned char)*c < ' ' ? ' ' : *c, out);
    }
}

/* `y` is the middle of the line, and `anchor` is "start", "middle" or "end". */
static void draw_text(FILE *out, double x, double y, const char *anchor, font f, double room,
                      const char *text)
{
    if (!text) return;
    bool cut = text_width(text, f) > room + 1;
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s' font-size='%g' %s>", x,
            y + 0.35 * f.size, anchor, f.size, f.attributes);
    put_escaped(out, text, cut ? (size_t)fmax(room / (LETTER_WIDTH * f.size) - 1, 0) : SIZE_MAX);
    fputs(cut ? "&#8230;</text>\n" : "</text>\n", out);
}

static void draw_rule(FILE *out, double x0, double y0, double x1, double y1, bool strong)
{
    fprintf(out, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", floor(x0) + 0.5, floor(y0) + 0.5,
            floor(x1) + 0.5, floor(y1) + 0.5, strong ? "#9aa5b1" : "#e4e7eb");
}

static void draw_x_axis(FILE *out, const ruler *x, const char *title, double top, double bottom)
{
    for (size_t i = 0; i < x->tick_count; i++) {
        double at = ruler_place(x, x->ticks[i]);
        draw_rule(out, at, top, at, bottom, i == 0);
        draw_text(out, at, bottom + 14, "middle", FAINT, WIDTH, ruler_label(x, x->ticks[i]).text);
    }
    draw_text(out, (x->from + x->to) / 2, bottom + 36, "middle", PLAIN, x->to - x->from, title);
}

static void draw_y_axis(FILE *out, const ruler *y, const char *title, double left, double right)
{
    for (size_t i = 0; i < y->tick_count; i++) {
        double at = ruler_place(y, y->ticks[i]);
        draw_rule(out, left, at, right, at, i == 0);
        draw_text(out, left - GAP, at, "end", FAINT, WIDTH, ruler_label(y, y->ticks[i]).text);
    }
    fprintf(out, "<g transform='translate(%d %.1f) rotate(-90)'>\n", MARGIN + 4,
            (y->from + y->to) / 2);
    draw_text(out, 0, 0, "middle", PLAIN, y->from - y->to + 2 * MARGIN, title);
    fputs("</g>\n", out);
}

static bool has_whisker(const ruler *r, chart_value value)
{
    return value.low < value.high && ruler_can_show(r, value.low) && ruler_can_show(r, value.high);
}

static void include_value(ruler *r, chart_value value)
{
    ruler_include(r, value.middle);
    if (!has_whisker(r, value)) return;
    ruler_include(r, value.low);
    ruler_include(r, value.high);
}

typedef struct caption {
    char text[256];
} caption;

static caption bar_caption(const chart_bar *bar)
{
    caption out = {""};
    double value = bar->value.middle;
    if (isfinite(value)) {
        bool whole = fabs(value) >= 999.5 && fabs(value) < 1e9;
        snprintf(out.text, sizeof out.text, whole ? "%.0f" : "%.3g", value);
    }
    size_t used = strlen(out.text);
    if (bar->note && *bar->note)
        snprintf(out.text + used, sizeof out.text - used, "%s%s", used ? " \xc2\xb7 " : "",
                 bar->note);
    return out;
}

static void draw_bar(FILE *out, const ruler *x, const chart_bar *bar, double y)
{
    double base = x->scale == CHART_LINEAR ? ruler_place(x, 0) : x->from, end = base;
    bool shown = ruler_can_show(x, bar->value.middle);
    if (shown) {
        double tip = ruler_place(x, bar->value.middle);
        fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%d' rx='2' fill='%s'/>\n",
                fmin(base, tip), y - BAR_HEIGHT / 2.0, fmax(fabs(tip - base), 1), BAR_HEIGHT,
                bar->highlight ? "#2b8fd0" : "#b8c7d6");
        end = fmax(base, tip);
    }
    if (shown && has_whisker(x, bar->value)) {
        double low = ruler_place(x, bar->value.low), high = ruler_place(x, bar->value.high);
        fprintf(out, "<path d='M%.1f %.1fv8m0 -4H%.1fm0 -4v8' fill='none' stroke='" INK "'/>\n",
                low, y - 4, high);
        end = fmax(end, high);
    }
    font f = shown ? PLAIN : FAINT;
    draw_text(out, x->from - GAP, y, "end", f, x->from - GAP - MARGIN, bar->label);
    draw_text(out, end + GAP, y, "start", f, WIDTH - MARGIN - end - GAP, bar_caption(bar).text);
}

static void draw_bars(FILE *out, const chart_panel *panel, double top, double bottom)
{
    const chart_bar *bars = panel->bars, *end = bars + panel->bar_count;
    double labels = 0, captions = 0;
    for (const chart_bar *bar = bars; bar < end; bar++) {
        labels = fmax(labels, text_width(bar->label, PLAIN));
        if (isfinite(bar->value.middle))
            captions = fmax(captions, text_width(bar_caption(bar).text, PLAIN));
    }
    ruler x = ruler_begin(panel->x.scale, MARGIN + GAP + fmin(labels, 0.42 * WIDTH),
                          WIDTH - MARGIN - GAP - fmin(captions, 0.2 * WIDTH));
    for (const chart_bar *bar = bars; bar < end; bar++) {
        include_value(&x, bar->value);
        /* On a logarithmic axis, the shortest bar would otherwise have no length. */
        ruler_include(&x, 0.8 * bar->value.middle);
    }
    ruler_finish(&x);
    draw_x_axis(out, &x, panel->x.title, top, bottom);
    for (size_t i = 0; i < panel->bar_count; i++)
        draw_bar(out, &x, &bars[i], top + ROW_HEIGHT * ((double)i + 0.5));
}

static bool can_show_point(const ruler *x, const ruler *y, const chart_point *point)
{
    return ruler_can_show(x, point->x) && ruler_can_show(y, point->y.middle);
}

static void end_line(FILE *out, size_t index)
{
    fprintf(out, "' fill='none' stroke-width='2' stroke-dasharray='%s'/>\n",
            dashes[index / COUNT(colours) % COUNT(dashes)]);
}

static void draw_series(FILE *out, const ruler *x, const ruler *y, const chart_series *series,
                        size_t index)
{
    fputs("<path d='", out);
    bool joined = false;
    for (size_t i = 0; i < series->count; i++) {
        const chart_point *p = &series->points[i];
        if (can_show_point(x, y, p))
            fprintf(out, "%c%.1f %.1f", joined ? 'L' : 'M', ruler_place(x, p->x),
                    ruler_place(y, p->y.middle));
        joined = can_show_point(x, y, p);
    }
    end_line(out, index);
    for (size_t i = 0; i < series->count; i++) {
        const chart_point *p = &series->points[i];
        if (!can_show_point(x, y, p)) continue;
        double at = ruler_place(x, p->x);
        fprintf(out, "<circle cx='%.1f' cy='%.1f' r='2.5'/>\n", at, ruler_place(y, p->y.middle));
        if (has_whisker(y, p->y))
            fprintf(out, "<path d='M%.1f %.1fh6m-3 0V%.1fm-3 0h6' fill='none'/>\n", at - 3,
                    ruler_place(y, p->y.low), ruler_place(y, p->y.high));
    }
}

static void draw_lines(FILE *out, const chart_panel *panel, double top, double bottom)
{
    double labels = 0;
    for (size_t i = 0; i < panel->series_count; i++)
        labels = fmax(labels, text_width(panel->series[i].label, PLAIN));
    labels = fmin(labels, 0.3 * WIDTH);
    double legend = WIDTH - MARGIN - (labels ? labels + KEY_WIDTH : 0);
    ruler x = ruler_begin(panel->x.scale, PLOT_LEFT, legend - MARGIN);
    ruler y = ruler_begin(panel->y.scale, bottom, top);
    for (size_t i = 0; i < panel->series_count; i++)
        for (size_t k = 0; k < panel->series[i].count; k++) {
            ruler_include(&x, panel->series[i].points[k].x);
            include_value(&y, panel->series[i].points[k].y);
        }
    ruler_finish(&x);
    ruler_finish(&y);
    draw_x_axis(out, &x, panel->x.title, top, bottom);
    draw_y_axis(out, &y, panel->y.title, x.from, x.to);

    for (size_t i = 0; i < panel->series_count; i++) {
        const char *colour = colours[i % COUNT(colours)];
        double row = top + ROW_HEIGHT * ((double)i + 0.5);
        fprintf(out, "<g stroke='%s' fill='%s' stroke-linejoin='round'>\n", colour, colour);
        draw_series(out, &x, &y, &panel->series[i], i);
        if (panel->series[i].label) {
            fprintf(out, "<path d='M%.1f %.1fh%d", legend, row, KEY_WIDTH - GAP);
            end_line(out, i);
        }
        fputs("</g>\n", out);
        draw_text(out, legend + KEY_WIDTH, row, "start", PLAIN, labels, panel->series[i].label);
    }
}

static double title_height(const chart_panel *panel)
{
    return panel->title ? TITLE_HEIGHT : GAP;
}

static double plot_height(const chart_panel *panel)
{
    if (panel->bar_count) return ROW_HEIGHT * (double)panel->bar_count;
    return fmax(PLOT_HEIGHT, ROW_HEIGHT * (double)panel->series_count);
}

static double panel_height(const chart_panel *panel)
{
    return title_height(panel) + plot_height(panel) + AXIS_HEIGHT;
}

static void draw_panel(FILE *out, const chart_panel *panel, double top)
{
    draw_text(out, MARGIN, top + 12, "start", PANEL_HEADING, WIDTH - 2 * MARGIN, panel->title);
    top += title_height(panel);
    (panel->bar_count ? draw_bars : draw_lines)(out, panel, top, top + plot_height(panel));
}

void chart_write(FILE *stream, const chart *picture)
{
    double subtitle = MARGIN + (picture->title ? 32 : 0);
    double top = subtitle + (picture->subtitle ? 24 : 0), height = top;
    for (size_t i = 0; i < picture->panel_count; i++)
        height += panel_height(&picture->panels[i]);
    fprintf(
        stream,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f' viewBox='0 0 %d %.0f' "
        "font-family='Helvetica, Arial, sans-serif' fill='" INK "'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n",
        WIDTH, height, WIDTH, height);
    draw_text(stream, MARGIN, MARGIN + 8, "start", HEADING, WIDTH - 2 * MARGIN, picture->title);
    draw_text(stream, MARGIN, subtitle, "start", FAINT, WIDTH - 2 * MARGIN, picture->subtitle);
    for (size_t i = 0; i < picture->panel_count; i++) {
        draw_panel(stream, &picture->panels[i], top);
        top += panel_height(&picture->panels[i]);
    }
    fputs("</svg>\n", stream);
}

/* What `lightfast probe` prints. */
#include "cli/cli.h"
#include "cli/probe.h"

#include <inttypes.h>
#include <math.h>

enum { X_WIDTH = 10, COST_WIDTH = 9, SPREAD_WIDTH = 5 };

typedef struct short_text {
    char text[32];
} short_text;

static short_text name_x(const lf_probe_section *section, uint64_t x)
{
    static const char *const units[] = {" B", " KiB", " MiB"};
    bool bytes = section->part == LF_PROBE_SIZES;
    int unit = bytes ? (x >= 1 << 10) + (x >= 1 << 20) : 0;
    short_text name;
    snprintf(name.text, sizeof name.text, "%" PRIu64 "%s", x >> 10 * unit,
             bytes ? units[unit] : "");
    return name;
}

/* Three digits or more, and no exponent. */
static short_text name_cost(double ps)
{
    short_text name;
    snprintf(name.text, sizeof name.text, "%.*f", (ps < 100) + (ps < 10) + (ps < 1), ps);
    return name;
}

static void print_cell(FILE *out, const lf_probe_curve *curve, size_t row)
{
    const lf_probe_point *p = &curve->points[row];
    if (row >= curve->point_count)
        fprintf(out, " %*s%*s", COST_WIDTH, "-", SPREAD_WIDTH, "");
    else
        fprintf(out, " %*s%c%3.0f%%", COST_WIDTH, name_cost(p->ps).text, p->partly_idle ? '*' : ' ',
                fmin(999, 50 * (p->high_ps - p->low_ps) / p->ps));
}

static void print_grid(FILE *out, const lf_probe_section *section)
{
    const lf_probe_curve *first = section->curves, *end = first + section->curve_count;
    const lf_probe_curve *longest = first;
    fprintf(out, "%*s", X_WIDTH, section->x_name);
    for (const lf_probe_curve *c = first; c < end; c++) {
        if (c->point_count) fprintf(out, " %*s%*s", COST_WIDTH, c->placement, SPREAD_WIDTH, "");
        if (c->point_count > longest->point_count) longest = c;
    }
    for (size_t row = 0; row < longest->point_count; row++) {
        fprintf(out, "\n%*s", X_WIDTH, name_x(section, longest->points[row].x).text);
        for (const lf_probe_curve *c = first; c < end; c++)
            if (c->point_count) print_cell(out, c, row);
    }
    fputc('\n', out);
}

static void print_notes(FILE *out, const lf_probe_section *section, const lf_probe_curve *c)
{
    for (const lf_probe_knee *k = c->knees; k < c->knees + c->knee_count; k++)
        fprintf(out, "  %s has a knee at %s: the cost climbs from %s to %s\n", c->placement,
                name_x(section, k->bytes).text, name_cost(k->before_ps).text,
                name_cost(k->after_ps).text);
    if (!*c->skipped) return;
    if (c->point_count)
        fprintf(out, "  %s ends at %s: ", c->placement,
                name_x(section, c->points[c->point_count - 1].x).text);
    else
        fprintf(out, "  %s is skipped: ", c->placement);
    print_text(out, c->skipped);
    fputc('\n', out);
}

static void print_section(FILE *out, const lf_probe_section *section)
{
    if (section->skipped) {
        fprintf(out, "\n%s\n  Skipped: %s\n", section->title, section->skipped);
        return;
    }
    fprintf(out, "\n%s (ps per %s)\n", section->title, section->access);
    print_grid(out, section);
    bool partly_idle = false;
    for (const lf_probe_curve *c = section->curves; c < section->curves + section->curve_count;
         c++) {
        print_notes(out, section, c);
        for (size_t i = 0; i < c->point_count; i++)
            partly_idle |= c->points[i].partly_idle;
    }
    if (partly_idle)
        fputs("  * so slow that only some of the device's threads were given work\n", out);
}

/* Whether a quarter of the points or more have quartiles that are far apart. */
static bool is_noisy(const lf_probe_result *result)
{
    size_t all = 0, wide = 0;
    for (size_t s = 0; s < result->section_count; s++) {
        for (size_t c = 0; c < result->sections[s].curve_count; c++) {
            const lf_probe_curve *curve = &result->sections[s].curves[c];
            all += curve->point_count;
            for (size_t i = 0; i < curve->point_count; i++)
                wide += curve->points[i].high_ps > 1.25 * curve->points[i].low_ps;
        }
    }
    return wide && 4 * wide >= all;
}

void probe_print(FILE *out, const probe_run *run)
{
    const lf_device_info *device = lf_device_describe(run->device);
    print_device_rows(out, run->device);
    print_row(out, "", "%u %s", device->units, device->gpu ? "multiprocessors" : "threads");
    fputs("\nA cost is the device's time divided by the accesses of all its threads. Each is a "
          "median,\n"
          "followed by half the distance between the quartiles.\n",
          out);
    for (size_t i = 0; i < run->result->section_count; i++)
        print_section(out, &run->result->sections[i]);
    if (is_noisy(run->result))
        fputs("\nThe spread is wide, so other work is probably using the device. Distrust the "
              "knees.\n",
              out);
}

#include "cli/cli.h"
#include "cli/why.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { PAGE_WIDTH = 96, MOST_CHOICES = 32 };

/* Lines after the first are indented two more. */
PRINTF_LIKE(3) static void print_paragraph(FILE *out, int indent, const char *format, ...)
{
    char text[1024], *rest = text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int column = fprintf(out, "%*s", indent, "");
    for (const char *word, *gap = ""; (word = strsep(&rest, " ")); gap = " ") {
        if (*gap && column + 1 + (int)strlen(word) > PAGE_WIDTH)
            column = fprintf(out, "\n%*s", indent + 1, "") - 1;
        column += fprintf(out, "%s", gap) + (int)strlen(word);
        print_text(out, word);
    }
    fputc('\n', out);
}

/* Three figures, with no exponent. */
static void print_ms(FILE *out, double ms)
{
    fprintf(out, " %8.*f", ms > 0 ? (int)fmax(0, fmin(6, 2 - floor(log10(ms)))) : 0, ms);
}

static void print_title(FILE *out, const lf_ranking *r)
{
    const lf_access *a = &r->access;
    bool large = a->span_bytes >= 1024;
    fputc('\n', out);
    if (!a->per_item) {
        fprintf(out, "%s\n", r->knob);
        return;
    }
    print_paragraph(
        out, 0, "%s: %.4g access%s for each item, over %.0f %s; %s%.1f distinct in a warp", r->knob,
        a->per_item, a->per_item == 1 ? "" : "es", (double)a->span_bytes / (large ? 1024 : 1),
        large ? "KiB" : "bytes", a->diverged ? "an estimated " : "", a->addresses);
}

static int widest_choice(const lf_ranking *r)
{
    size_t width = 8;
    for (size_t i = 0; i < r->timing_count; i++)
        if (strlen(r->timings[i].choice) > width) width = strlen(r->timings[i].choice);
    return (int)width;
}

static void print_details(FILE *out, const lf_timing *t, const lf_timing *best)
{
    if (best) fprintf(out, " %6.2fx", t->ms / best->ms);
    if (t->registers >= 0)
        fprintf(out, "  %d registers, %d threads resident", t->registers, t->resident_threads);
    if (t->spilled_bytes > 0) fprintf(out, ", %d bytes spilled", t->spilled_bytes);
    if (t->cut_short) fputs("  (from fewer items)", out);
    if (t->for_comparison) fputs("  (for comparison)", out);
}

static void print_table(FILE *out, const lf_ranking *r)
{
    size_t columns = ranking_columns(r);
    int width = widest_choice(r);
    fprintf(out, "  %-*s", width, columns > 1 ? "items:" : "");
    for (size_t i = 0; columns > 1 && i < columns; i++)
        fprintf(out, " %8u%*s", r->timings[i].items, i + 1 < columns ? 5 : 0, "");
    fputs(columns > 1 ? "\n" : "       ms\n", out);
    for (const lf_timing *row = r->timings; row < r->timings + r->timing_count; row += columns) {
        const lf_timing *best = ranking_best_of(r, row->choice);
        if (*best->skipped) {
            print_paragraph(out, 2, "%-*s  skipped: %s", width, row->choice, row->skipped);
            continue;
        }
        fprintf(out, "  %-*s", width, row->choice);
        for (const lf_timing *t = row; t < row + columns; t++) {
            if (*t->skipped) {
                fprintf(out, " %8s%5s", "-", "");
                continue;
            }
            print_ms(out, t->ms);
            fprintf(out, " ±%2.0f%%", fmin(99, 100 * t->spread_ms / t->ms));
        }
        if (columns == 1) print_details(out, row, ranking_best(r));
        fputc('\n', out);
    }
}

static void print_gap(FILE *out, const lf_ranking *r, const lf_gap *gap)
{
    char when[40] = "";
    if (ranking_columns(r) > 1) snprintf(when, sizeof when, " at items=%u", gap->slow->items);
    const lf_experiment *cause = gap->explanation;
    double ratio = gap->slow->ms / gap->fast->ms;
    if (cause)
        print_paragraph(
            out, 2, "%s=%s is %.2fx slower than %s%s: %s; %s, the gap falls from %.2fx to %.2fx.",
            r->knob, gap->slow->choice, ratio, gap->fast->choice, when, cause->suspicion,
            cause->change, cause->before, cause->after);
    else
        print_paragraph(out, 2, "%s=%s is %.2fx slower than %s%s: unexplained.", r->knob,
                        gap->slow->choice, ratio, gap->fast->choice, when);
    for (const lf_experiment *e = gap->experiments; e < gap->experiments + gap->experiment_count;
         e++) {
        if (*e->discarded)
            print_paragraph(out, 4, "Could not test %s: %s.", lf_cause_name(e->cause),
                            e->discarded);
        else if (e != cause)
            print_paragraph(out, 4, "Also tried: %s, it goes from %.2fx to %.2fx.", e->change,
                            e->before, e->after);
    }
}

void why_print_heading(FILE *out, const why_results *results)
{
    print_row(out, "Timing", "%s", results->subject);
    print_device_rows(out, results->device);
    fflush(out);
}

void why_print(FILE *out, const why_results *results, size_t index)
{
    const lf_why *why = results->each[index];
    if (results->swept) fprintf(out, "\n=== N = %.15g\n", results->sizes[index]);
    print_row(out, "Items",
              why->sample_items < why->items ? "%" PRIu64 ", scaled up from a sample of %" PRIu64
                                             : "%" PRIu64,
              why->items, why->sample_items);
    print_row(out, "Best", "%s", *why->best ? why->best : "there is nothing to choose");
    print_row(out, "", "%.4g ms, against %.4g ms untuned", why->best_ms, why->plain_ms);
    size_t arrays = 0;
    for (const lf_ranking *r = why->rankings; r < why->rankings + why->ranking_count; r++) {
        print_title(out, r);
        print_table(out, r);
        for (size_t i = 0; i < r->gap_count; i++)
            print_gap(out, r, &r->gaps[i]);
        arrays += r->is_array;
    }
    if (!why->matters) fputc('\n', out);
    if (!why->matters)
        print_paragraph(out, 0,
                        arrays ? "Here placement does not matter: no array's choice is clearly "
                                 "%.0f%% behind the best."
                               : "Here placement does not matter: no array has a choice.",
                        100 * (LF_LARGE_GAP - 1));
    fflush(out);
}

void why_print_sweep(FILE *out, const why_results *results)
{
    const lf_why *first = results->each[0];
    for (const lf_ranking *r = first->rankings; r < first->rankings + first->ranking_count; r++) {
        const char *choices[MOST_CHOICES];
        size_t count = sweep_choices(results, r->knob, choices, MOST_CHOICES);
        fprintf(out, "\n%s: ms, at its best number of items\n  %-24s", r->knob, "N:");
        for (size_t i = 0; i < results->count; i++)
            fprintf(out, " %8.8g", results->sizes[i]);
        for (size_t c = 0; c < count; c++) {
            fprintf(out, "\n  %-24s", choices[c]);
            for (size_t i = 0; i < results->count; i++) {
                const lf_timing *t =
                    ranking_best_of(why_ranking_of(results->each[i], r->knob), choices[c]);
                if (t && !*t->skipped)
                    print_ms(out, t->ms);
                else
                    fprintf(out, " %8s", "-");
            }
        }
        fputc('\n', out);
    }
}

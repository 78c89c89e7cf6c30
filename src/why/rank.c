/* Times every choice for each knob, and picks the gaps that need explaining. */
#include "why/explain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = MOST_OPTIONS + 4, MOST_COLUMNS = 8, WIDEST_GPU_ITEMS = 64 };

/* A row for each choice of a knob, and a column for each number of items. */
typedef struct sheet {
    rig *rig;
    size_t knob;
    choice rows[MOST_ROWS];
    unsigned columns[MOST_COLUMNS];
    size_t row_count, column_count;
    runner cells[MOST_ROWS * MOST_COLUMNS];
} sheet;

static runner *cell(sheet *s, size_t row, size_t column)
{
    return &s->cells[row * s->column_count + column];
}

static bool is_floor(const sheet *s, size_t row)
{
    const signature *sig = &s->rig->launch->signature;
    return s->knob < sig->count && sig->arguments[s->knob].kind == ARGUMENT_TALLY &&
           s->rows[row].way & TALLY_DROPPED;
}

static bool competes(const sheet *s, size_t row)
{
    return !is_floor(s, row) && !choice_is_for_comparison(s->rig->launch, s->knob, s->rows[row]);
}

static void add_row(sheet *s, choice c)
{
    for (size_t row = 0; row < s->row_count; row++)
        if (choice_same(s->rows[row], c)) return;
    s->rows[s->row_count++] = c;
}

static void choose_rows(sheet *s, const placement *best)
{
    const launch *l = s->rig->launch;
    choice options[MOST_OPTIONS], now = best->of[s->knob];
    size_t count = placement_options(l, best, s->knob, options);
    for (size_t i = 0; i < count; i++)
        if (s->knob != KNOB_GROUP || options[i].way <= l->device->limits.group_size)
            add_row(s, options[i]);
    add_row(s, now);
    if (s->knob >= l->signature.count || l->signature.arguments[s->knob].kind != ARGUMENT_TALLY)
        return;
    add_row(s, (choice){0, 1, l->signature.arguments[s->knob].exact ? choice_window(now) : 0});
    now.way |= TALLY_DROPPED;
    if (!launch_threads(l) || l->source->foreign) add_row(s, now);
}

/* What a scanned table's place is worth depends on how many items share each read. */
static void choose_columns(sheet *s, const placement *best)
{
    const launch *l = s->rig->launch;
    unsigned now = best->of[KNOB_ITEMS].way;
    bool is_table =
        s->knob < l->signature.count && l->signature.arguments[s->knob].kind == ARGUMENT_TABLE;
    bool varies = is_table && placement_knobs(l) & ~s->rig->fixed & KNOB_BIT(KNOB_ITEMS);
    bool scanned = l->split.scanned & KNOB_BIT(s->knob);
    for (unsigned items = 1; varies && items <= WIDEST_GPU_ITEMS; items *= 2)
        if (items == 1 || items == now || (scanned && items > 2))
            s->columns[s->column_count++] = items;
    if (!varies) s->columns[s->column_count++] = now;
}

static void race_sheet(sheet *s, const placement *best)
{
    const launch *l = s->rig->launch;
    for (size_t row = 0; row < s->row_count; row++) {
        for (size_t column = 0; column < s->column_count; column++) {
            placement p = *best;
            p.of[KNOB_ITEMS].way = s->columns[column];
            p = placement_with(l, &p, s->knob, s->rows[row], s->rig->fixed);
            runner *r = cell(s, row, column);
            *r = runner_of(l, &p);
            r->keep = KEEP_ALL;
            r->checked = is_floor(s, row);
        }
    }
    s->rig->race(s->rig, s->cells, s->row_count * s->column_count, true);
}

static runner *fastest_in_column(sheet *s, size_t column)
{
    runner *fastest = nullptr;
    for (size_t row = 0; row < s->row_count; row++) {
        runner *r = cell(s, row, column);
        if (competes(s, row) && !*r->out && (!fastest || r->ms < fastest->ms)) fastest = r;
    }
    return fastest;
}

static double best_in_row(sheet *s, size_t row)
{
    double ms = INFINITY;
    for (size_t column = 0; column < s->column_count; column++)
        if (!*cell(s, row, column)->out) ms = fmin(ms, cell(s, row, column)->ms);
    return ms;
}

static void swap(void *a, void *b, size_t size)
{
    for (char *x = a, *y = b; size--; x++, y++) {
        char held = *x;
        *x = *y;
        *y = held;
    }
}

static void sort_rows(sheet *s)
{
    for (size_t end = 1; end < s->row_count; end++) {
        for (size_t row = end; row && best_in_row(s, row) < best_in_row(s, row - 1); row--) {
            swap(&s->rows[row], &s->rows[row - 1], sizeof *s->rows);
            swap(cell(s, row, 0), cell(s, row - 1, 0), s->column_count * sizeof *s->cells);
        }
    }
}

static lf_timing timing_of(sheet *s, size_t row, size_t column)
{
    const launch *l = s->rig->launch;
    const runner *r = cell(s, row, column);
    const variant *v = &r->variant;
    bool gpu = !*r->out && l->device->kind == DEVICE_CUDA;
    lf_timing t = {
        .items = v->recipe.placement.of[KNOB_ITEMS].way,
        .for_comparison = !competes(s, row),
        .ms = *r->out ? NAN : r->ms,
        .cut_short = !*r->out && s->rig->track && r->size && r->size < s->rig->track->sample.items,
        .spread_ms = *r->out ? NAN : r->spread_ms,
        .registers = gpu ? v->facts.registers : -1,
        .spilled_bytes = gpu ? v->facts.spilled_bytes : -1,
        .resident_threads = gpu ? (int)(variant_lanes(l, v) / l->device->info.units) : -1,
        .shared_bytes = v->pool_bytes};
    choice_name(&l->signature, launch_threads(l), s->knob, s->rows[row], t.choice);
    /* The reason starts with the choice, which the row already names. */
    const char *name = knob_name(&l->signature, s->knob), *after = strstr(r->out, ": ");
    bool named = after && !strncmp(r->out, name, strlen(name)) && r->out[strlen(name)] == '=';
    snprintf(t.skipped, sizeof t.skipped, "%s", named ? after + 2 : r->out);
    return t;
}

/* A choice is explained once, in the first column where it is far behind. */
static void explain_row(sheet *s, const trace *accesses, size_t row, lf_ranking *out)
{
    for (size_t column = 0; !is_floor(s, row) && column < s->column_count; column++) {
        const runner *slow = cell(s, row, column), *fast = fastest_in_column(s, column);
        if (!fast || !is_large_gap(slow, fast)) continue;
        /* Among many timings, some will be far apart by chance. */
        runner again[] = {*slow, *fast};
        s->rig->race(s->rig, again, COUNT(again), false);
        if (!is_large_gap(&again[0], &again[1])) continue;
        lf_gap *gap = &out->gaps[out->gap_count++];
        gap->slow = &out->timings[slow - s->cells];
        gap->fast = &out->timings[fast - s->cells];
        explain_gap(s->rig, accesses, s->knob, slow, fast, gap);
        out->matters |= competes(s, row);
        return;
    }
}

static void improve(sheet *s, placement *best)
{
    const runner *lead = nullptr;
    for (size_t i = 0; i < s->row_count * s->column_count; i++)
        if (placement_same(&s->cells[i].variant.recipe.placement, best)) lead = &s->cells[i];
    for (size_t column = 0; lead && column < s->column_count; column++) {
        const runner *r = fastest_in_column(s, column);
        if (r && runner_beats(r, lead)) lead = r;
    }
    if (lead) *best = lead->variant.recipe.placement;
}

static bool rank_knob(sheet *s, const trace *accesses, placement *best, lf_ranking *out)
{
    const signature *sig = &s->rig->launch->signature;
    choose_rows(s, best);
    choose_columns(s, best);
    race_sheet(s, best);
    sort_rows(s);

    snprintf(out->knob, sizeof out->knob, "%s", knob_name(sig, s->knob));
    out->is_array = s->knob < sig->count && sig->arguments[s->knob].kind != ARGUMENT_DIAL;
    if (out->is_array) out->access = accesses->of[s->knob];
    out->timings = calloc(COUNT(s->cells), sizeof *out->timings);
    out->gaps = calloc(MOST_ROWS, sizeof *out->gaps);
    if (!out->timings || !out->gaps) return false;
    for (size_t row = 0; row < s->row_count; row++)
        for (size_t column = 0; column < s->column_count; column++)
            out->timings[out->timing_count++] = timing_of(s, row, column);
    for (size_t row = 0; row < s->row_count; row++)
        explain_row(s, accesses, row, out);
    improve(s, best);
    return true;
}

static bool rank_all(rig *r, placement *best, lf_why *why)
{
    size_t order[KNOBS],
        count = placement_order(r->launch, placement_knobs(r->launch) & ~r->fixed, order);
    trace accesses = {};
    if (r->track) trace_kernel(r->track, &accesses);
    sheet *s = malloc(sizeof *s);
    bool good = s && (why->rankings = calloc(KNOBS, sizeof *why->rankings));
    for (size_t i = 0; good && i < count; i++) {
        lf_ranking *ranking = &why->rankings[why->ranking_count++];
        s->rig = r;
        s->knob = order[i];
        s->row_count = s->column_count = 0;
        good = rank_knob(s, &accesses, best, ranking);
        why->matters |= ranking->is_array && ranking->matters;
    }
    free(s);
    return good;
}

lf_status why_investigate(rig *r, const placement *plain, const placement *best, lf_why **out)
{
    launch *l = r->launch;
    placement winner = *best;
    lf_why *why = calloc(1, sizeof *why);
    if (!why || !rank_all(r, &winner, why)) {
        lf_why_free(why);
        return FAIL(l->err, LF_ERR_MEMORY, "no memory for the rankings");
    }
    runner last[] = {runner_of(l, plain), runner_of(l, &winner)};
    r->race(r, last, COUNT(last), true);
    for (size_t i = 0; i < COUNT(last); i++) {
        if (!*last[i].out) continue;
        lf_why_free(why);
        if (!last[i].built) return FAIL(l->err, LF_ERR_DEVICE, "%s", last[i].out);
        return FAIL(l->err, LF_ERR_CHECK,
                    "the kernel does not repeat itself: %s. Do two items "
                    "write to one entry?",
                    last[i].out);
    }
    why->items = why->sample_items = r->items;
    why->plain_ms = last[0].ms;
    why->best_ms = last[1].ms;
    placement_describe(l, &winner, why->best, sizeof why->best);
    *out = why;
    return LF_OK;
}

void lf_why_free(lf_why *why)
{
    if (!why) return;
    for (size_t i = 0; i < why->ranking_count; i++) {
        free(why->rankings[i].timings);
        free(why->rankings[i].gaps);
    }
    free(why->rankings);
    free(why);
}

#include "why/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_WARPS = 64,
    MOST_VISITS = 1 << 14,
    MOST_LOGGED = 1 << 21,
    HEADER_WORDS = sizeof(trace_header) / sizeof(unsigned),
    BANKS = 32,
};

static size_t row_words(trace_header header)
{
    return 1 + 2 * (size_t)header.visits;
}

/* Gives the trace, which is to be freed, or nullptr if the run failed. */
static unsigned *record(track *t, trace_header header, experiment changes, unsigned keep,
                        double *accesses)
{
    launch *l = t->launch;
    placement p = t->plain.recipe.placement;
    p.of[KNOB_GRID].way = GRID_RESIDENT;
    variant v = variant_of(l, &p);
    v.recipe.experiment =
        (experiment){.traced = true, .bent = changes.bent, .spread = changes.spread};
    v.recipe.checked = true;
    unsigned warps = (t->sample.items + TRACE_WARP - 1) / TRACE_WARP;
    header.spacing = header.warps && warps > header.warps ? warps / header.warps : 1;
    size_t bytes =
        sizeof(unsigned) * (HEADER_WORDS + (size_t)header.warps * TRACE_WARP * row_words(header));

    lap done;
    unsigned *words = malloc(bytes);
    bool good = words && !device_allocate(l->device, bytes, &l->saved, nullptr) &&
                !lf_memory_write(l->device, l->saved.handle, &header, sizeof header, nullptr) &&
                !variant_build(l, &v, nullptr) &&
                !track_lap(t, &v, t->sample.items, keep, &done, nullptr) &&
                !lf_memory_read(l->device, l->saved.handle, words, bytes, nullptr);
    device_release(l->device, &l->saved);
    *accesses = good ? (double)done.outcome.sums[SUM_ACCESSES] : 0;
    if (good) return words;
    free(words);
    return nullptr;
}

static int compare_indices(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

/* Sorts them, keeps one of each, and gives how many are left. *most is the longest repeat. */
static size_t make_distinct(unsigned *indices, size_t count, size_t *most)
{
    qsort(indices, count, sizeof *indices, compare_indices);
    size_t kept = 0;
    *most = 0;
    for (size_t i = 0, end; i < count; i = end) {
        for (end = i; end < count && indices[end] == indices[i];)
            end++;
        if (end - i > *most) *most = end - i;
        indices[kept++] = indices[i];
    }
    return kept;
}

/* Each bank of shared memory gives one word at a time. */
static double conflicts_of(const unsigned *distinct, size_t count, size_t item_size)
{
    unsigned asked[BANKS] = {}, most = 0, words = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        size_t start = distinct[i] * item_size, word = start / 4 > next ? start / 4 : next;
        for (; 4 * word < start + item_size; next = ++word, words++)
            if (++asked[word % BANKS] > most) most = asked[word % BANKS];
    }
    return most / ceil(words / (double)BANKS);
}

typedef struct digest {
    trace_header header;
    size_t argument, item_size;
    double visits, addresses, conflicts;
    bool diverged;
} digest;

/* The accesses that a warp's items make at the same visit and line are taken to be made at once. */
static void digest_visit(digest *d, const unsigned *rows, unsigned visit)
{
    unsigned indices[TRACE_WARP], tag = 0;
    size_t count = 0, most;
    for (size_t lane = 0; lane < TRACE_WARP; lane++) {
        const unsigned *row = rows + lane * row_words(d->header), *logged = row + 1 + 2 * visit;
        if (visit >= row[0] || logged[0] % TRACE_ARGUMENTS != d->argument) continue;
        if (!count) tag = logged[0];
        if (logged[0] == tag) indices[count++] = logged[1];
        d->diverged |= logged[0] != tag || row[0] != rows[0];
    }
    if (!count) return;
    count = make_distinct(indices, count, &most);
    d->visits++;
    d->addresses += (double)count;
    d->conflicts += conflicts_of(indices, count, d->item_size);
}

static void digest_items(const digest *d, const unsigned *rows, lf_access *out)
{
    size_t row_count = (size_t)d->header.warps * TRACE_WARP, count = 0, runs = 0, most;
    unsigned *indices = malloc(row_count * d->header.visits * sizeof *indices + 1);
    double items = 0;
    for (const unsigned *row = rows; indices && row_count--; row += row_words(d->header)) {
        unsigned visits = row[0] < d->header.visits ? row[0] : d->header.visits;
        size_t first = count;
        for (const unsigned *logged = row + 1; logged < row + 1 + 2 * visits; logged += 2) {
            if (logged[0] % TRACE_ARGUMENTS != d->argument) continue;
            runs += count == first || indices[count - 1] != logged[1];
            indices[count++] = logged[1];
        }
        items += visits > 0;
        if (visits) out->per_item += (double)(count - first) * row[0] / visits;
    }
    if (count) {
        size_t distinct = make_distinct(indices, count, &most);
        out->per_item /= items;
        out->run_length = (double)count / (double)runs;
        out->hottest_share = (double)most / (double)count;
        out->span_bytes = ((size_t)indices[distinct - 1] - indices[0] + 1) * d->item_size;
    }
    free(indices);
}

/* Sums up a trace in the format of layout.h. */
static void trace_digest(const unsigned *words, size_t argument, size_t item_size, lf_access *out)
{
    digest d = {.argument = argument, .item_size = item_size};
    memcpy(&d.header, words, sizeof d.header);
    const unsigned *rows = words + HEADER_WORDS;
    for (size_t warp = 0; warp < d.header.warps; warp++)
        for (unsigned visit = 0; visit < d.header.visits; visit++)
            digest_visit(&d, rows + warp * TRACE_WARP * row_words(d.header), visit);
    *out = (lf_access){};
    if (!d.visits) return;
    *out = (lf_access){.addresses = d.addresses / d.visits,
                       .bank_conflicts = d.conflicts / d.visits,
                       .diverged = d.diverged};
    digest_items(&d, rows, out);
}

void trace_kernel(track *t, trace *out)
{
    const launch *l = t->launch;
    *out = (trace){};
    /* The first run only counts, to see how long a row must be. */
    trace_header header = {.warps = MOST_WARPS};
    unsigned *words = record(t, header, (experiment){}, 0, &out->accesses);
    for (size_t i = 0; words && i < (size_t)MOST_WARPS * TRACE_WARP; i++)
        if (words[HEADER_WORDS + i] > out->longest) out->longest = words[HEADER_WORDS + i];
    free(words);
    if (!out->longest) return;
    header.visits = out->longest < MOST_VISITS ? out->longest : MOST_VISITS;
    header.warps = (unsigned)fmin(MOST_WARPS, (double)MOST_LOGGED / TRACE_WARP / header.visits);
    words = record(t, header, (experiment){}, 0, &out->accesses);
    for (size_t i = 0; words && i < l->signature.count; i++)
        if (l->arguments[i].item_size)
            trace_digest(words, i, l->arguments[i].item_size, &out->of[i]);
    free(words);
}

bool trace_survives(track *t, const trace *usual, experiment bending, unsigned keep)
{
    double accesses;
    free(record(t, (trace_header){.budget = 4 * usual->longest + 64}, bending, keep, &accesses));
    return accesses && fabs(accesses / usual->accesses - 1) < 0.01;
}

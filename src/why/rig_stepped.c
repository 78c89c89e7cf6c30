/* Times a stepped kernel on an endless stream of items, a slice for each variant in turn. */
#include "why/rig.h"

#include <math.h>
#include <string.h>

enum {
    LAPS = 7,
    GPU_LAP_MS = 20,
    CPU_LAP_MS = 60,
    FIRST_TURNS = 16,
    MOST_TURNS = 1 << 14,
    SETTLING_ITEMS = 4, /* For each lane. */
    CHECKED_ITEMS = 2000,
    MOST_SLICES = 1000, /* In which to get that far. */
    ENDLESS = 1 << 30,
};

typedef struct stream {
    uint64_t next_item;
    double turns_per_ms;
    __int128 expected[SUM_SLOTS];
} stream;

static void put_out(launch *l, runner *r, const char *reason)
{
    snprintf(r->out, sizeof r->out, "%.*s", (int)sizeof r->out - 1, reason);
    l->status = LF_OK;
}

static lf_status step(launch *l, stream *s, unsigned items, unsigned keep, slice_outcome *done)
{
    double turns = s->turns_per_ms * (l->device->info.gpu ? GPU_LAP_MS : CPU_LAP_MS);
    slice work = {.first_item = s->next_item, .items = items, .keep = keep};
    work.turns = turns ? (unsigned)fmin(fmax(turns, 1), MOST_TURNS) : FIRST_TURNS;
    if (launch_slice(l, work, done)) return l->status;
    s->next_item += done->items_taken;
    if (items == ENDLESS) s->turns_per_ms = work.turns / done->ms;
    return LF_OK;
}

/* Runs the first items to their end, from empty lanes. The kernel's sums are exact, and so is the
 * checksum of what it adds to its tally. */
static lf_status sum_first_items(launch *l, stream *s, const variant *v, __int128 sums[SUM_SLOTS])
{
    memset(sums, 0, SUM_SLOTS * sizeof *sums);
    if (!launch_adopt(l, v))
        l->status = l->device->ops->copy(l->device, l->saved.handle, NULL, l->saved.bytes, l->err);
    slice_outcome done;
    s->next_item = 0;
    for (int slices = 0; !step(l, s, CHECKED_ITEMS - (unsigned)s->next_item, 0, &done); slices++) {
        for (int i = 0; i < SUM_KERNEL_SLOTS; i++)
            sums[i] += done.sums[i];
        sums[SUM_CHECK] = (sums[SUM_CHECK] + done.sums[SUM_CHECK] % EXACT_MODULUS + EXACT_MODULUS) %
                          EXACT_MODULUS;
        if (s->next_item == CHECKED_ITEMS && !done.sums[SUM_BUSY]) return LF_OK;
        if (slices == MOST_SLICES * 10)
            return l->status = FAIL(l->err, LF_ERR_INPUT, "the first items never end");
    }
    return l->status;
}

static void settle(launch *l, stream *s)
{
    slice_outcome done;
    for (int i = 0;
         i < MOST_SLICES && s->next_item < (uint64_t)SETTLING_ITEMS * l->lanes + CHECKED_ITEMS; i++)
        if (step(l, s, ENDLESS, 0, &done)) return;
}

static void run_lap(rig *r, runner *one, bool counts)
{
    launch *l = r->launch;
    slice_outcome done;
    launch_adopt(l, &one->variant);
    if (step(l, r->state, ENDLESS, one->keep, &done)) {
        put_out(l, one, l->err->message);
    } else if (counts) {
        one->lap_ms[one->laps++] = done.ms * (double)r->items / fmax(done.items_taken, 1);
        runner_sum_up(one);
    }
}

static void race_stepped(rig *r, runner *runners, size_t count, bool check)
{
    launch *l = r->launch;
    stream *s = r->state;
    race_build(l, runners, count, INFINITY);
    for (runner *one = runners; one < runners + count; one++) {
        __int128 sums[SUM_SLOTS];
        one->laps = 0;
        if (*one->out || one->checked || !check) continue;
        if (sum_first_items(l, s, &one->variant, sums))
            put_out(l, one, l->err->message);
        else if (memcmp(sums, s->expected, sizeof sums) != 0)
            put_out(l, one, "its sums differ from the first variant's");
    }
    settle(l, s);
    for (int round = 0; round <= LAPS; round++)
        for (runner *one = runners; one < runners + count; one++)
            if (!*one->out) run_lap(r, one, round > 0);
}

lf_status why_stepped(launch *l, uint64_t items, knob_set fixed, lf_why **out)
{
    lf_error own, *theirs = l->err;
    l->err = theirs ? theirs : &own;
    stream s = {0};
    variant first = l->variant;
    settle(l, &s);
    lf_status status = sum_first_items(l, &s, &first, s.expected);
    rig r = {.launch = l, .items = items, .fixed = fixed, .race = race_stepped, .state = &s};
    if (!status)
        status = why_investigate(&r, &first.recipe.placement, &first.recipe.placement, out);
    l->err = theirs;
    return status;
}

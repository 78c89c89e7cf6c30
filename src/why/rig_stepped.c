/* Times a stepped kernel on an endless stream of items, a slice for each variant in turn. */
#include "why/rig.h"

#include <math.h>
#include <string.h>

enum {
    LAPS = 7,
    GPU_LAP_MS = 10,
    CPU_LAP_MS = 60,
    MOST_GROWTH = 8, /* Of a lap's turns. A slow variant can take 1000 times as long over one. */
    MOST_TURNS = 1 << 14,
    SETTLING_ITEMS = 4, /* For each lane. */
    CHECKED_ITEMS = 2000,
    MOST_SLICES = 1000, /* In which to get that far. */
    ENDLESS = 1 << 30,
};

typedef struct stream {
    uint64_t next_item;
    variant first;
    unsigned turns; /* That it runs in a lap. */
    __int128 expected[SUM_SLOTS];
} stream;

static void put_out(launch *l, runner *r, const char *reason)
{
    snprintf(r->out, sizeof r->out, "%.*s", (int)sizeof r->out - 1, reason);
    l->status = LF_OK;
}

static double lap_ms(const launch *l)
{
    return l->device->info.gpu ? GPU_LAP_MS : CPU_LAP_MS;
}

/* Brings `turns` nearer to those of a lap. */
static lf_status step(launch *l, stream *s, slice work, unsigned *turns, slice_outcome *done)
{
    work.first_item = s->next_item;
    work.turns = *turns ? *turns : 1;
    if (launch_slice(l, work, done)) return l->status;
    s->next_item += done->items_taken;
    double growth = fmin(MOST_GROWTH, lap_ms(l) / done->ms);
    *turns = (unsigned)fmin(ceil(work.turns * growth), MOST_TURNS);
    return LF_OK;
}

/* Runs the first items to their end, from empty lanes. The kernel's sums are exact, and so is the
 * checksum of what it adds to its tally. */
static lf_status sum_first_items(launch *l, stream *s, const variant *v, __int128 sums[SUM_SLOTS])
{
    memset(sums, 0, SUM_SLOTS * sizeof *sums);
    if (!launch_adopt(l, v))
        l->status =
            l->device->ops->copy(l->device, l->saved.handle, nullptr, l->saved.bytes, l->err);
    slice_outcome done;
    s->next_item = 0;
    for (unsigned slices = 0, turns = 0;
         !step(l, s, (slice){.items = CHECKED_ITEMS - (unsigned)s->next_item}, &turns, &done);
         slices++) {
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
    launch_adopt(l, &s->first);
    for (int i = 0;
         i < MOST_SLICES && s->next_item < (uint64_t)SETTLING_ITEMS * l->lanes + CHECKED_ITEMS; i++)
        if (step(l, s, (slice){.items = ENDLESS}, &s->turns, &done)) return;
}

static void run_lap(rig *r, runner *one)
{
    launch *l = r->launch;
    slice_outcome done;
    launch_adopt(l, &one->variant);
    for (unsigned before = 0; !before || one->size > 2 * before;) {
        before = one->size ? one->size : 1;
        if (step(l, r->state, (slice){.items = ENDLESS, .keep = one->keep}, &one->size, &done)) {
            put_out(l, one, l->err->message);
            return;
        }
    }
    one->lap_ms[one->laps++] = done.ms * (double)r->items / fmax(done.items_taken, 1);
    runner_sum_up(one);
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
    for (int round = 0; round < LAPS; round++)
        for (runner *one = runners; one < runners + count; one++)
            if (!*one->out && !runner_is_steady(one)) run_lap(r, one);
}

lf_status why_stepped(launch *l, uint64_t items, knob_set fixed, lf_why **out)
{
    lf_error own, *theirs = l->err;
    l->err = theirs ? theirs : &own;
    stream s = {.first = l->variant};
    const placement *first = &s.first.recipe.placement;
    settle(l, &s);
    lf_status status = sum_first_items(l, &s, &s.first, s.expected);
    rig r = {.launch = l, .items = items, .fixed = fixed, .race = race_stepped, .state = &s};
    if (!status) status = why_investigate(&r, first, first, out);
    l->err = theirs;
    return status;
}

/* Each suspect has a function that says whether the evidence points to it, and then runs the pair
 * again without it. Narrow suspects come first, because taking a wide one away, such as all the
 * adds, closes the gaps of those within it too. */
#include "why/explain.h"

#include <math.h>
#include <string.h>

enum {
    SLOW,
    FAST,
    PAIR,
    SMALLEST_FOLD_BYTES = 1024,
    FOLD_STEP = 4,
    SPREAD_CELLS = 4096,
    SHARING_ITEMS = 8,
    LEAST_ADDS_CACHE_BYTES = 1 << 20, /* A GPU's adds go straight to its second cache. */
};

/* Shares of a gap's logarithm. */
constexpr double most = 0.5;
constexpr double nearly_all = 0.8;

typedef struct inquiry {
    rig *rig;
    const trace *trace;
    size_t knob;
    const runner *timed[PAIR];
    runner pair[PAIR];
    lf_experiment *result;
} inquiry;

#define SUSPECT(q, ...) snprintf((q)->result->suspicion, sizeof(q)->result->suspicion, __VA_ARGS__)
#define CHANGE(q, ...) snprintf((q)->result->change, sizeof(q)->result->change, __VA_ARGS__)
#define DISCARD(q, ...) snprintf((q)->result->discarded, sizeof(q)->result->discarded, __VA_ARGS__)

bool is_large_gap(const runner *slow, const runner *fast)
{
    return !*slow->out && slow->ms >= LF_LARGE_GAP * fast->ms && runner_beats(fast, slow);
}

/* Noise is counted against the experiment, so that luck does not find a cause. */
static double closure(const lf_experiment *e)
{
    return *e->discarded ? 0 : 1 - (log(e->after) + e->spread) / log(e->before);
}

static bool is_kind(const inquiry *q, argument_kind kind)
{
    return q->knob < KNOB_ITEMS && q->rig->launch->signature.arguments[q->knob].kind == kind;
}

static choice *choice_of(inquiry *q, int side, size_t knob)
{
    return &q->pair[side].variant.recipe.placement.of[knob];
}

static const lf_access *access_of(const inquiry *q)
{
    return &q->trace->of[q->knob];
}

/* A built-in kernel has only one program for the CPU. */
static bool can_change_text(const inquiry *q)
{
    return !launch_threads(q->rig->launch) || q->rig->launch->source->foreign;
}

static void renew_pair(inquiry *q)
{
    for (int side = 0; side < PAIR; side++)
        q->pair[side] = runner_of(q->rig->launch, &q->timed[side]->variant.recipe.placement);
}

/* The unchanged pair runs beside it, because a device's speed drifts. */
static bool time_pair(inquiry *q)
{
    lf_experiment *e = q->result;
    runner all[] = {*q->timed[SLOW], *q->timed[FAST], q->pair[SLOW], q->pair[FAST]};
    all[SLOW].built = all[FAST].built = false; /* An experiment may have made an array longer. */
    q->rig->race(q->rig, all, COUNT(all), false);
    e->before = all[SLOW].ms / all[FAST].ms;
    e->after = all[PAIR + SLOW].ms / all[PAIR + FAST].ms;
    e->spread = 0;
    if (!(e->before > sqrt(LF_LARGE_GAP))) DISCARD(q, "the gap did not come again");
    for (const runner *r = all; r < all + COUNT(all); r++) {
        if (*r->out) DISCARD(q, "%.119s", r->out);
        e->spread = hypot(e->spread, r->spread_ms / r->ms / 2);
    }
    return true;
}

static void bend_pair(inquiry *q, unsigned keep, unsigned spread)
{
    renew_pair(q);
    for (runner *r = q->pair; r < q->pair + PAIR; r++) {
        r->variant.recipe.experiment = (experiment){.bent = KNOB_BIT(q->knob), .spread = spread};
        r->keep = keep;
    }
    /* Spread by thread, each thread's adds are one long run, which would flatter merging. */
    choice *fast = choice_of(q, FAST, q->knob);
    if (is_kind(q, ARGUMENT_TALLY) && fast->way != TALLY_MERGE) fast->way &= ~(unsigned)TALLY_MERGE;
}

/* Bending costs instructions, so first see that the gap is still there when it changes nothing. */
static bool passes_control(inquiry *q)
{
    bend_pair(q, KEEP_ALL, 0);
    time_pair(q);
    if (!*q->result->discarded && closure(q->result) > most)
        DISCARD(q, "the gap closed before any index was changed");
    return !*q->result->discarded;
}

static bool time_bent(inquiry *q, unsigned keep, unsigned spread)
{
    bend_pair(q, keep, spread);
    if (!is_kind(q, ARGUMENT_TABLE) ||
        trace_survives(q->rig->track, q->trace, q->pair->variant.recipe.experiment, keep))
        return time_pair(q);
    DISCARD(q, "with other entries, the kernel does other work");
    return true;
}

static unsigned power_of_two_within(size_t count)
{
    return (unsigned)exp2(floor(log2((double)count)));
}

static const char *in_bytes(size_t bytes, char text[24])
{
    int unit = (bytes >= 1 << 10) + (bytes >= 1 << 20) + (bytes >= 1 << 30);
    snprintf(text, 24, "%.4g %s", ldexp((double)bytes, -10 * unit),
             (const char *[]){"bytes", "KiB", "MiB", "GiB"}[unit]);
    return text;
}

static bool try_gathering(inquiry *q)
{
    const runner *slow = q->timed[SLOW], *fast = q->timed[FAST];
    if (slow->gather_ms <= fast->gather_ms + (slow->ms - fast->ms) / 10) return false;
    SUSPECT(q, "summing and clearing its copies takes %.3g ms", slow->gather_ms);
    CHANGE(q, "without that step");
    q->result->before = slow->ms / fast->ms;
    q->result->after = (slow->ms - slow->gather_ms) / (fast->ms - fast->gather_ms);
    return true;
}

static bool try_grid(inquiry *q)
{
    choice *slow = choice_of(q, SLOW, KNOB_GRID), *fast = choice_of(q, FAST, KNOB_GRID);
    if (q->knob == KNOB_GRID || slow->way != GRID_RESIDENT || fast->way == GRID_RESIDENT)
        return false;
    SUSPECT(q, "its groups stay resident, and so share the work less evenly");
    CHANGE(q, "when those of both do");
    *fast = *slow;
    return time_pair(q);
}

/* Those that the device has under way at one time. */
static unsigned round_items(const inquiry *q, int side)
{
    const variant *v = &q->timed[side]->variant;
    return variant_lanes(q->rig->launch, v) * v->recipe.placement.of[KNOB_ITEMS].way;
}

static bool try_last_round(inquiry *q)
{
    const runner *slow = q->timed[SLOW];
    if (!q->rig->track || !q->rig->launch->device->info.gpu || q->knob < KNOB_ITEMS) return false;
    unsigned round = round_items(q, SLOW), whole = slow->size / round * round;
    if (!whole || whole + round < sqrt(LF_LARGE_GAP) * slow->size) return false;
    SUSPECT(q,
            "the device takes %u items at a time, so the last of %.1f rounds leaves it part idle",
            round, (double)slow->size / round);
    CHANGE(q, "on %u items, which is whole rounds", whole);
    q->pair[SLOW].size = q->pair[FAST].size = whole;
    return time_pair(q);
}

/* Shared memory that it does not use keeps the faster one's groups as few. */
static bool try_registers(inquiry *q)
{
    const launch *l = q->rig->launch;
    const variant *slow = &q->timed[SLOW]->variant, *fast = &q->timed[FAST]->variant;
    if (q->knob != KNOB_ITEMS || slow->facts.registers <= fast->facts.registers ||
        slow->facts.resident >= fast->facts.resident)
        return false;
    SUSPECT(q, "with %d registers each, only %u threads are resident on a unit",
            slow->facts.registers, variant_lanes(l, slow) / l->device->info.units);
    CHANGE(q, "when both have so few");
    q->pair[FAST].variant.recipe.experiment.pooled = true;
    q->pair[FAST].variant.pool_bytes =
        l->device->limits.group_bytes / (slow->facts.resident + 1) + OWN_GROUP_BYTES;
    return time_pair(q);
}

static void lend_allocation(inquiry *q)
{
    q->pair[FAST].variant.recipe.experiment.pooled = true;
    q->pair[FAST].variant.pool_bytes = q->timed[SLOW]->variant.pool_bytes;
    *choice_of(q, FAST, KNOB_GRID) = *choice_of(q, SLOW, KNOB_GRID);
}

static bool try_occupancy(inquiry *q)
{
    const variant *slow = &q->timed[SLOW]->variant;
    if (slow->pool_bytes <= q->timed[FAST]->variant.pool_bytes) return false;
    SUSPECT(q,
            "each group holds %s of shared memory, which leaves less room for other groups and "
            "for the cache",
            in_bytes(slow->pool_bytes, (char[24]){0}));
    CHANGE(q, "when both hold that much, used or not");
    lend_allocation(q);
    return time_pair(q);
}

static bool try_staging(inquiry *q)
{
    const launch *l = q->rig->launch;
    if (!is_kind(q, ARGUMENT_TABLE)) return false;
    unsigned slow = choice_of(q, SLOW, q->knob)->way, fast = choice_of(q, FAST, q->knob)->way;
    if (slow < TABLE_SHARED || slow == TABLE_TILED || fast >= TABLE_SHARED) return false;
    SUSPECT(q, "each group first copies all %u entries", l->arguments[q->knob].shape.length);
    CHANGE(q, "when both make the copy");
    lend_allocation(q);
    if (fast == TABLE_CONSTANT) choice_of(q, FAST, q->knob)->way = TABLE_READONLY;
    q->pair[FAST].variant.recipe.experiment.copied = KNOB_BIT(q->knob);
    return time_pair(q);
}

static bool try_bank_conflicts(inquiry *q)
{
    if (!is_kind(q, ARGUMENT_TABLE) || access_of(q)->bank_conflicts < 1.5) return false;
    unsigned way = choice_of(q, SLOW, q->knob)->way;
    unsigned length = q->rig->launch->arguments[q->knob].shape.length;
    if (way < TABLE_SHARED || way == TABLE_TILED || length < TRACE_WARP) return false;
    SUSPECT(q, "a warp's read asks one bank of shared memory for %.1f words in turn",
            access_of(q)->bank_conflicts);
    CHANGE(q, "with each thread in its own bank");
    return !passes_control(q) ||
           time_bent(q, power_of_two_within(length) - TRACE_WARP, TRACE_WARP - 1);
}

/* Folds the array ever smaller, until the gap is gone. */
static bool try_footprint(inquiry *q)
{
    if (q->knob >= KNOB_ITEMS || !access_of(q)->span_bytes) return false;
    size_t item_size = q->rig->launch->arguments[q->knob].item_size;
    size_t entries = access_of(q)->span_bytes / item_size;
    size_t fewest = power_of_two_within(SMALLEST_FOLD_BYTES / item_size + 1);
    /* Fewer cells would make adds collide. */
    if (is_kind(q, ARGUMENT_TALLY)) fewest = SPREAD_CELLS;
    bool fits_cache = is_kind(q, ARGUMENT_TALLY) && q->rig->launch->device->info.gpu &&
                      access_of(q)->span_bytes < LEAST_ADDS_CACHE_BYTES;
    if (entries <= fewest || fits_cache) return false;
    SUSPECT(q, "its accesses span %s, more than the cache on their way holds",
            in_bytes(access_of(q)->span_bytes, (char[24]){0}));
    CHANGE(q, "folded");
    if (!passes_control(q)) return true;
    for (size_t fold = power_of_two_within(entries - 1);;
         fold = fold / FOLD_STEP > fewest ? fold / FOLD_STEP : fewest) {
        CHANGE(q, "folded into %s", in_bytes(fold * item_size, (char[24]){0}));
        time_bent(q, (unsigned)fold - 1, 0);
        if (fold <= fewest || *q->result->discarded || closure(q->result) >= nearly_all)
            return true;
    }
}

static bool try_addresses(inquiry *q)
{
    if (!is_kind(q, ARGUMENT_TABLE) || access_of(q)->addresses < 1.5) return false;
    SUSPECT(q, "a warp reads %.1f distinct addresses at a time", access_of(q)->addresses);
    CHANGE(q, "with one address");
    return !passes_control(q) || time_bent(q, 0, 0);
}

static bool try_read_rate(inquiry *q)
{
    const launch *l = q->rig->launch;
    unsigned items = choice_of(q, SLOW, KNOB_ITEMS)->way;
    if (q->knob >= KNOB_ITEMS || !(l->split.scanned & KNOB_BIT(q->knob)) ||
        items >= 2 * SHARING_ITEMS)
        return false;
    SUSPECT(q, "it is bound by the rate of its reads, of which an item makes %.0f",
            access_of(q)->per_item);
    CHANGE(q, "when each read serves %u items", SHARING_ITEMS * (items > 2 ? 4 : items));
    for (int side = 0; side < PAIR; side++)
        choice_of(q, side, KNOB_ITEMS)->way = SHARING_ITEMS * (items > 2 ? 4 : items);
    return time_pair(q);
}

/* A small tally is given more cells for the while, so that there is room to spread over. */
static bool try_collisions(inquiry *q)
{
    launch *l = q->rig->launch;
    if (!is_kind(q, ARGUMENT_TALLY) || !can_change_text(q)) return false;
    launch_argument *a = &l->arguments[q->knob];
    if (q->rig->track)
        SUSPECT(q,
                "threads collide: %.3g%% of the adds go to one cell, and a warp adds to %.1f cells "
                "at a time",
                100 * access_of(q)->hottest_share, access_of(q)->addresses);
    else
        SUSPECT(q, "threads collide, adding to the same cells");
    CHANGE(q, "with the threads spread over cells of their own");
    device_buffer usual = a->buffer;
    bool grows = q->rig->track && a->shape.length < SPREAD_CELLS;
    unsigned all = (grows ? SPREAD_CELLS : power_of_two_within(a->shape.length)) - 1;
    /* A CPU thread's number counts in packets of lanes, so the index keeps its low bits. */
    unsigned keep = launch_threads(l) ? all & (PACKET_LANES - 1) : 0;
    if (grows && device_allocate(l->device, SPREAD_CELLS * a->item_size, &a->buffer, nullptr))
        DISCARD(q, "there is no memory for it");
    else if (passes_control(q))
        time_bent(q, keep, all & ~keep);
    if (grows) device_release(l->device, &a->buffer);
    a->buffer = usual;
    return true;
}

static bool try_adds(inquiry *q)
{
    if (!is_kind(q, ARGUMENT_TALLY) || !can_change_text(q)) return false;
    unsigned slow = choice_of(q, SLOW, q->knob)->way, fast = choice_of(q, FAST, q->knob)->way;
    bool on_gpu = !launch_threads(q->rig->launch);
    if (fast & ~slow & TALLY_MERGE && access_of(q)->run_length > 1.5)
        SUSPECT(q, "its adds come in bursts of %.1f to one cell, and it sends each to memory",
                access_of(q)->run_length);
    else if (slow & TALLY_EXCHANGE)
        SUSPECT(q, "each add waits for a read and a swap, and starts again if it was overtaken");
    else if (on_gpu && choice_of(q, SLOW, q->knob)->copies > choice_of(q, FAST, q->knob)->copies)
        SUSPECT(q, "its adds are spread over copies, which take room and must be summed");
    else
        SUSPECT(q, "each of its adds costs more");
    CHANGE(q, "with no adds");
    for (int side = 0; side < PAIR; side++) {
        choice_of(q, side, q->knob)->way |= TALLY_DROPPED;
        if (on_gpu) choice_of(q, side, q->knob)->copies = 1;
        q->pair[side].keep = KEEP_ALL;
    }
    return time_pair(q);
}

static bool try_vectors(inquiry *q)
{
    if (q->knob != KNOB_ITEMS || !launch_threads(q->rig->launch)) return false;
    SUSPECT(q, "with so few items abreast, the compiler cannot fill its vectors");
    CHANGE(q, "when neither is vectorised");
    for (int side = 0; side < PAIR; side++)
        q->pair[side].variant.recipe.experiment.scalar = true;
    return time_pair(q);
}

static const struct {
    const char *name;
    bool (*try)(inquiry *q);
} suspects[LF_CAUSES] = {
    [LF_UNEXPLAINED] = {"unexplained", nullptr},
    [LF_CAUSE_GRID] = {"grid", try_grid},
    [LF_CAUSE_LAST_ROUND] = {"last round", try_last_round},
    [LF_CAUSE_REGISTERS] = {"registers", try_registers},
    [LF_CAUSE_OCCUPANCY] = {"occupancy", try_occupancy},
    [LF_CAUSE_STAGING] = {"staging", try_staging},
    [LF_CAUSE_GATHERING] = {"gathering", try_gathering},
    [LF_CAUSE_BANK_CONFLICTS] = {"bank conflicts", try_bank_conflicts},
    [LF_CAUSE_FOOTPRINT] = {"footprint", try_footprint},
    [LF_CAUSE_ADDRESSES] = {"addresses", try_addresses},
    [LF_CAUSE_READ_RATE] = {"read rate", try_read_rate},
    [LF_CAUSE_COLLISIONS] = {"collisions", try_collisions},
    [LF_CAUSE_ADDS] = {"adds", try_adds},
    [LF_CAUSE_VECTORS] = {"vectors", try_vectors},
};

const char *lf_cause_name(lf_cause cause)
{
    return suspects[(unsigned)cause < LF_CAUSES ? cause : LF_UNEXPLAINED].name;
}

void explain_gap(rig *r, const trace *accesses, size_t knob, const runner *slow, const runner *fast,
                 lf_gap *gap)
{
    inquiry q = {.rig = r, .trace = accesses, .knob = knob, .timed = {slow, fast}};
    double best = most;
    for (lf_cause cause = LF_UNEXPLAINED + 1; cause < LF_CAUSES && best < nearly_all; cause++) {
        bool is_wide = cause == LF_CAUSE_ADDS || cause == LF_CAUSE_READ_RATE;
        if (is_wide && gap->explanation) continue;
        q.result = &gap->experiments[gap->experiment_count];
        *q.result = (lf_experiment){.cause = cause};
        renew_pair(&q);
        if (!suspects[cause].try(&q)) continue;
        gap->experiment_count++;
        if (closure(q.result) <= best) continue;
        best = closure(q.result);
        gap->explanation = q.result;
    }
}

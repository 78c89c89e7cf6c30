#include "place/options.h"

#include <string.h>

enum {
    USUAL_GROUP = 256,
    USUAL_RESIDENT = 4,
    USUAL_SPLIT_ITEMS = 4,
    SMALL_SHARED_BYTES = 32 << 10,
    LANE_STEP = 128,
};

typedef struct option_list {
    choice *options;
    size_t count;
} option_list;

static argument_kind kind_of(const launch *l, size_t knob)
{
    return knob < l->signature.count ? l->signature.arguments[knob].kind : ARGUMENT_KINDS;
}

static bool is_legal(const launch *l, const placement *p)
{
    variant v = variant_of(l, p);
    return !variant_fit(l, &v, nullptr);
}

static bool uses_pool(const launch *l, const placement *p)
{
    return recipe_uses_pool(&l->signature, &(recipe){.placement = *p});
}

placement placement_plain(const launch *l)
{
    placement p = {};
    for (size_t i = 0; i < l->signature.count; i++) {
        const unsigned *dial = kind_of(l, i) == ARGUMENT_DIAL ? l->arguments[i].value : nullptr;
        if (dial) p.of[i].way = dial[0];
        if (kind_of(l, i) == ARGUMENT_TABLE && l->source->foreign) p.of[i].way = TABLE_GLOBAL;
        if (kind_of(l, i) == ARGUMENT_TALLY) p.of[i].copies = 1;
    }
    unsigned most = l->device->limits.group_size;
    bool built_split = launch_threads(l) && !l->source->foreign && l->split.scanned;
    p.of[KNOB_ITEMS].way = built_split ? CPU_ITEMS : 1;
    p.of[KNOB_GROUP] = (choice){most < USUAL_GROUP ? most : USUAL_GROUP,
                                l->signature.stepped ? USUAL_RESIDENT : 0, 0};
    p.of[KNOB_GRID].way = recipe_has_sums(&l->signature, &(recipe){}) ? GRID_RESIDENT : GRID_FULL;
    return p;
}

placement placement_with(const launch *l, const placement *from, size_t knob, choice c,
                         knob_set fixed)
{
    placement to = *from;
    to.of[knob] = c;
    /* What a group copies or gathers is paid for once, so it should then do much work. */
    if (!(fixed & KNOB_BIT(KNOB_GRID)) && uses_pool(l, &to) && !uses_pool(l, from))
        to.of[KNOB_GRID].way = GRID_RESIDENT;
    return to;
}

/* Copies cost their clearing and summing, which enough adds repay. */
static choice usual_tally(const launch *l, const launch_argument *a, uint64_t items)
{
    unsigned threads = launch_threads(l);
    uint64_t cells = a->shape.length;
    if (threads && (threads == 1 || cells * threads <= 8 * items))
        return (choice){TALLY_PRIVATE, threads, 0};
    bool small =
        cells * sizeof(double) <= SMALL_SHARED_BYTES && cells * l->device->info.units <= items;
    return (choice){!threads && small ? TALLY_SHARED : 0, 1, 0};
}

placement placement_default(const launch *l, uint64_t items)
{
    placement p = placement_plain(l);
    for (size_t i = 0; i < l->signature.count; i++) {
        if (kind_of(l, i) == ARGUMENT_TABLE) p.of[i].way = TABLE_READONLY;
        if (kind_of(l, i) != ARGUMENT_TALLY || l->signature.arguments[i].exact) continue;
        placement tried = placement_with(l, &p, i, usual_tally(l, &l->arguments[i], items), 0);
        if (is_legal(l, &tried)) p = tried;
    }
    uint64_t enough = (uint64_t)USUAL_SPLIT_ITEMS * 4 * USUAL_GROUP * l->device->info.units;
    if (l->split.scanned)
        p.of[KNOB_ITEMS].way = launch_threads(l) ? CPU_ITEMS
                               : items >= enough ? USUAL_SPLIT_ITEMS
                                                 : 1;
    return p;
}

knob_set placement_knobs(const launch *l)
{
    bool cpu = launch_threads(l), stepped = l->signature.stepped;
    knob_set knobs = cpu ? 0 : KNOB_BIT(KNOB_GROUP);
    if (!cpu && !recipe_has_sums(&l->signature, &(recipe){})) knobs |= KNOB_BIT(KNOB_GRID);
    if (cpu ? l->source->foreign && l->split.scanned : !stepped) knobs |= KNOB_BIT(KNOB_ITEMS);
    for (size_t i = 0; i < l->signature.count; i++) {
        const launch_argument *a = &l->arguments[i];
        if (kind_of(l, i) == ARGUMENT_DIAL ||
            (kind_of(l, i) == ARGUMENT_TALLY && a->buffer.handle) ||
            (kind_of(l, i) == ARGUMENT_TABLE && a->item_size && !cpu))
            knobs |= KNOB_BIT(i);
    }
    return knobs;
}

static int rank_of(const launch *l, size_t knob)
{
    if (kind_of(l, knob) == ARGUMENT_DIAL) return 0;
    if (kind_of(l, knob) == ARGUMENT_TALLY) return 1;
    if (knob == KNOB_ITEMS) return 2;
    if (knob >= KNOB_ITEMS) return l->signature.stepped ? 2 : 5;
    if (l->split.scanned >> knob & 1) return 3;
    return l->arguments[knob].buffer.bytes <= l->device->limits.group_bytes ? 4 : 6;
}

size_t placement_order(const launch *l, knob_set knobs, size_t order[KNOBS])
{
    size_t count = 0;
    for (int rank = 0; rank <= 6; rank++)
        for (size_t knob = 0; knob < KNOBS; knob++)
            if (knobs & KNOB_BIT(knob) && rank_of(l, knob) == rank) order[count++] = knob;
    return count;
}

static void offer(option_list *list, unsigned way, unsigned copies, unsigned slots)
{
    choice c = {way, copies, slots};
    for (size_t i = 0; i < list->count; i++)
        if (choice_same(list->options[i], c)) return;
    if (list->count < MOST_OPTIONS) list->options[list->count++] = c;
}

static void offer_exact_tallies(choice now, option_list *list)
{
    unsigned window = choice_window(now);
    bool trail = now.way & TALLY_TRAIL;
    offer(list, now.way & TALLY_WINDOW ? 0 : TALLY_WINDOW, now.copies,
          window ? window : USUAL_SLOTS);
    offer(list, now.way, now.copies * 4, now.slots);
    offer(list, now.way, (now.copies + 3) / 4, now.slots);
    offer(list, now.way, now.copies * 2, now.slots);
    offer(list, now.way, (now.copies + 1) / 2, now.slots);
    if (now.way & TALLY_WINDOW) offer(list, now.way, now.copies, (now.slots + 3) / 4);
    offer(list, trail ? 0 : TALLY_TRAIL, now.copies, trail ? 0 : USUAL_TRAIL);
    if (trail) offer(list, now.way, now.copies, now.slots + 4);
    offer(list, TALLY_EXCHANGE, 1, window);
}

/* Each way alone, and then each added to the present ones. */
static void offer_plain_tallies(choice now, option_list *list)
{
    static const unsigned ways[] = {
        0, TALLY_MERGE, TALLY_WARP, TALLY_SHARED, TALLY_WINDOW, TALLY_NARROW, TALLY_EXCHANGE};
    for (size_t i = 0; i < COUNT(ways); i++)
        offer(list, ways[i], 1, ways[i] == TALLY_WINDOW ? USUAL_SLOTS : 0);
    offer(list, 0, 8, 0);
    offer(list, 0, 64, 0);
    offer(list, TALLY_SHARED, 8, 0);
    offer(list, TALLY_WINDOW, 8, 4 * USUAL_SLOTS);
    offer(list, now.way | TALLY_MERGE, now.copies, now.slots);
    if (!now.way && now.copies == 1) return;
    offer(list, now.way | TALLY_WARP, now.copies, now.slots);
    offer(list, now.way | TALLY_NARROW, now.copies, now.slots);
    if (!(now.way & TALLY_SHARED)) offer(list, now.way, now.copies * 4, now.slots);
    if (now.way & TALLY_WINDOW) offer(list, now.way, now.copies, 4 * USUAL_SLOTS);
}

static void offer_tallies(const launch *l, size_t knob, choice now, option_list *list)
{
    unsigned threads = launch_threads(l);
    bool exact = l->signature.arguments[knob].exact;
    if (!threads) (exact ? offer_exact_tallies : offer_plain_tallies)(now, list);
    for (unsigned merge = 0; threads && merge <= (exact ? 0 : TALLY_MERGE); merge++) {
        offer(list, merge, 1, 0);
        offer(list, merge | TALLY_PRIVATE, threads, 0);
    }
}

/* More lanes hide more waiting, and fewer have more registers each. */
static void offer_stepped_groups(const launch *l, choice now, option_list *list)
{
    unsigned resident = now.copies ? now.copies : 1, most = l->device->limits.group_size;
    for (int step = -2; step <= 2; step++) {
        int lanes = (int)(now.way * resident) + step * LANE_STEP;
        unsigned groups = lanes > 0 ? ((unsigned)lanes + most - 1) / most : 0;
        if (groups) offer(list, (unsigned)lanes / groups / 32 * 32, groups, 0);
    }
    if (now.way % 64 == 0) offer(list, now.way / 2, resident * 2, 0);
}

static void offer_dial(const unsigned *values, unsigned now, option_list *list)
{
    size_t above = 0;
    while (values[above] && values[above] <= now)
        above++;
    size_t below = above - (above && values[above - 1] == now);
    if (values[above]) offer(list, values[above], 0, 0);
    if (below) offer(list, values[below - 1], 0, 0);
}

size_t placement_options(const launch *l, const placement *from, size_t knob,
                         choice options[MOST_OPTIONS])
{
    option_list list = {options, 0};
    choice now = from->of[knob];
    bool cpu = launch_threads(l), stepped = l->signature.stepped;
    if (kind_of(l, knob) == ARGUMENT_TALLY) offer_tallies(l, knob, now, &list);
    if (kind_of(l, knob) == ARGUMENT_DIAL) offer_dial(l->arguments[knob].value, now.way, &list);
    if (kind_of(l, knob) == ARGUMENT_TABLE)
        for (unsigned way = 0; way < (stepped ? TABLE_ASYNC : TABLE_WAYS); way++)
            offer(&list, way, 0, 0);
    if (knob == KNOB_GROUP && stepped) offer_stepped_groups(l, now, &list);
    for (unsigned size = 64; knob == KNOB_GROUP && !stepped && size <= 1024; size *= 2)
        offer(&list, size, 0, 0);
    for (unsigned grid = GRID_RESIDENT; knob == KNOB_GRID && grid <= GRID_FULL; grid++)
        offer(&list, grid, 0, 0);
    unsigned most_items = cpu ? 128 : l->split.scanned ? 32 : 8;
    for (unsigned items = 1; knob == KNOB_ITEMS && items <= most_items;
         items *= cpu && items == 1 ? 16 : 2)
        offer(&list, items, 0, 0);
    return list.count;
}

bool choice_is_for_comparison(const launch *l, size_t knob, choice c)
{
    return kind_of(l, knob) == ARGUMENT_TALLY &&
           (c.way & TALLY_EXCHANGE ||
            (c.way & TALLY_NARROW && l->signature.arguments[knob].scalar == LF_FLOAT32));
}

bool placement_same(const placement *a, const placement *b)
{
    return !memcmp(a, b, sizeof *a);
}

void placement_describe(const launch *l, const placement *p, char *text, size_t size)
{
    placement_write(&l->signature, launch_threads(l), p, placement_knobs(l), text, size);
}

lf_status placement_pin(const launch *l, const char *pins, placement *p, knob_set *fixed,
                        lf_error *err)
{
    placement pinned = *p, plain = placement_plain(l);
    *fixed = 0;
    if (!pins) return LF_OK;
    bool was_pooled = uses_pool(l, p);
    lf_status status = placement_read(&l->signature, launch_threads(l), pins, &pinned, fixed, err);
    for (size_t knob = 0; !status && knob < KNOBS; knob++)
        if (*fixed & KNOB_BIT(knob)) *p = placement_with(l, p, knob, pinned.of[knob], *fixed);
    for (size_t knob = 0; !status && knob < l->signature.count && !is_legal(l, p); knob++)
        if (kind_of(l, knob) == ARGUMENT_TALLY && !(*fixed & KNOB_BIT(knob)))
            p->of[knob] = plain.of[knob];
    if (was_pooled && !uses_pool(l, p) && !(*fixed & KNOB_BIT(KNOB_GRID)))
        p->of[KNOB_GRID] = plain.of[KNOB_GRID];
    variant v = variant_of(l, p);
    if (!status) status = variant_fit(l, &v, err);
    if (status) error_prefix(err, "pins");
    return status;
}

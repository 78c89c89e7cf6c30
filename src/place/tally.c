#include "place/tally.h"

#include "base/system.h"

#include <stdio.h>

enum {
    PRIVATE_BUDGET = 384 << 20,   /* For the CPU's copies beyond the first. */
    MOST_PRIVATE_CELLS = 1 << 21, /* Past the cache, queues win: their misses overlap. */
    GPU_CACHE_BUDGET = 16 << 20,  /* The copies' main planes should stay in a GPU's L2 cache. */
    MOST_GPU_COPIES = 16,
    SLOTS_PER_THREAD = 4,
    MOST_WINDOW_SLOTS = 4096,
    LARGE_PAGE = 2 << 20,
};

uint64_t tally_bytes(const lf_device *device, size_t cells)
{
    /* The CPU's last plane is all but never written, so it takes no pages. */
    return cells * sizeof(int) * (EXACT_PLANES - (device->kind == DEVICE_CPU));
}

tally_placement tally_choose(const lf_device *device, size_t cells, group_shape groups,
                             bool focused)
{
    tally_placement placement = {.copies = 1};
    if (device->kind == DEVICE_CPU) {
        unsigned threads = device->info.units;
        bool fits = (threads - 1) * tally_bytes(device, cells) <= PRIVATE_BUDGET;
        if (fits && cells <= MOST_PRIVATE_CELLS) placement.copies = threads;
        return placement;
    }
    while (placement.copies < MOST_GPU_COPIES &&
           sizeof(int) * cells * placement.copies * 2 <= GPU_CACHE_BUDGET)
        placement.copies *= 2;
    size_t slots = MOST_WINDOW_SLOTS;
    while (slots > (size_t)SLOTS_PER_THREAD * groups.size ||
           slots * 2 * sizeof(int) >= device->group_memory_bytes)
        slots /= 2;
    /* Copies spread a hot spot at no cost, but the window takes a tenth more instructions. */
    placement.window_slots =
        focused && placement.copies < MOST_GPU_COPIES / 2 ? (unsigned)slots : 0;
    return placement;
}

void tally_describe(const lf_device *device, tally_placement placement, char *text, size_t size)
{
    if (device->kind == DEVICE_CPU)
        snprintf(text, size, "%s",
                 placement.copies < device->info.units ? "one copy, with adds queued by tile"
                                                       : "a copy for each thread");
    else
        snprintf(text, size, "32-bit words with carry; copies: %u; window: %u cells",
                 placement.copies, placement.window_shut ? 0 : placement.window_slots);
}

exact_tally tally_create(launch *l, const char *name, size_t cells, tally_placement placement)
{
    size_t plane = cells * sizeof(int);
    exact_tally tally = {.shape = {.length = cells,
                                   .ways = placement.copies,
                                   .window_open = !placement.window_shut}};
    launch_setting(l, name, (int)placement.window_slots);
    tally.words = launch_array(l, name, plane * EXACT_PLANES * placement.copies, tally.shape);
    if (l->status || l->device->kind != DEVICE_CPU || plane < LARGE_PAGE) return tally;
    /* Nearly all adds go to the main plane and the one below it. */
    for (size_t copy = 0; copy < placement.copies; copy++)
        pages_expect_dense(
            (char *)tally.words.handle + (copy * EXACT_PLANES + EXACT_MAIN - 1) * plane, 2 * plane);
    return tally;
}

void tally_lend(launch *l, const char *name, exact_tally tally, const __int128 *sums)
{
    tally.shape.planes = EXACT_PLANES - !sums[SUM_TOP_CARRIES];
    launch_lend(l, name, tally.words, tally.shape);
    /* Reading a page that was never written costs a fault, so let them be large ones. */
    if (l->device->kind == DEVICE_CPU) pages_expect_dense(tally.words.handle, tally.words.bytes);
}

bool tally_checks(const __int128 *sums_added, const __int128 *sums_read)
{
    return (sums_added[SUM_CHECK] - sums_read[SUM_CHECK]) % EXACT_MODULUS == 0;
}

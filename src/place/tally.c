#include "place/tally.h"

#include "base/system.h"

enum {
    LONGEST_TRAIL = 9,
    MOST_PRIVATE_CELLS = 1 << 21, /* Past the cache, queues win: their misses overlap. */
    GPU_CACHE_BUDGET = 16 << 20,  /* The copies' main planes should stay in a GPU's L2 cache. */
    MOST_GPU_COPIES = 16,
    SLOTS_PER_THREAD = 4,
    MOST_WINDOW_SLOTS = 4096,
};

uint64_t tally_bytes(const lf_device *device, size_t cells)
{
    /* The CPU's last plane is all but never written, so it takes no pages. */
    return cells * sizeof(int) * (EXACT_PLANES - (device->kind == DEVICE_CPU));
}

static unsigned copies_within(size_t cells, unsigned most, uint64_t budget)
{
    unsigned copies = 1;
    while (copies < most && sizeof(int) * cells * copies * 2 <= budget)
        copies *= 2;
    return copies;
}

unsigned tally_most_copies(const lf_device *device, size_t cells)
{
    unsigned threads = device->info.units;
    if (device->kind != DEVICE_CPU)
        return copies_within(cells, 4 * MOST_GPU_COPIES, 4 * GPU_CACHE_BUDGET);
    return (threads - 1) * tally_bytes(device, cells) <= PRIVATE_BUDGET ? threads : 1;
}

static unsigned window_slots(const lf_device *device, unsigned group_size)
{
    unsigned slots = MOST_WINDOW_SLOTS;
    while (slots > SLOTS_PER_THREAD * group_size ||
           2 * sizeof(int) * slots >= device->limits.declared_bytes)
        slots /= 2;
    return slots;
}

/* An odd length puts the threads' trails in different banks. */
static unsigned trail_length(const lf_device *device, unsigned group_size)
{
    unsigned length = LONGEST_TRAIL;
    while (length > 1 && 2 * sizeof(int) * (length + 1) * group_size > device->limits.group_bytes)
        length -= 2;
    return length;
}

choice tally_choose(const lf_device *device, size_t cells, unsigned group_size, tally_use use)
{
    if (device->kind == DEVICE_CPU) {
        unsigned threads = device->info.units;
        bool own = tally_most_copies(device, cells) == threads && cells <= MOST_PRIVATE_CELLS;
        return own ? (choice){TALLY_PRIVATE, threads, 0} : (choice){0, 1, 0};
    }
    choice c = {.copies = copies_within(cells, MOST_GPU_COPIES, GPU_CACHE_BUDGET)};
    /* Copies spread a hot spot at no cost, but the window takes a tenth more instructions. */
    if (use.focused && (use.in_step || c.copies < MOST_GPU_COPIES / 2))
        return (choice){use.frequent ? TALLY_WINDOW : 0, c.copies,
                        window_slots(device, group_size)};
    if (use.frequent && use.light_reads && device->limits.wide_adds)
        return (choice){TALLY_TRAIL, c.copies, trail_length(device, group_size)};
    return c;
}

device_buffer tally_create(launch *l, const char *name, size_t cells, unsigned copies)
{
    size_t plane = cells * sizeof(int);
    device_buffer words =
        launch_array(l, name, plane * EXACT_PLANES * copies, (array_shape){.length = cells});
    l->arguments[launch_index(l, name)].most_copies = copies;
    if (l->status || l->device->kind != DEVICE_CPU) return words;
    /* An add reads first. So a fresh page faults twice, and the second time stops all threads. */
    if (plane < LARGE_PAGE) {
        pages_expect_dense(words.handle, words.bytes);
        return words;
    }
    /* Nearly all adds go to the main plane and the one below it. */
    for (size_t copy = 0; copy < copies; copy++)
        pages_expect_dense((char *)words.handle + (copy * EXACT_PLANES + EXACT_MAIN - 1) * plane,
                           2 * plane);
    return words;
}

void tally_lend(launch *l, const launch *from, const char *name, const __int128 *sums)
{
    const launch_argument *tally = &from->arguments[launch_index(from, name)];
    launch_lend(l, name, tally->buffer,
                (array_shape){.length = tally->shape.length,
                              .ways = tally->copies_used,
                              .extent = EXACT_PLANES - !sums[SUM_TOP_CARRIES]});
    /* Reading a page that was never written costs a fault, so let them be large ones. */
    if (l->device->kind == DEVICE_CPU)
        pages_expect_dense(tally->buffer.handle, tally->buffer.bytes);
}

bool tally_checks(const __int128 *sums_added, const __int128 *sums_read)
{
    return (sums_added[SUM_CHECK] - sums_read[SUM_CHECK]) % EXACT_MODULUS == 0;
}

/* A GPU thread's share of the sums, and the placements of a tally. */

typedef struct thread_state {
    GLOBAL uint *counters;
    LOCAL uint *sums; /* The group's, as low and high words: only 32-bit adds are native there. */
    slice work;
    uint lane, all_lanes;
    long check;
    bool dry, paused;
} thread_state;

FUNCTION void sum_add(thread_state *thread, int slot, long value)
{
    LOCAL uint *sum = thread->sums + 2 * slot;
    uint low = (uint)value, high = (uint)(value >> 32);
    if (low) high += add_atomic(sum, low) > ~low;
    if (high) add_atomic(sum + 1, high);
}

FUNCTION ulong scratch_index(const thread_state *thread, ulong length, uint index)
{
    return (ulong)index * thread->all_lanes + thread->lane;
}

/* The window is a direct-mapped cache of the main plane in the group's memory. A slot belongs to
 * the first cell that asks for it. The cells that everyone wants are asked for early, so the window
 * finds the hot spot without being told where it is. */
typedef struct tally {
    GLOBAL int *words; /* The group's copy. */
    uint length;
    uint window_slots; /* A power of two, or 0. */
    LOCAL uint *owners;
    LOCAL int *window;
} tally;

#define NO_OWNER 0xffffffffu

FUNCTION void plane_add(tally *t, thread_state *thread, uint plane, uint cell, int quanta)
{
    GLOBAL int *word = t->words + ((ulong)plane * t->length + cell);
    if (!overflows(add_atomic(word, quanta), quanta)) return;
    quanta = carry_of(quanta);
    while (++plane < EXACT_PLANES) {
        word += t->length;
        if (plane == EXACT_PLANES - 1) sum_add(thread, SUM_TOP_CARRIES, 1);
        if (!overflows(add_atomic(word, quanta), quanta)) return;
    }
}

FUNCTION void tally_add(tally *t, thread_state *thread, uint cell, exact amount)
{
    thread->check += amount.quanta;
    if (t->window_slots && amount.plane == EXACT_MAIN) {
        uint slot = (cell + ((cell >> 5) * 0x9e3779b1u >> 16)) & (t->window_slots - 1);
        uint owner = *(volatile LOCAL uint *)(t->owners + slot);
        if (owner == NO_OWNER) swap_if_equal(t->owners + slot, NO_OWNER, cell);
        if (owner == cell) {
            if (!overflows(add_atomic(t->window + slot, amount.quanta), amount.quanta)) return;
            amount.quanta = carry_of(amount.quanta);
            amount.plane++;
        }
    }
    plane_add(t, thread, amount.plane, cell, amount.quanta);
}

FUNCTION void tally_open(tally *t, GLOBAL int *words, array_shape shape, LOCAL uint *window,
                         uint window_slots)
{
    t->words = words + (GROUP % shape.ways) * EXACT_PLANES * shape.length;
    t->length = (uint)shape.length;
    t->window_slots = window_slots;
    t->owners = window;
    t->window = (LOCAL int *)window + window_slots;
    for (uint slot = THREAD_IN_GROUP; slot < window_slots; slot += GROUP_SIZE) {
        t->owners[slot] = NO_OWNER;
        t->window[slot] = 0;
    }
}

FUNCTION void tally_close(tally *t, thread_state *thread)
{
    for (uint slot = THREAD_IN_GROUP; slot < t->window_slots; slot += GROUP_SIZE)
        if (t->window[slot]) plane_add(t, thread, EXACT_MAIN, t->owners[slot], t->window[slot]);
}

/* A GPU thread's share of the sums, and the placements of an exact tally. */

typedef struct thread_state {
    GLOBAL uint *counters;
    LOCAL uint *sums; /* The group's, as low and high words: only 32-bit adds are native there. */
    slice work;
    uint lane, all_lanes;
    long check;
    bool dry, paused;
    WATCH_MEMBERS
} thread_state;

/* Copies of each sum. With one, the compiler would merge a warp's adds, which costs more than it
 * saves when few threads add at a time. */
enum { SUM_WAYS = 4 };

FUNCTION void sum_add(thread_state *thread, int slot, long value)
{
    LOCAL uint *sum = thread->sums + 2 * (slot * SUM_WAYS + thread->lane % SUM_WAYS);
    uint low = (uint)value, high = (uint)(value >> 32);
    if (low) high += add_atomic(sum, low) > ~low;
    if (high) add_atomic(sum + 1, high);
}

FUNCTION long sum_read(const thread_state *thread, uint slot)
{
    ulong total = 0;
    for (uint i = slot * SUM_WAYS; i < (slot + 1) * SUM_WAYS; i++)
        total += (ulong)thread->sums[2 * i + 1] << 32 | thread->sums[2 * i];
    return (long)total;
}

FUNCTION ulong scratch_index(const thread_state *thread, ulong length, uint index)
{
    return (ulong)index * thread->all_lanes + thread->lane;
}

typedef struct __attribute__((aligned(8))) trail_entry {
    uint cell;
    int quanta;
} trail_entry;

/* Its window and its trails are for the main plane. */
typedef struct tally {
    GLOBAL int *words;
    uint length;
    uint first_plane; /* Of the group's copy. */
    exact last;       /* The thread's latest add, its cell, and what the word held before. */
    uint last_cell;
    int last_word;
    uint window_slots; /* A power of two, or 0. */
    bool window_open;
    uint way; /* Its other TALLY_ flags. */
    LOCAL uint *owners;
    LOCAL int *window;
    LOCAL trail_entry *trails; /* The group's, one thread's after another. */
    uint trail_used;
} tally;

FUNCTION GLOBAL int *plane_of(const tally *t, uint plane)
{
    return t->words + (ulong)(t->first_plane + plane) * t->length;
}

/* Gives what the word held before. */
FUNCTION int word_add(const tally *t, uint plane, uint cell, int quanta)
{
    GLOBAL int *word = plane_of(t, plane) + cell;
    return t->way & TALLY_EXCHANGE ? (int)far_exchange_uint((GLOBAL uint *)word, (uint)quanta)
                                   : add_atomic(word, quanta);
}

/* Follows an add of `quanta` that overflowed a word of `plane`. */
FUNCTION void carry(const tally *t, thread_state *thread, uint plane, uint cell, int quanta)
{
    quanta = carry_of(quanta);
    /* Unrolled, because a loop round an atomic lets a warp's other threads run on without it. */
#define CARRY_ONCE                                                        \
    if (++plane == EXACT_PLANES - 1) sum_add(thread, SUM_TOP_CARRIES, 1); \
    if (!overflows(word_add(t, plane, cell, quanta), quanta) || plane == EXACT_PLANES - 1) return;
    CARRY_ONCE CARRY_ONCE CARRY_ONCE CARRY_ONCE
}

FUNCTION void check_last_add(tally *t, thread_state *thread)
{
    if (overflows(t->last_word, t->last.quanta))
        carry(t, thread, t->last.plane, t->last_cell, t->last.quanta);
}

/* An add is checked for overflow only at the next one, so the thread need not wait for its answer.
 */
FUNCTION void plane_add(tally *t, thread_state *thread, uint cell, exact amount)
{
    if (!(t->way & TALLY_TRAIL)) check_last_add(t, thread);
    t->last = amount;
    t->last_cell = cell;
    t->last_word = word_add(t, amount.plane, cell, amount.quanta);
    if (t->way & TALLY_TRAIL)
        check_last_add(t, thread); /* Few go this way, so spare the registers. */
}

/* The memory's work is by the sector of 32 bytes, for all of a warp's adds that fall in it at once.
 * A thread's successive cells are neighbours, so the whole warp sends its trails side by side. */
FUNCTION void send_trails(tally *t, thread_state *thread)
{
    const uint lane = THREAD_IN_GROUP % WARP_SIZE;
    LOCAL trail_entry *share = t->trails + (THREAD_IN_GROUP - lane) * TRAIL_LENGTH + lane;
    GLOBAL int *words = plane_of(t, EXACT_MAIN);
    WORK_OUT_ONCE(words);
    int before[TRAIL_LENGTH + 1];
    _Pragma("unroll") for (int i = 0; i < TRAIL_LENGTH; i++)
    {
        trail_entry sent = share[i * WARP_SIZE];
        before[i] = sent.quanta ? add_atomic(words + sent.cell, sent.quanta) : 0;
    }
    _Pragma("unroll") for (int i = 0; i < TRAIL_LENGTH; i++)
    {
        volatile LOCAL trail_entry *sent = share + i * WARP_SIZE;
        int quanta = sent->quanta;
        sent->quanta = 0;
        if (overflows(before[i], quanta)) carry(t, thread, EXACT_MAIN, sent->cell, quanta);
    }
    t->trail_used = 0;
    warp_gather();
}

FUNCTION void tally_add(tally *t, thread_state *thread, uint cell, exact amount)
{
    thread->check += residue(amount.quanta, amount.plane);
    if (t->way & TALLY_DROPPED && cell != NO_OWNER) return;
    if (t->way & TALLY_TRAIL && amount.plane == EXACT_MAIN && t->trail_used < TRAIL_LENGTH) {
        trail_entry entry = {cell, amount.quanta};
        t->trails[THREAD_IN_GROUP * TRAIL_LENGTH + t->trail_used++] = entry;
        return;
    }
    if (t->window_slots && t->window_open && amount.plane == EXACT_MAIN) {
        uint slot = window_slot(cell, t->window_slots);
        if (window_holds(t->owners + slot, cell)) {
            if (!overflows(add_atomic(t->window + slot, amount.quanta), amount.quanta)) return;
            amount.quanta = carry_of(amount.quanta);
            amount.plane++;
        }
    }
    plane_add(t, thread, cell, amount);
}

FUNCTION void tally_add_row(tally *t, thread_state *thread, uint cell, const exact_row *row)
{
    exact amount = {row->quanta[0], row->planes[0]};
    if (amount.quanta) tally_add(t, thread, cell, amount);
}

FUNCTION void tally_open(tally *t, GLOBAL int *words, array_shape shape, LOCAL uint *window,
                         uint window_slots, uint way, LOCAL uchar *pool)
{
    t->words = words;
    t->way = way;
    t->length = shape.length;
    t->first_plane = shape.ways ? GROUP % shape.ways * EXACT_PLANES : 0;
    /* All four, though an add of 0 is never carried: given an unset value at the top of a loop,
     * NVIDIA's assembler takes the one from the same pass for the one from the pass before. */
    t->last_word = t->last.quanta = 0;
    t->last_cell = t->last.plane = 0;
    t->window_slots = window_slots;
    t->window_open = shape.mode & TALLY_WINDOW;
    t->owners = window;
    t->window = (LOCAL int *)window + window_slots;
    for (uint slot = THREAD_IN_GROUP; slot < window_slots; slot += GROUP_SIZE) {
        t->owners[slot] = NO_OWNER;
        t->window[slot] = 0;
    }
    t->trails = way & TALLY_TRAIL ? (LOCAL trail_entry *)(pool + shape.offset) : 0;
    t->trail_used = 0;
    for (int i = 0; way & TALLY_TRAIL && i < TRAIL_LENGTH; i++)
        t->trails[i * GROUP_SIZE + THREAD_IN_GROUP].quanta = 0;
}

FUNCTION void tally_close(tally *t, thread_state *thread)
{
    for (uint slot = THREAD_IN_GROUP; slot < t->window_slots; slot += GROUP_SIZE) {
        exact held = {t->window[slot], EXACT_MAIN};
        if (held.quanta) plane_add(t, thread, t->owners[slot], held);
    }
    if (t->way & TALLY_TRAIL)
        send_trails(t, thread);
    else
        check_last_add(t, thread);
}

/* A CPU thread's share of the sums, and the placements of an exact tally. */
#include <sched.h>

typedef struct thread_state {
    uint *counters;
    long *sums;
    slice work;
    ulong next_item, end_item; /* Taken from the counter but not yet begun. */
    uint lane, first_lane, all_lanes;
    long check;
    bool dry, paused;
    WATCH_MEMBERS
} thread_state;

FUNCTION void sum_add(thread_state *thread, int slot, long value)
{
    thread->sums[slot] += value;
}

FUNCTION ulong scratch_index(const thread_state *thread, ulong length, uint index)
{
    return thread->lane * length + index;
}

enum { QUEUE_LENGTH = 256, TILE_SHIFT = 10 };

/* Adds that wait for a shared tally. Each tile of cells has a lock, which is taken once for a whole
 * queue, so hot cache lines seldom change hands and the misses of a queue overlap. */
typedef struct add_queues {
    uint used[QUEUE_TILES];
    struct queued_add {
        uint cell;
        exact amount;
    } adds[QUEUE_TILES][QUEUE_LENGTH + 1]; /* The odd length keeps them in different cache sets. */
} add_queues;

typedef struct tally {
    int *words;
    ulong length;
    add_queues *queues; /* NULL if the thread has its own copy. */
} tally;

FUNCTION void plane_add(int *words, ulong length, long *sums, uint cell, exact amount)
{
    int *word = words + amount.plane * length + cell;
    if (__builtin_expect(!__builtin_add_overflow(*word, amount.quanta, word), true)) return;
    for (uint plane = amount.plane + 1; plane < EXACT_PLANES; plane++) {
        word += length;
        sums[SUM_TOP_CARRIES] += plane == EXACT_PLANES - 1;
        if (!__builtin_add_overflow(*word, carry_of(amount.quanta), word)) return;
    }
}

static __attribute__((noinline, unused)) void drain(tally t, uint *counters, long *sums, uint tile)
{
    const struct queued_add *adds = t.queues->adds[tile];
    uint used = t.queues->used[tile], *lock = &counters[COUNTER_LOCKS + tile * LOCK_SPACING];
    for (uint i = 0; i < used; i++)
        __builtin_prefetch(t.words + adds[i].amount.plane * t.length + adds[i].cell, 1);
    for (uint tries = 1; __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE); tries++)
        if (tries % 256 == 0) sched_yield(); /* The holder may be waiting for this core. */
    for (uint i = 0; i < used; i++)
        plane_add(t.words, t.length, sums, adds[i].cell, adds[i].amount);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    t.queues->used[tile] = 0;
}

FUNCTION void tally_add(tally *t, thread_state *thread, uint cell, exact amount)
{
    thread->check += residue(amount.quanta, amount.plane);
    if (!t->queues) {
        plane_add(t->words, t->length, thread->sums, cell, amount);
        return;
    }
    uint tile = (cell >> TILE_SHIFT) % QUEUE_TILES, used = t->queues->used[tile]++;
    t->queues->adds[tile][used] = (struct queued_add){cell, amount};
    if (used + 1 == QUEUE_LENGTH) drain(*t, thread->counters, thread->sums, tile);
}

/* One vector add, which it makes only if all lie in one plane and none overflows. A row may reach
 * into the next plane, since none is added to the last. */
FUNCTION bool add_row_at_once(tally *t, thread_state *thread, uint cell, const exact_row *row)
{
    uint plane = 0; /* The highest, since a 0 is in the lowest. */
    KEEP_ROLLED for (int k = 0; k < ADDS_IN_ROW; k++) plane = max(plane, row->planes[k]);
    int *words = t->words + plane * t->length + cell, sums[ADDS_IN_ROW], odd = 0;
    long total = 0;
    KEEP_ROLLED for (int k = 0; k < ADDS_IN_ROW; k++)
    {
        int quanta = row->quanta[k];
        odd |= overflows(words[k], quanta) | ((quanta != 0) & (row->planes[k] != plane));
        sums[k] = (int)((uint)words[k] + (uint)quanta);
        total += quanta;
    }
    if (odd) return false;
    memcpy(words, sums, sizeof sums);
    thread->check += residue(total, plane);
    return true;
}

FUNCTION void tally_add_row(tally *t, thread_state *thread, uint cell, const exact_row *row)
{
    if (!t->queues && t->length >= ADDS_IN_ROW && add_row_at_once(t, thread, cell, row)) return;
    KEEP_ROLLED for (uint k = 0; k < ADDS_IN_ROW; k++)
    {
        if (row->quanta[k]) tally_add(t, thread, cell + k, (exact){row->quanta[k], row->planes[k]});
    }
}

FUNCTION void tally_open(tally *t, int *words, array_shape shape, add_queues *queues, uint thread)
{
    bool shared = !(shape.mode & TALLY_PRIVATE);
    t->words = shared ? words : words + (ulong)shape.length * EXACT_PLANES * thread;
    t->length = shape.length;
    t->queues = shared ? queues : NULL;
    memset(queues->used, 0, sizeof queues->used);
}

FUNCTION void tally_close(tally *t, thread_state *thread)
{
    for (uint tile = 0; t->queues && tile < QUEUE_TILES; tile++)
        drain(*t, thread->counters, thread->sums, tile);
}

/* The placements of one tally of plain numbers on the CPU. They are chosen at run time, so that a
 * built-in kernel has them all with no compiler. The generator defines THIS and its kin. */

typedef struct THIS(tally_of) {
    THIS_TYPE *result;
    THIS_WORD *words; /* All copies. They may be the result itself. */
    THIS_WORD *own;   /* The thread's. */
    array_shape shape;
    uint held_cell;
    THIS_SUM held;
} THIS(tally_of);

#define THIS_STRIDE ((ulong)t->shape.extent + COPY_GAP)

FUNCTION void THIS(open)(THIS(tally_of) * t, void *result, void *words, array_shape shape,
                         uint thread)
{
    *t = (THIS(tally_of)){.result = result, .words = words, .shape = shape};
    t->own = t->words + thread % shape.ways * THIS_STRIDE;
}

FUNCTION void THIS(send_to)(THIS(tally_of) * t, uint cell, THIS_SUM amount)
{
    THIS_WORD *word = t->own + cell, old, sum;
    if (t->shape.mode & TALLY_PRIVATE) {
        *word += amount;
    } else if ((THIS_SUM)0.5 == 0) {
        /* NOLINTBEGIN(bugprone-narrowing-conversions): floats never come this way. */
        __atomic_fetch_add(_Generic(word, uint *: word, default: (ulong *)word), amount,
                           __ATOMIC_RELAXED);
        /* NOLINTEND(bugprone-narrowing-conversions) */
    } else {
        __atomic_load(word, &old, __ATOMIC_RELAXED);
        do
            sum = old + amount;
        while (
            !__atomic_compare_exchange(word, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    }
}

FUNCTION void THIS(close)(THIS(tally_of) * t, thread_state *thread)
{
}

#define THIS_MERGES (t->shape.mode & TALLY_MERGE)
#define THIS_SHARE(lane) ((ulong)t->shape.extent * (lane) / thread->all_lanes)
#define THIS_CELLS                                                  \
    for (ulong cell = THIS_SHARE(thread->first_lane),               \
               end = THIS_SHARE(thread->first_lane + PACKET_LANES); \
         cell < end; cell++)
#include "place/prelude/tally.h"

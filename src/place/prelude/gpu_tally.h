/* The placements of one tally of plain numbers on a GPU. The generator defines THIS and its kin. */

typedef struct THIS(tally_of) {
    GLOBAL THIS_TYPE *result;
    GLOBAL THIS_WORD *words; /* All copies. They may be the result itself. */
    GLOBAL THIS_WORD *own;   /* The group's. */
    LOCAL THIS_NEAR *near;
    LOCAL uint *owners;
    array_shape shape;
    uint slots; /* Of `near`. */
    uint held_cell;
    THIS_SUM held;
} THIS(tally_of);

FUNCTION void THIS(open)(THIS(tally_of) * t, GLOBAL uint *result, GLOBAL uint *words,
                         array_shape shape, LOCAL uchar *pool)
{
    t->result = (GLOBAL THIS_TYPE *)result;
    t->words = (GLOBAL THIS_WORD *)words;
    t->own = t->words + (ulong)(GROUP % shape.ways) * shape.extent;
    t->shape = shape;
    t->held_cell = 0;
    t->held = 0;
#if THIS_WAY & (TALLY_SHARED | TALLY_WINDOW)
    t->slots = THIS_WAY & TALLY_WINDOW ? shape.mode : shape.extent;
    t->near = (LOCAL THIS_NEAR *)(pool + shape.offset);
    t->owners = (LOCAL uint *)(t->near + t->slots);
    for (uint slot = THREAD_IN_GROUP; slot < t->slots; slot += GROUP_SIZE) {
        t->near[slot] = 0;
        if (THIS_WAY & TALLY_WINDOW) t->owners[slot] = NO_OWNER;
    }
#endif
}

FUNCTION void THIS(far_add_to)(THIS(tally_of) * t, uint cell, THIS_SUM amount)
{
#if THIS_WAY & TALLY_EXCHANGE
    JOINED(far_exchange_, THIS_SUM)(t->own + cell, amount);
#else
    if (sizeof(THIS_WORD) == sizeof(THIS_SUM)) {
        JOINED(far_add_, THIS_SUM)((GLOBAL THIS_SUM *)(t->own + cell), amount);
        return;
    }
    ulong carry = far_carrying((GLOBAL uint *)(t->own + cell), (ulong)amount);
    if (carry) far_add_ulong((GLOBAL ulong *)(t->result + cell), carry);
#endif
}

FUNCTION void THIS(send_to)(THIS(tally_of) * t, uint cell, THIS_SUM amount)
{
#if THIS_WAY & TALLY_WARP
    if (!warp_merge(cell, &amount)) return;
#endif
#if THIS_WAY & (TALLY_SHARED | TALLY_WINDOW)
    uint slot = THIS_WAY & TALLY_WINDOW ? window_slot(cell, t->slots) : cell;
    if (THIS_WAY & TALLY_SHARED || window_holds(t->owners + slot, cell)) {
        amount = JOINED(near_add_, THIS_SUM)(t->near + slot, amount);
        if (amount == 0) return;
    }
#endif
    THIS(far_add_to)(t, cell, amount);
}

FUNCTION void THIS(close)(THIS(tally_of) * t, thread_state *thread)
{
#if THIS_WAY & (TALLY_SHARED | TALLY_WINDOW)
    for (uint slot = THREAD_IN_GROUP; slot < t->slots; slot += GROUP_SIZE)
        if (t->near[slot] != 0)
            THIS(far_add_to)(t, THIS_WAY & TALLY_WINDOW ? t->owners[slot] : slot, t->near[slot]);
#endif
}

#define THIS_STRIDE ((ulong)t->shape.extent)
#define THIS_MERGES (THIS_WAY & TALLY_MERGE)
#define THIS_CELLS \
    for (ulong cell = thread->lane; cell < t->shape.extent; cell += GROUPS * GROUP_SIZE)
#include "place/prelude/tally.h"

/* An item's share of a block. A kernel works on all of its slots in one phase after another, so a
 * choice of type or mode is made once for them all, the CPU vectorises each phase, and a GPU has
 * all of a phase's reads in flight together. */
#include "lookup/kernel/layout.h"

#ifdef CPU_ENTRY
#define SHARERS 1
#define SLOTS_OF(k, b) for (ulong k = 0; k < (b).count; k++)
#define ENTRY_AT(b, k) ((b).first + (k))
#else
/* Slots past the end repeat the last entry, because a branch would part their reads. So whatever
 * may not be done twice must test `count`. */
#define SHARERS GPU_SHARERS
#define SLOTS_OF(k, b) _Pragma("unroll") for (uint k = 0; k < SLOTS; k++)
#define ENTRY_AT(b, k) ((b).first + ((k) * SHARERS < (b).after ? (k) * SHARERS : (b).after))
#endif
#define SLOTS (BLOCK_ENTRIES / SHARERS)

typedef struct block {
    ulong first;
    uint after; /* Entries of the array that follow the first. */
    uint count; /* Slots that hold an entry of their own. */
} block;

/* There must be some entries. */
FUNCTION block block_of(ulong item, ulong entries)
{
    ulong first = item / SHARERS * BLOCK_ENTRIES + item % SHARERS;
    block b;
    b.first = first < entries ? first : entries - 1;
    b.after = (uint)(entries - 1 - b.first);
    b.count = first >= entries ? 0 : b.after / SHARERS < SLOTS ? b.after / SHARERS + 1 : SLOTS;
    return b;
}

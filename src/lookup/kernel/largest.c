/* Gives each item the largest index in its share of `run` blocks. A negative index has the
 * largest bits of all. */
#include "lookup/kernel/indices.h"

/* clang-format off */
KERNEL(largest, TABLE(uchar, index8), TABLE(ushort, index16), TABLE(uint, index32),
       TABLE(long, index64), VALUE(uint, sign), VALUE(uint, run), OUT(ulong, tops))
/* clang-format on */
{
    ulong top = 0, first = ITEM / SHARERS * ARG(run);
    for (ulong i = first; i < first + ARG(run); i++) {
        block b = block_of(i * SHARERS + ITEM % SHARERS, index_count(ctx));
        READ_INDICES(b)
        INDICES_OF(k, b, top = bits > top ? bits : top)
    }
    SET(tops, ITEM, top);
}

/* Counts the indices. */
#include "lookup/kernel/bins.h"

/* clang-format off */
KERNEL(count_bins, TABLE(uchar, index8), TABLE(ushort, index16), TABLE(uint, index32),
       TABLE(long, index64), VALUE(uint, sign), TALLY(long, bins), OUT(uint, fault))
/* clang-format on */
{
    block b = block_of(ITEM, index_count(ctx));
    ADD_BLOCK(k, b, 1);
}

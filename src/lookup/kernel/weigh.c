/* Sums the weights of each index. It is apart from count.c, which runs on GPUs with no doubles. */
#include "lookup/kernel/bins.h"

/* clang-format off */
KERNEL(weigh_bins, TABLE(uchar, index8), TABLE(ushort, index16), TABLE(uint, index32),
       TABLE(long, index64), VALUE(uint, sign), TABLE(float, real32), TABLE(double, real64),
       TALLY(double, bins), OUT(uint, fault))
/* clang-format on */
{
    block b = block_of(ITEM, index_count(ctx));
    if (LEN(real64)) {
        ADD_BLOCK(k, b, AT(real64, ENTRY_AT(b, k)));
    } else {
        ADD_BLOCK(k, b, AT(real32, ENTRY_AT(b, k)));
    }
}

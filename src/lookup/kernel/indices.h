/* Reads indices of any width, as unsigned `bits`. They are in the one table of the four that is
 * not empty, and `sign` is their top bit if they are signed and narrower than 64 bits. */
#include "lookup/kernel/block.h"

#define BY_WIDTH(word, k, b, statement) \
    if (LEN(index64)) {                 \
        word(index64, k, b, statement)  \
    } else if (LEN(index32)) {          \
        word(index32, k, b, statement)  \
    } else if (LEN(index16)) {          \
        word(index16, k, b, statement)  \
    } else {                            \
        word(index8, k, b, statement)   \
    }

/* After READ_INDICES, INDICES_OF runs a statement with each slot's `bits`. A GPU starts all the
 * reads first. A CPU looks ahead by itself, and does better with one loop. */
#define READ_AND_RUN(table, k, b, statement)    \
    UNROLLED                                    \
    SLOTS_OF (k, b) {                           \
        ulong bits = AT(table, ENTRY_AT(b, k)); \
        statement;                              \
    }
#ifdef CPU_ENTRY
#define UNROLLED _Pragma("GCC unroll 4")
#define READ_INDICES(b)
#define INDICES_OF(k, b, statement) BY_WIDTH(READ_AND_RUN, k, b, statement)
#else
#define UNROLLED
#define READ_INDICES(b)    \
    ulong all_bits[SLOTS]; \
    BY_WIDTH(READ_AND_RUN, k, b, all_bits[k] = bits)
#define INDICES_OF(k, b, statement) \
    SLOTS_OF (k, b) {               \
        ulong bits = all_bits[k];   \
        statement;                  \
    }
#endif

FUNCTION ulong index_count(CONTEXT)
{
    return LEN(index8) | LEN(index16) | LEN(index32) | LEN(index64);
}

/* Bits below this are an index from 0 to below `end`. */
FUNCTION ulong plain_end(CONTEXT, uint end)
{
    return ARG(sign) && ARG(sign) < end ? ARG(sign) : end;
}

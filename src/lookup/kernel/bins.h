#include "lookup/kernel/indices.h"

/* Adds `amount`, which may depend on the slot k, to the bin of each index in the block. */
#define ADD_BLOCK(k, b, amount)               \
    ulong end = plain_end(ctx, LEN(bins));    \
    bool faulty = false;                      \
    READ_INDICES(b)                           \
    INDICES_OF(k, b, {                        \
        if (__builtin_expect(bits >= end, 0)) \
            faulty = true;                    \
        else if (k < (b).count)               \
            ADD(bins, (uint)bits, amount);    \
    })                                        \
    if (faulty) SET(fault, 0, 1)

/* Copies rows of `words` words. They are in the one table of the four that is not empty. On a GPU
 * `parts` neighbouring items share each row, so that their reads and writes lie side by side. */
#include "lookup/kernel/indices.h"

/* For an index that is negative or too large. The row is in range even if the index is refused. */
FUNCTION ulong fit_row(CONTEXT, ulong bits, bool *faulty)
{
    long rows = ARG(rows), index = (long)(bits ^ ARG(sign)) - (long)ARG(sign);
    if (ARG(mode) == MODE_CLIP) return index < 0 ? 0 : rows - 1;
    if (index < 0 && index >= -rows) return index + rows;
    *faulty = ARG(mode) == MODE_RAISE;
    long rest = index % rows;
    return rest < 0 ? rest + rows : rest;
}

#define ROW (__builtin_expect(bits < end, 1) ? bits : fit_row(ctx, bits, &faulty))

#define BY_WORD(copy)          \
    if (LEN(table64)) {        \
        copy(table64, out64)   \
    } else if (LEN(table32)) { \
        copy(table32, out32)   \
    } else if (LEN(table16)) { \
        copy(table16, out16)   \
    } else {                   \
        copy(table8, out8)     \
    }

#define COPY_WORDS(table, out) INDICES_OF(k, b, SET(out, ENTRY_AT(b, k), AT(table, ROW)))

/* A piece of fixed size is one move to a CPU. A row's last piece may overlap the one before. */
#define COPY_PIECES(table, out, size)                                        \
    SLOTS_OF (k, b) {                                                        \
        KEEP_ROLLED for (ulong w = part; w < words; w += parts * (size))     \
        {                                                                    \
            ulong at = w < words - (size) ? w : words - (size), piece[size]; \
            for (int i = 0; i < (size); i++)                                 \
                piece[i] = AT(table, rows[k] * words + at + i);              \
            for (int i = 0; i < (size); i++)                                 \
                SET(out, ENTRY_AT(b, k) * words + at + i, piece[i]);         \
        }                                                                    \
    }

#define COPY_ROWS(table, out)       \
    if (SHARERS > 1) {              \
        COPY_PIECES(table, out, 1)  \
    } else if (words < 4) {         \
        COPY_PIECES(table, out, 2)  \
    } else if (words < 16) {        \
        COPY_PIECES(table, out, 4)  \
    } else {                        \
        COPY_PIECES(table, out, 16) \
    }

/* clang-format off */
KERNEL(take, TABLE(uchar, index8), TABLE(ushort, index16), TABLE(uint, index32), TABLE(long, index64),
       VALUE(uint, sign), VALUE(int, mode), VALUE(uint, rows), VALUE(uint, words), VALUE(uint, parts),
       TABLE(uchar, table8), TABLE(ushort, table16), TABLE(uint, table32), TABLE(ulong, table64),
       OUT(uchar, out8), OUT(ushort, out16), OUT(uint, out32), OUT(ulong, out64), OUT(uint, fault))
/* clang-format on */
{
    uint parts = SHARERS == 1 ? 1 : ARG(parts), part = (uint)ITEM % parts;
    ulong words = ARG(words);
    block b = block_of((uint)ITEM / parts, index_count(ctx));
    ulong end = plain_end(ctx, ARG(rows));
    bool faulty = false;
    READ_INDICES(b)
    if (words == 1) {
        BY_WORD(COPY_WORDS)
    } else {
        uint rows[SLOTS];
        INDICES_OF(k, b, rows[k] = (uint)ROW)
        BY_WORD(COPY_ROWS)
    }
    if (faulty) SET(fault, 0, 1);
}

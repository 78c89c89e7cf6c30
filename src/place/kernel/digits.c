/* Moves an exact tally's cells, from `first` on, to or from a window. There each digit lies within
 * half a unit of the next, so it does not depend on who added what. An item is a cell.
 * Words are written only if they change, so that empty pages stay untouched. */
#include "place/kernel/digits.h"

/* clang-format off */
KERNEL(digits, VALUE(int, action), VALUE(uint, first), VALUE(uint, copies), VALUE(uint, planes),
       TOTALS(exact, tally), SCRATCH(int, window))
/* clang-format on */
{
    const ulong stride = LEN(tally);
    const bool adds = ARG(action) == DIGITS_ADD;
    GLOBAL int *words = (GLOBAL int *)ARG(tally) + ARG(first) + ITEM;
    GLOBAL int *digits =
        ARG(window) + ITEM / ROW_CELLS * ROW_CELLS * EXACT_PLANES + ITEM % ROW_CELLS;
    int any = 0;
    for (ulong plane = 0; adds && plane < EXACT_PLANES; plane++)
        any |= digits[plane * ROW_CELLS];
    if (adds && !any) return;

    long carry = 0;
    int digit = 0;
    for (ulong plane = 0; plane < EXACT_PLANES; plane++) {
        long sum = carry + (adds ? digits[plane * ROW_CELLS] : 0);
        for (ulong copy = 0; plane < ARG(planes) && copy < ARG(copies); copy++) {
            GLOBAL int *word = words + (copy * EXACT_PLANES + plane) * stride;
            sum += *word;
            if (ARG(action) == DIGITS_TAKE && *word) *word = 0;
        }
        carry = plane + 1 < EXACT_PLANES ? (sum + (1 << (EXACT_SHIFT - 1))) >> EXACT_SHIFT : 0;
        digit = (int)(sum - carry * (1 << EXACT_SHIFT));
        any |= digit;
        if (!adds)
            digits[plane * ROW_CELLS] = digit;
        else if (words[plane * stride] != digit)
            words[plane * stride] = digit;
    }
    if (any) SUM(SUM_FILLED_CELLS, 1);
    if (digit) SUM(SUM_TOP_DIGITS, 1);
}

/* Adds to a tally of each type. Amounts have either sign, and fill both halves of a long. */
/* clang-format off */
KERNEL(tallies, TABLE(uint, cells), TABLE(long, amounts), TALLY(int, ints), TALLY(uint, uints),
       TALLY(long, longs), TALLY(ulong, ulongs), TALLY(float, floats), TALLY(double, doubles),
       VALUE(uint, ones))
/* clang-format on */
{
    for (uint i = 0; i < ones; i++)
        ADD(floats, 0, 1);
    /* An item's adds are uneven in number, so that warps diverge. */
    for (uint i = 3 * (uint)ITEM; i < 3 * ITEM + ITEM % 4 && i < LEN(cells); i++) {
        uint cell = AT(cells, i);
        long amount = AT(amounts, i);
        ADD(ints, cell, (int)(amount >> 20));
        ADD(uints, cell, (uint)amount);
        ADD(longs, cell, amount);
        ADD(ulongs, cell, (uint)amount);
        if (amount & 1) ADD(floats, cell, (float)(amount % 64));
        ADD(doubles, cell, (double)(amount >> 16));
    }
}

/* Each item adds 64 times in a row to a cell of its own. */
KERNEL(planted_runs, TALLY(uint, counts))
{
    for (uint k = 0; k < 64; k++)
        ADD(counts, (uint)ITEM * 33 % LEN(counts), k);
}

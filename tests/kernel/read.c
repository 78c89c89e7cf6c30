/* Reads a finished tally. An item is a cell. */
KERNEL(read_cell, TOTALS(exact, totals), OUT(float, values))
{
    SET(values, ITEM, TOTAL(totals, (uint)ITEM));
}

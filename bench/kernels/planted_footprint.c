/* A whole warp reads one entry at a time, at random over a table of 16384. */
KERNEL(planted_footprint, TABLE(float, table), OUT(float, sums))
{
    uint state = (uint)(ITEM / 32) * 2654435761u;
    float sum = 0;
    for (uint k = 0; k < 256; k++) {
        state = state * 1664525u + 1013904223u;
        sum += AT(table, state >> 18);
    }
    SET(sums, ITEM, sum);
}

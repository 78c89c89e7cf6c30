/* Sums weights by bin. */
KERNEL(histogram, TABLE(uint, bins), TABLE(float, weights), TALLY(float, totals),
       TALLY(ulong, counts))
{
    uint bin = AT(bins, ITEM);
    ADD(totals, bin, AT(weights, ITEM));
    ADD(counts, bin, 1);
}

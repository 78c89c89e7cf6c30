/* One read and one add go with thousands of operations. */
KERNEL(planted_arithmetic, TABLE(float, seeds), TALLY(uint, counts))
{
    float x = AT(seeds, (uint)ITEM % LEN(seeds));
    for (int k = 0; k < 4000; k++)
        x = fmaf(-3.9f * x, x, 3.9f * x);
    ADD(counts, ((uint)ITEM + (x > 0.5f)) % LEN(counts), 1);
}

/* A binary search: how many of the sorted knots lie at or below each key. */
KERNEL(search, TABLE(float, knots), TABLE(float, keys), OUT(uint, ranks))
{
    float key = AT(keys, ITEM);
    uint low = 0, high = LEN(knots);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (AT(knots, middle) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    SET(ranks, ITEM, low);
}

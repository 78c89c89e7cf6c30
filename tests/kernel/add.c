/* Adds each value to its cell, and tells the host how it was rounded. */
/* clang-format off */
KERNEL(add, TABLE(float, values), TABLE(uint, noises), TABLE(uint, cells),
       OUT(int, quanta), OUT(uint, planes), TALLY(exact, totals))
/* clang-format on */
{
    exact amount = to_exact(AT(values, ITEM), AT(noises, ITEM));
    SET(quanta, ITEM, amount.quanta);
    SET(planes, ITEM, amount.plane);
    ADD(totals, AT(cells, ITEM), amount);
}

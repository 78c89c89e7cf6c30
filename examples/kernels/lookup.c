/* Each item reads two entries of a table, at places that depend on its data. */
KERNEL(lookup, TABLE(float, table), TABLE(uint2, places), OUT(float, sums))
{
    uint2 at = AT(places, ITEM);
    SET(sums, ITEM, AT(table, at.x) + AT(table, at.y));
}

/* lookup.c on a table of `entries` floats that is stored several times over. Each 256 items in a
 * row, which are one group's, use one of the copies. If groups did not share what is cached, the
 * number of copies would make no difference. */
KERNEL(lookup_apart, TABLE(float, table), TABLE(uint2, places), OUT(float, sums),
       VALUE(uint, entries))
{
    uint start = ((uint)(ITEM / 256) * 2654435761u >> 16) % (LEN(table) / entries) * entries;
    uint2 at = AT(places, ITEM);
    SET(sums, ITEM, AT(table, start + at.x) + AT(table, start + at.y));
}

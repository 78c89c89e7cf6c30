/* Each item waits on a chain of reads from far away, so it needs many others beside it. It reads
 * `table` only once. */
KERNEL(planted_waiting, TABLE(float, table), TABLE(uint, links), OUT(float, ends))
{
    uint at = (uint)ITEM % LEN(links);
    for (int k = 0; k < 32; k++)
        at = AT(links, at) % LEN(links);
    SET(ends, ITEM, AT(table, at % LEN(table)));
}

/* Neighbouring items read entries `stride` apart, many times. */
KERNEL(planted_banks, TABLE(float, table), OUT(float, sums), VALUE(uint, stride))
{
    float sum = 0;
    for (uint k = 0; k < 256; k++)
        sum += AT(table, ((uint)ITEM * stride + k) % 1024);
    SET(sums, ITEM, sum);
}

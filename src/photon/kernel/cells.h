/* Where a grid's cells and gates lie in a tally, and what a quantum is worth. The host, the
 * transport and the final reading all go by these. */

/* The two bits of a coordinate within a brick, spread to every third bit. */
FUNCTION uint spread_bits(uint i)
{
    return (i & 1u) | (i & 2u) << 2;
}

FUNCTION uint cell_index(const grid *g, bool bricks, uint i, uint j, uint k)
{
    if (!bricks) return i + j * g->jump_y + k * g->jump_z;
    return (i >> BRICK_SHIFT) * BRICK_CELLS + (j >> BRICK_SHIFT) * g->jump_y +
           (k >> BRICK_SHIFT) * g->jump_z + spread_bits(i) + 2 * spread_bits(j) +
           4 * spread_bits(k);
}

FUNCTION uint gathered_bits(uint bits)
{
    return (bits & 1u) | (bits >> 2 & 2u);
}

typedef struct coordinates {
    uint i, j, k;
} coordinates;

FUNCTION coordinates cell_coordinates(const grid *g, bool bricks, uint cell)
{
    uint k = cell / g->jump_z, rest = cell - k * g->jump_z;
    uint j = rest / g->jump_y, i = rest - j * g->jump_y;
    coordinates in_rows = {i, j, k};
    coordinates in_bricks = {i / BRICK_CELLS << BRICK_SHIFT | gathered_bits(i),
                             j << BRICK_SHIFT | gathered_bits(i >> 1),
                             k << BRICK_SHIFT | gathered_bits(i >> 2)};
    return bricks ? in_bricks : in_rows;
}

FUNCTION float gain_of_gate(const timing *time, int gate)
{
    float doublings = minf(maxf(fused(time->slope, (float)gate, time->offset), 0.0f), time->limit);
    return bits_float((uint)((int)doublings + 127) << 23);
}

/* Turns the tally into the output: floats in the user's order and units. An item is
 * BRICK_CELLS cells in a row, because most of a large tally is empty and can be skipped. */
#include "photon/kernel/layout.h"

#include "photon/kernel/cells.h"

/* Negative values, which are reflectance, have a scale of their own. */
/* clang-format off */
KERNEL(resolve, VALUE(world, world), VALUE(int, bricks), VALUE(float, scale), VALUE(float, negative_scale),
       TABLE(float, cell_scales), TOTALS(exact, field), OUT(float, values))
/* clang-format on */
{
    const grid *g = &ARG(world).grid;
    const timing *time = &ARG(world).time;
    uint first = (uint)ITEM * BRICK_CELLS, left = LEN(field) - first;
    uint count = left < BRICK_CELLS ? left : BRICK_CELLS;
    if (!ANY_TOTAL(field, first, count)) return;
    for (uint slot = first; slot < first + count; slot++) {
        uint gate = slot / time->cells, cell = slot - gate * time->cells;
        coordinates at = cell_coordinates(g, ARG(bricks), cell);
        if (at.i >= g->size_x || at.j >= g->size_y || at.k >= g->size_z) continue;
        float value = TOTAL(field, slot);
        if (value == 0.0f) continue;
        value *= value > 0.0f ? ARG(scale) : ARG(negative_scale);
        if (LEN(cell_scales)) value *= AT(cell_scales, cell);
        SET(values, ((gate * g->size_z + at.k) * g->size_y + at.j) * g->size_x + at.i,
            value / gain_of_gate(time, (int)gate));
    }
}

/* Turns the tally into the output: floats in the user's order and units. An item is a value. */
#include "photon/kernel/layout.h"

#include "photon/kernel/cells.h"

/* Negative values, which are reflectance, have a scale of their own. */
/* clang-format off */
KERNEL(resolve, VALUE(world, world), VALUE(int, bricks), VALUE(float, scale), VALUE(float, negative_scale),
       TABLE(float, cell_scales), TOTALS(exact, field), OUT(float, values))
/* clang-format on */
{
    const grid *g = &ARG(world).grid;
    uint item = (uint)ITEM, row = item / g->size_x, slab = row / g->size_y, gate = slab / g->size_z;
    uint cell = cell_index(g, ARG(bricks), item - row * g->size_x, row - slab * g->size_y,
                           slab - gate * g->size_z);
    float value = TOTAL(field, gate * ARG(world).time.cells + cell);
    if (value == 0.0f) return;
    value *= value > 0.0f ? ARG(scale) : ARG(negative_scale);
    if (LEN(cell_scales)) value *= AT(cell_scales, cell);
    SET(values, item, value / gain_of_gate(&ARG(world).time, (int)gate));
}

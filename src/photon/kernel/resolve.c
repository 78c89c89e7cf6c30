/* Turns the tally into the output: floats in the user's order and units. An item is
 * BRICK_CELLS cells in a row, because most of a large tally is empty and can be skipped. */
#include "photon/kernel/layout.h"

#include "photon/kernel/cells.h"

/* `scales` has an entry for each layer and set: for positive values, for negative ones, which are
 * reflectance, and for a mesh's faces. The shares are read in launch weights. */
/* clang-format off */
KERNEL(resolve, VALUE(world, world), VALUE(int, bricks), VALUE(uint, first_item),
       TABLE(vec3, scales), TABLE(float, cell_scales), TOTALS(exact, field),
       OUT(float, values), OUT(float, faces), OUT(float, shares))
/* clang-format on */
{
    const grid *g = &ARG(world).grid;
    const timing *time = &ARG(world).time;
    const layering *layers = &ARG(world).layers;
    const uint lanes = layers->sets * layers->parts;
    uint first = (ARG(first_item) + (uint)ITEM) * BRICK_CELLS, left = LEN(field) - first;
    uint count = left < BRICK_CELLS ? left : BRICK_CELLS;
    if (!ANY_TOTAL(field, first, count)) return;
    for (uint word = first; word < first + count; word++) {
        if (word >= layers->shares_at) {
            SET(shares, word - layers->shares_at,
                TOTAL(field, word) * (1.0f / (1 << QUANTUM_BITS)));
            continue;
        }
        if (!LEN(values)) continue;
        uint slot = lanes > 1 ? word / lanes : word, lane = word - slot * lanes;
        uint frame = slot / time->cells, cell = slot - frame * time->cells;
        coordinates at = cell_coordinates(g, ARG(bricks), cell);
        bool is_face = cell >= layers->faces_at;
        if (!is_face && (at.i >= g->size_x || at.j >= g->size_y || at.k >= g->size_z)) continue;
        float value = TOTAL(field, word);
        if (value == 0.0f) continue;

        uint layer = layers->count > 1 ? frame / layers->gates : 0;
        uint set = lane >> (layers->parts - 1), part = lane & (layers->parts - 1);
        float gain = gain_of_gate(time, (int)(frame - layer * layers->gates));
        vec3 scale = AT(scales, layer * layers->sets + set);
        frame += part * layers->count * layers->gates;
        if (is_face) {
            uint face = frame * (time->cells - layers->faces_at) + cell - layers->faces_at;
            SET(faces, face * layers->sets + set, value * scale.z / gain);
            continue;
        }
        value *= value > 0.0f ? scale.x : scale.y;
        if (LEN(cell_scales)) value *= AT(cell_scales, cell);
        cell = ((frame * g->size_z + at.k) * g->size_y + at.j) * g->size_x + at.i;
        SET(values, cell * layers->sets + set, value / gain);
    }
}

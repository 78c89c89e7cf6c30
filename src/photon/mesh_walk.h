/* Walks a mesh's search tree on the host. */
#ifndef PHOTON_MESH_WALK_H
#define PHOTON_MESH_WALK_H

#include "photon/mesh_shape.h"

/* Lists the elements of the leaves that meet a region. */
typedef struct tree_walk {
    const mesh_tables *tables;
    tree_box region;
    size_t box, next, end;
    size_t steps; /* Boxes and elements so far. */
} tree_walk;

static inline bool boxes_meet(const tree_box *a, const tree_box *b)
{
    bool meet = true;
    for (int axis = 0; axis < 3; axis++)
        meet &= (a->low[axis] <= b->high[axis]) & (a->high[axis] >= b->low[axis]);
    return meet;
}

static inline bool walk_next(tree_walk *walk, uint32_t *element)
{
    for (; walk->next == walk->end; walk->steps++) {
        if (walk->box == walk->tables->box_count) return false;
        const tree_box *box = &walk->tables->boxes[walk->box++];
        if (boxes_meet(box, &walk->region)) {
            walk->next = leaf_first(box);
            walk->end = leaf_end(box);
        } else {
            walk->box = box->skip;
        }
    }
    walk->steps++;
    *element = walk->tables->leaf_elements[walk->next++];
    return true;
}

#endif

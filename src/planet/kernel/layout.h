/* What the host and the planet's kernels agree on. */
#ifndef PLANET_KERNEL_LAYOUT_H
#define PLANET_KERNEL_LAYOUT_H

enum {
    STRIP_POINTS = 16, /* Side by side in a map's row or in the sorted points. */
    LEAF_STRIPS = 16,
    LEAF_POINTS = STRIP_POINTS * LEAF_STRIPS,
};

/* A tile has a list for each batch. It counts the planes that have the whole tile above them and
 * those that may cut it, and numbers the latter within the batch. */
enum {
    LIST_ABOVE,
    LIST_COUNT,
    LIST_PLANES,
    LIST_END = 0xffff, /* Follows the last plane. */
    UNCULLED = 0xffff, /* The count of a list that overflowed: the whole batch is to be tested. */
};

/* A ball round some points. The lists' places are within one batch's lists of a level. */
typedef struct tile_ball {
    float x, y, z, radius;
    unsigned list, parent_list;
    unsigned room; /* For planes in its list. */
} tile_ball;

/* The planes whose lists are in memory together. */
typedef struct plane_span {
    unsigned first, end;
    unsigned batch; /* They are culled so many at a time, which keeps lists short. */
} plane_span;

#endif

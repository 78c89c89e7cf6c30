/* Balls round patches of the points, nested. A plane that misses a ball moves all its points
 * alike, so only the planes that cut it are passed down. A level spans two of a quadtree's, which
 * halves the launches and the lists. */
#ifndef PLANET_TREE_H
#define PLANET_TREE_H

#include "planet/kernel/layout.h"
#include "planet/sites.h"

#include <lightfast/device.h>

enum { MOST_LEVELS = 8 };

/* None of these changes a height. */
typedef struct tree_limits {
    uint64_t top_tests;   /* Levels are added until the top one makes no more tests than this. */
    size_t list_bytes;    /* Planes go down in spans whose lists fit, or else a batch at a time. */
    float spare;          /* Standard deviations of room in a list, beyond its expected length. */
    uint32_t least_items; /* Batches shrink until the leaves' culling has so many items. */
} tree_limits;

typedef struct tree_level {
    tile_ball *tiles; /* In rows. Loose points make one row. */
    uint32_t across, down;
    uint32_t stride; /* Words in one batch's lists. */
} tree_level;

typedef struct tree {
    tree_level levels[MOST_LEVELS]; /* From the leaves up. */
    unsigned depth;
    uint32_t batch; /* Planes in each. */
    uint32_t span_batches;
} tree;

tree_limits tree_limits_for(const lf_device_info *device);

/* Follow it with tree_free, even after a failure. */
lf_status tree_build(const sites *s, uint32_t planes, tree_limits limits, unsigned threads, tree *t,
                     lf_error *err);
void tree_free(tree *t);

#endif

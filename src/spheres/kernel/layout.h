/* What the host and the kernel agree on. Lengths are in the scene's own unit, in which every sphere
 * lies within 1 of the origin. */
#ifndef SPHERES_KERNEL_LAYOUT_H
#define SPHERES_KERNEL_LAYOUT_H

/* A node of the tree is four boxes in a row, and a box is two float4: its centre and its link, then
 * its half sides. A link is the index of a node's first float4, or else names a leaf. */
enum {
    NODE_BOXES = 4,
    NODE_ENTRIES = 2 * NODE_BOXES,
    LEAF_BIT = 1,         /* Then three bits of the count less one, */
    LEAF_FIRST_SHIFT = 4, /* and the first sphere. */
    LEAF_MOST = 8,
    TREE_LEVELS = 32,
};

/* Items run through square tiles of pixels, so that neighbours in a warp or a vector see much the
 * same spheres. */
enum { TILE_SIDE = 32, TILE_PIXELS = TILE_SIDE * TILE_SIDE };

#define ENDLESS 1e9f /* As a ray's reach. */

typedef struct triple {
    float x, y, z;
} triple;

/* A vector that varies over the picture: middle + x right + y down, in pixels from its middle. */
typedef struct gradient {
    triple middle, right, down;
} gradient;

typedef struct shot {
    gradient start, heading;             /* Of the camera's rays. */
    triple lamp, lamp_across, lamp_over; /* The way to its centre, and two radii of its disc. */
    triple highlight;                    /* The normal that mirrors the lamp. */
    unsigned width, height;
    unsigned tiles, tiles_across, first_tile, tile_step; /* The order of the tiles. */
    unsigned samples;
    unsigned rings, sectors;      /* A sample sends one ray to each such patch of its sky. */
    float sector_cos, sector_sin; /* Of a sector's angle. */
    float sky_distance;
    unsigned shadows;
    unsigned background; /* Like any colour, red in the lowest byte. */
} shot;

#endif

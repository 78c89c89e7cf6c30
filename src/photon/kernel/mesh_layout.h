/* A mesh as the host lays it out and the kernel reads it. */
#ifndef PHOTON_KERNEL_MESH_LAYOUT_H
#define PHOTON_KERNEL_MESH_LAYOUT_H

/* A link says what lies behind a face: a kind in its top bits, and an element below them. */
enum {
    LINK_SHIFT = 28,
    LINK_ELEMENT_MASK = (1 << LINK_SHIFT) - 1,
    LINK_SAME = 0,    /* That element, which has the same label. */
    LINK_OTHER = 1,   /* That element, which has another label, but not 0. */
    LINK_FILLER = 2,  /* An element of label 0. */
    LINK_SURFACE = 3, /* Nothing. */
    LINK_SEAM = 4,    /* Tissue that does not share the face, so it must be searched for. */
};

/* A box of the search tree. The boxes are stored depth first, so a walk needs no stack: a hit
 * goes on to the next box, and a miss to `skip`. The walk ends at the number of boxes. */
typedef struct tree_box {
    float low[3];
    unsigned skip;
    float high[3];
    unsigned leaf; /* 0, or first << LEAF_SHIFT | count: a range of the tree's element list. */
} tree_box;

enum { LEAF_SHIFT = 4, LEAF_COUNT_MASK = (1 << LEAF_SHIFT) - 1 };

#endif

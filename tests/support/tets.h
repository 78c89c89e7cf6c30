/* Meshes to test with. They are scratch memory, and a test may edit them. */
#ifndef TESTS_SUPPORT_TETS_H
#define TESTS_SUPPORT_TETS_H

#include "support/vec.h"

#include <stddef.h>
#include <stdint.h>

enum { SPARE_ELEMENTS = 4 }; /* That a test may append. */

typedef struct tets {
    double (*nodes)[3];
    uint32_t (*elements)[4];
    uint32_t *labels;
    size_t node_count, element_count;
} tets;

/* The planes that cut one axis, in rising order. */
typedef struct cuts {
    double at[40];
    size_t count;
} cuts;

/* Six elements of label 1 in each box between the cuts, half of them of each handedness. */
tets tets_lattice(const cuts axes[3]);

/* A lattice of `cells` equal cubes a side, from the origin to `side`. */
tets tets_cube(double side, size_t cells);

/* A ball about the origin: a fan from its centre, node 0, to facets that span pi / `rings`. */
tets tets_ball(double radius, uint32_t rings);

/* Moves each node of a cube's lattice that is off its surface, so as to leave slivers a
 * thousandth of their first volume. No element is turned inside out. */
void tets_make_slivers(tets *mesh, double side);

/* The same elements, each with four nodes of its own. */
tets tets_unmerge(const tets *mesh);

vec tets_corner(const tets *mesh, size_t element, int corner);
vec tets_centroid(const tets *mesh, size_t element);
double tets_signed_volume(const tets *mesh, size_t element);

#endif

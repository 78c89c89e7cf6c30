/* The tree of boxes about a scene's spheres. */
#ifndef SPHERES_TREE_H
#define SPHERES_TREE_H

#include "spheres/curve.h"

/* Room for the boxes, by sphere. Every node but the root has three or more, so there are at most
 * half as many nodes as spheres. A sixth of the room is usual. */
enum { BOX_BYTES_PER_SPHERE = NODE_BOXES * sizeof(tree_box) / 2 };

/* Puts the scene's `count` stops in the order of the leaves, and sets the links of its boxes.
 * `spare` has room for as many stops. False if memory ran out. */
bool tree_link(lf_spheres *scene, const ball *spheres, curve_stop *stops, curve_stop *spare,
               unsigned threads);

/* Sizes the boxes, once the scene's spheres are in that order. */
void tree_fit(lf_spheres *scene, unsigned threads);

#endif

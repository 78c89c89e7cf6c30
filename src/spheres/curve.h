/* Orders spheres along Morton's curve, on which any cube of an octree is one stretch. */
#ifndef SPHERES_CURVE_H
#define SPHERES_CURVE_H

#include "spheres/scene.h"

typedef struct curve_stop {
    uint32_t code;   /* Ten bits of each coordinate, interleaved. */
    uint32_t sphere; /* Its index. */
} curve_stop;

/* Gives `stops` their codes within the cube about their spheres' centres, and sorts them. `spare`
 * has room for as many. False if memory ran out. */
bool curve_sort(const ball *spheres, curve_stop *stops, curve_stop *spare, size_t count,
                unsigned threads);

#endif

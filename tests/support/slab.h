/* Layered slabs of infinite width, in air. */
#ifndef TESTS_SUPPORT_SLAB_H
#define TESTS_SUPPORT_SLAB_H

#include "support/world.h"

#define LAMBERTIAN (-1.0) /* In place of an angle of incidence. */

enum { MOST_LAYERS = WORLD_MEDIA - 1 };

typedef struct layer {
    double thickness_mm; /* A whole number; 0 after the last layer. */
    lf_medium medium;
} layer;

/* Shares of the light that falls on the slab. */
typedef struct slab_shares {
    double reflected, specular; /* The first includes the second. */
    double transmitted;
    double absorbed[MOST_LAYERS];
} slab_shares;

/* Lit from just above. Voxels have cyclic sides; a mesh is too wide for light to reach them. */
world *world_slab(geometry kind, const layer layers[MOST_LAYERS], double incidence_degrees);

void check_slab(geometry kind, const char *name, const layer layers[MOST_LAYERS],
                double incidence_degrees, slab_shares expected);

#endif

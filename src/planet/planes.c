/* The random planes. They take no trigonometry, so every machine rounds them alike. */
#include "base/splitmix.h"

#include <lightfast/planet.h>

#include <math.h>

/* Strictly between -1 and 1. */
static double next_signed(uint64_t *state)
{
    return ((double)(splitmix_next(state) >> 32) + 0.5) * 0x1p-31 - 1;
}

/* Planes through the centre would make each point the negative of its antipode. With an even
 * spread of offsets, the chance that a plane parts two points follows their distance alone. */
void lf_planet_plane(uint64_t seed, uint32_t index, float plane[4])
{
    uint64_t key = splitmix_next(&seed) ^ index, state = splitmix_next(&key);
    double u, v, square;
    do { /* Marsaglia's way from a disk to a sphere. */
        u = next_signed(&state);
        v = next_signed(&state);
        square = u * u + v * v;
    } while (square >= 1);
    double scale = 2 * sqrt(1 - square);
    plane[0] = (float)(u * scale);
    plane[1] = (float)(v * scale);
    plane[2] = (float)(1 - 2 * square);
    plane[3] = (float)next_signed(&state);
}

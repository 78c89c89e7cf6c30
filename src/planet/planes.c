/* The random planes. They take no trigonometry, so every machine rounds them alike. */
#include <lightfast/planet.h>

#include <math.h>

/* One step of Steele, Lea and Flood's SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* Strictly between -1 and 1. */
static double next_signed(uint64_t *state)
{
    return ((double)(next_bits(state) >> 32) + 0.5) * 0x1p-31 - 1;
}

/* Planes through the centre would make each point the negative of its antipode. With an even
 * spread of offsets, the chance that a plane parts two points follows their distance alone. */
void lf_planet_plane(uint64_t seed, uint32_t index, float plane[4])
{
    uint64_t key = next_bits(&seed) ^ index, state = next_bits(&key);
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

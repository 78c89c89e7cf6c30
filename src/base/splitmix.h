/* SplitMix64 (Steele, Lea and Flood, doi:10.1145/2660193.2660195), for made-up data on the host. */
#ifndef BASE_SPLITMIX_H
#define BASE_SPLITMIX_H

#include <stdint.h>

constexpr uint64_t SPLITMIX_STEP = 0x9e3779b97f4a7c15;

/* Number `index`, from 0, of the stream that starts from `seed`. */
static inline uint64_t splitmix_at(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + (index + 1) * SPLITMIX_STEP;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint64_t splitmix_next(uint64_t *state)
{
    uint64_t bits = splitmix_at(*state, 0);
    *state += SPLITMIX_STEP;
    return bits;
}

#endif

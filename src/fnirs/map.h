/* One channel's sensitivity map. Its photons wait as tickets, and are retraced many at a time. */
#ifndef FNIRS_MAP_H
#define FNIRS_MAP_H

#include "fnirs/exposure.h"

typedef struct channel_map {
    lf_ticket *tickets;
    float *factors;
    size_t count, room;
    float *mean;   /* Over the photons retraced so far, or nullptr. */
    double weight; /* Of those. */
} channel_map;

/* `factor` turns the weight that the photon has in the exposure's scene into the channel's. */
lf_status channel_map_add(channel_map *map, const exposure *e, lf_ticket ticket, float factor,
                          lf_error *err);

/* Gives the map to the sink, and frees it. */
lf_status channel_map_deliver(channel_map *map, const exposure *e, size_t channel, lf_error *err);

void channel_map_free(channel_map *map);

#endif

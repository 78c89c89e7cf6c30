/* Where an exact tally lives. No placement changes its value. */
#ifndef PLACE_TALLY_H
#define PLACE_TALLY_H

#include "place/launch.h"

typedef struct tally_placement {
    /* On a GPU, groups take copies in turn. On the CPU there is one for each thread, or else one
     * that all threads queue for. */
    unsigned copies;
    unsigned window_slots; /* Of the cache in each GPU group's memory: a power of two, or 0. */
    /* Leaves the window unused. Unlike having none, this needs no other program. */
    bool window_shut;
} tally_placement;

typedef struct exact_tally {
    device_buffer words;
    array_shape shape;
} exact_tally;

/* A rule of thumb. `focused` says that many adds go to a few cells. */
tally_placement tally_choose(const lf_device *device, size_t cells, group_shape groups,
                             bool focused);

void tally_describe(const lf_device *device, tally_placement placement, char *text, size_t size);

/* The device memory that one copy can come to take. */
uint64_t tally_bytes(const lf_device *device, size_t cells);

/* Makes the TALLY argument `name`, which lasts as long as the launch. */
exact_tally tally_create(launch *l, const char *name, size_t cells, tally_placement placement);

/* Makes a finished tally the TOTALS argument `name`. `sums` are those of the slices that filled it.
 */
void tally_lend(launch *l, const char *name, exact_tally tally, const __int128 *sums);

/* Whether the quanta that one kernel read from a tally are those that another added. */
bool tally_checks(const __int128 *sums_added, const __int128 *sums_read);

#endif

/* The memory of an exact tally. No placement changes its value. */
#ifndef PLACE_TALLY_H
#define PLACE_TALLY_H

#include "place/launch.h"

/* The device memory that one copy can come to take. */
uint64_t tally_bytes(const lf_device *device, size_t cells);

typedef struct tally_use {
    bool focused;     /* Many adds go to a few cells. */
    bool frequent;    /* They come often enough to limit the kernel. */
    bool in_step;     /* Threads fly straight from there, so they reach its cells together. */
    bool light_reads; /* Its tables can do with less of a GPU's first cache. */
} tally_use;

/* A rule of thumb. */
choice tally_choose(const lf_device *device, size_t cells, unsigned group_size, tally_use use);

/* The copies that tuning could have a use for. */
unsigned tally_most_copies(const lf_device *device, size_t cells);

/* Makes the TALLY argument `name`, with room for `copies`. It lasts as long as the launch. */
device_buffer tally_create(launch *l, const char *name, size_t cells, unsigned copies);

/* Makes the finished tally `name` of `from` the TOTALS argument of that name. `sums` are those of
 * the slices that filled it. */
void tally_lend(launch *l, const launch *from, const char *name, const __int128 *sums);

/* Whether the quanta that one kernel read from a tally are those that another added. */
bool tally_checks(const __int128 *sums_added, const __int128 *sums_read);

#endif

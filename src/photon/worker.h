/* One device's part in a pass that follows the light: it takes ranges of photons, and holds what
 * they gave. All that it holds is exact, so it can be packed, and added to another's. */
#ifndef PHOTON_WORKER_H
#define PHOTON_WORKER_H

#include "photon/detections.h"
#include "photon/simulation.h"

typedef struct photon_range {
    uint64_t first, end;
} photon_range;

/* How many photons a worker would like next, and how few would fill its lanes. */
typedef struct appetite {
    uint64_t wanted, least;
} appetite;

typedef struct worker {
    simulation sim;
    detections found;
    photon_range range; /* The latest that it took, */
    double taken_ms;    /* and when. */
    uint64_t wanted;
    lf_error err; /* Says why any of these functions failed. */
} worker;

/* Where a worker gets its photons. */
typedef struct foreman {
    /* An empty range says that there are no more for now. */
    photon_range (*deal)(void *user, appetite a);
    /* Told after each slice how many photons it ended. It may bring the end of the worker's range
     * forward, as far as those that have started. False stops the worker as it is, for good. */
    bool (*watch)(void *user, worker *w, uint64_t ended);
    void *user;
    bool deals_all; /* At once. */
} foreman;

/* Call worker_end even after a failure. */
lf_status worker_begin(worker *w, lf_device *device, const pass *p);
void worker_end(worker *w);

unsigned worker_threads(const worker *w);
appetite worker_appetite(const worker *w);

/* Runs until every photon that it was dealt has finished. */
lf_status worker_work(worker *w, const foreman *f);

/* With `take`, the worker no longer holds what it has packed. */
lf_status worker_pack(worker *w, bool with_tally, bool take, packer *out);
/* The same into new memory, which starts with `lead` zero bytes. Free *data whatever the status. */
lf_status worker_hand_over(worker *w, bool with_tally, size_t lead, char **data, size_t *size);
lf_status worker_unpack(worker *w, bool with_tally, unpacker *in);

#endif

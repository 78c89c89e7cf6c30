/* Deals photons in order to workers on any thread. When all have finished what they were dealt, the
 * photons before `next` are done, so a run at rest is one range. */
#ifndef PHOTON_DEALER_H
#define PHOTON_DEALER_H

#include "photon/worker.h"

#include <pthread.h>

typedef struct dealer {
    pthread_mutex_t lock;
    size_t workers;
    uint64_t next, end;
    uint64_t ended, ended_by_others; /* Than the leader. */
    bool paused, cancelled;
    lf_status status; /* The first failure, after which the workers' results are of no use. */
    lf_error err;
} dealer;

photon_range dealer_deal(dealer *d, appetite a);

/* Counts photons that have ended, and gives the count so far. */
uint64_t dealer_count(dealer *d, uint64_t ended, bool by_leader);

/* Deals no more for now. */
void dealer_pause(dealer *d, bool cancel);
/* Passes over LF_OK. `who` may be nullptr. */
void dealer_fail(dealer *d, lf_status status, const char *who, const char *why);

/* After a pause, takes back what has not started of the last range dealt. False after a failure. */
bool dealer_review(dealer *d, photon_range *range, uint64_t started);

#endif

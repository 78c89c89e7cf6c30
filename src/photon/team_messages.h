/* What the ranks of a team say to each other. */
#ifndef PHOTON_TEAM_MESSAGES_H
#define PHOTON_TEAM_MESSAGES_H

#include "photon/identity.h"
#include "photon/worker.h"

enum { ORDER_JOIN, ORDER_WORK, ORDER_RANGE, ORDER_GATHER, ORDER_GATHER_TALLY, ORDER_LEAVE };

/* From rank 0. */
typedef struct order {
    uint64_t verb;
    photon_range range; /* With ORDER_JOIN, the whole run. */
    identity run;
} order;

/* To rank 0. The cause of a failure follows it, or else what was gathered. */
typedef struct answer {
    uint32_t status, threads;
    uint32_t asks;    /* For a range. The last answer to an order does not. */
    uint32_t cancels; /* Its user has. */
    uint64_t ended;   /* Photons, since its last answer. */
    appetite appetite;
} answer;

#endif

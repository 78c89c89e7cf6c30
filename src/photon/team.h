/* Rank 0's side of a team. Each order goes to every other rank, and each of them answers it. */
#ifndef PHOTON_TEAM_H
#define PHOTON_TEAM_H

#include "photon/dealer.h"
#include "photon/identity.h"

#include <lightfast/scale.h>

/* All these do nothing with a nullptr team. They leave a failure in the dealer. */

/* The others get ready between these two. The second gives the sum of their threads. */
void team_invite(const lf_team *team, const identity *run, uint64_t photons, dealer *d);
unsigned team_await(const lf_team *team, dealer *d);

/* Sets the others to work, each with a first range, so that none waits to be heard. */
void team_start(const lf_team *team, appetite guess, dealer *d);
/* Deals to them until there is nothing left and they have finished. */
void team_work(const lf_team *team, dealer *d);

/* Moves what they hold to `leader`. */
void team_gather(const lf_team *team, worker *leader, bool with_tally, dealer *d);

void team_dismiss(const lf_team *team);

#endif

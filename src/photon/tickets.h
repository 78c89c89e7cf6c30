/* A ticket is a photon's seed and number, with a check in the number's spare bits. */
#ifndef PHOTON_TICKETS_H
#define PHOTON_TICKETS_H

#include "photon/kernel/layout.h"

#include <lightfast/photon.h>

/* Of the run's photon `item`. */
lf_ticket ticket_of(const lf_run_params *params, uint64_t item);

/* An errand that only launches the photon. */
errand ticket_errand(lf_ticket ticket);

/* Makes an errand of each of the run's tickets, or nullptr if it has none. Free it, even
 * after a failure. */
lf_status tickets_redeem(const lf_run_params *params, unsigned threads, errand **out,
                         lf_error *err);

#endif

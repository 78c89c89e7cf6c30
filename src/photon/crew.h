/* All the workers of a run: one for each device here, and one for each other rank of a team.
 * The first, the leader, runs on the caller's thread, and is given what the others hold. */
#ifndef PHOTON_CREW_H
#define PHOTON_CREW_H

#include "photon/dealer.h"
#include "photon/identity.h"

#include <lightfast/scale.h>

typedef struct crew {
    struct hand *hands;
    size_t hand_count;
    worker *leader;
    const lf_team *team;
    unsigned remote_threads;
    dealer dealer;
    bool holds_totals, holds_tally; /* The leader has all of them. */
} crew;

/* One spell of work. Times are those of system_now_ms. */
typedef struct shift {
    uint64_t end;
    double pause_ms;  /* From then on no more photons are started. */
    double gentle_ms; /* From then on, cancelling is a pause too. */
    uint64_t photons; /* That progress counts up to. */
} shift;

/* `run` is needed only for a team. Call crew_end even after a failure. */
lf_status crew_begin(crew *c, lf_device *device, const lf_scale *scale, const pass *p,
                     const identity *run, lf_error *err);
void crew_end(crew *c);

/* Sets the photons that the shifts are to cover. */
void crew_aim(crew *c, photon_range range);

/* Follows the photons from dealer.next on, and moves that to `end` or to where it paused. */
lf_status crew_work(crew *c, shift s, lf_error *err);

/* Moves the others' totals and detections to the leader, and their tallies if asked. */
lf_status crew_gather(crew *c, bool with_tally, lf_error *err);

/* Ends the tuning, and notes in `result` how the run was placed. */
void crew_report(crew *c, lf_result *result);

#endif

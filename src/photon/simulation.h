/* A pass under way on a device. */
#ifndef PHOTON_SIMULATION_H
#define PHOTON_SIMULATION_H

#include "photon/pass.h"
#include "place/tuner.h"

#define CANCELLED(err) FAIL(err, LF_ERR_CANCELLED, "the run was cancelled")

/* Takes records as the kernel wrote them. Each photon's come in order, but photons do not. */
typedef lf_status record_sink(void *user, const uint32_t *records, size_t count, lf_error *err);

typedef struct simulation {
    const pass *pass;
    record_sink *sink;
    void *sink_user;

    launch launch;
    tuner tuner;
    slicer slicer;
    size_t record_bytes;    /* The most that a slice can make. */
    device_buffer records;  /* The host's copy of a slice's, */
    size_t records_waiting; /* and how many of them are yet to be gathered. */
    size_t touched_bytes;   /* Of that copy. */
    double bytes_read;      /* Into it, in all. */
    bool tried_pinning;
    uint64_t turns_at_last_end;
    double ms; /* Spent running. */
} simulation;

/* Set the first three members and clear the rest. Call simulation_end even after a failure. */
lf_status simulation_begin(simulation *sim, lf_device *device, lf_error *err);

/* Runs one slice, which starts no photon from `end` on. Its records wait for the next call. */
lf_status simulation_step(simulation *sim, uint64_t end, lf_error *err);
/* Gives the sink the records that wait. */
lf_status simulation_flush(simulation *sim, lf_error *err);

/* Runs until every photon before `end` has finished, and its records have gone to the sink. */
lf_status simulation_run(simulation *sim, uint64_t end, lf_error *err);

void simulation_end(simulation *sim);

#endif

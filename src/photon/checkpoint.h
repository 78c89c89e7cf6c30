/* When a run is saved, and going on from what was saved. */
#ifndef PHOTON_CHECKPOINT_H
#define PHOTON_CHECKPOINT_H

#include <lightfast/scale.h>

struct light_run;

/* Times are those of system_now_ms, or infinite. */
typedef struct checkpoints {
    double due_ms;
    double worth_saving_ms; /* From then on, a run that is cancelled is saved. */
    bool keeps_last;        /* So is one that ends. */
    bool owns_file;         /* It holds this run, */
    uint64_t saved;         /* up to this photon. */
    bool set_aside;         /* Another run's is now NAME.prev. */
} checkpoints;

/* Resumes, if asked. */
lf_status checkpoints_begin(struct light_run *run, lf_error *err);
/* A file that cannot be written is no failure, and goes into the report. */
lf_status checkpoints_save(struct light_run *run, lf_error *err);
/* Saves a run that has ended, if it is long or that was asked for. */
lf_status checkpoints_finish(struct light_run *run, lf_error *err);
/* For a run whose own file could not be written. It is saved if a cancelled one would be. */
void checkpoints_rescue(struct light_run *run);
/* For a run whose photons are safe in another file. */
void checkpoints_remove(struct light_run *run);

#endif

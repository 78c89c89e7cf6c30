/* How `lightfast photon` spreads a job: over devices, ranks, shards and sittings. */
#ifndef CLI_PHOTON_SCALE_H
#define CLI_PHOTON_SCALE_H

#include "formats/job_read.h"
#include "formats/job_simulate.h"

#include <lightfast/scale.h>

#include <stdio.h>

struct photon_run;

/* A program sets the first two groups, and clears the rest. */
typedef struct photon_scale {
    const lf_team *team;             /* Or nullptr. */
    unsigned local_rank, local_size; /* Among the team's ranks on this machine. */

    const char *const *merged; /* Shards to take the photons from. */
    size_t merged_count;

    lf_shard shard; /* Its count is 0 in a whole run. */
    bool resume, no_checkpoint;
    double checkpoint_s;
    char *checkpoint_path, *shard_path;
    lf_device *more_devices[MOST_DEVICES];
    size_t more_device_count;
    lf_scale_report report;
    bool team_was_used;
} photon_scale;

/* `lightfast photon`, as a part of something larger. */
int photon_command_with(photon_scale scale, int argc, char **argv);

/* In photon_scale_flags.c. These flags are the command's and not the job's, so they are taken out
 * of the arguments. */
lf_status photon_scale_take_flags(photon_scale *scale, int *argc, char **argv, lf_error *err);
void photon_scale_print_help(FILE *out);

/* A rank that works for rank 0, and neither prints nor writes. */
static inline bool photon_scale_follows(const photon_scale *scale)
{
    return scale->team && scale->team->rank;
}

/* Whether no other rank, shard or saved photon ties the run to its kind of device. */
static inline bool photon_scale_is_free(const photon_scale *scale)
{
    return !scale->team && !scale->shard.count && !scale->report.saved;
}

/* In photon_scale.c, in the order of their use. */
lf_status photon_scale_open_devices(struct photon_run *run, lf_error *err);
/* Whether the job's outputs are this process's to set aside and write. */
bool photon_scale_has_outputs(const struct photon_run *run);
/* Shards that are merged are inputs too. */
lf_status photon_scale_note_inputs(struct photon_run *run, lf_error *err);
/* Names and checks its own files, once there is a scene. */
lf_status photon_scale_prepare(struct photon_run *run, lf_error *err);
/* Takes the photon_run as `user`. */
job_runner photon_scale_run;
/* Frees it, lets the team go, and gives the exit status. */
int photon_scale_end(photon_scale *scale, lf_status status, const lf_error *err);

/* In photon_scale_summary.c. */
void photon_scale_print_rows(FILE *out, const struct photon_run *run);
void photon_scale_print_shard(FILE *out, const struct photon_run *run);
/* Says on stderr what became of a run that did not finish. */
void photon_scale_print_saved(const photon_scale *scale);
void photon_scale_put_report(struct cJSON *root, const struct photon_run *run);

/* In the run, on all ranks. */
static inline size_t photon_scale_devices(const photon_scale *scale)
{
    return scale->more_device_count + (scale->team ? scale->team->size : 1);
}

#endif

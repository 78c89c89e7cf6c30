/* One photon run on several devices, in several processes, in shards, or in several sittings.
 * Each gives the bytes that lf_run gives on one device of the same kind. A kind is the CPU, or one
 * model of GPU with one back end and driver. Kinds cannot be mixed. See docs/scale.md. */
#ifndef LIGHTFAST_SCALE_H
#define LIGHTFAST_SCALE_H

#include <lightfast/photon.h>

enum { LF_MAX_SHARDS = 50000 };

/* Processes that can pass messages, as MPI's do. Rank 0 runs and gets the result, and each of the
 * others calls lf_follow. The two functions are called by one thread at a time, not always the
 * same.
 */
typedef struct lf_team {
    unsigned rank, size;
    lf_status (*send)(void *user, unsigned to, const void *data, size_t bytes, lf_error *err);
    /* Waits for a message from any rank. *data comes from malloc. */
    lf_status (*receive)(void *user, unsigned *from, void **data, size_t *bytes, lf_error *err);
    void *user;
} lf_team;

typedef struct lf_scale_report {
    uint64_t shared;  /* Photons that the other devices and ranks have followed. */
    uint64_t resumed; /* Those that the checkpoint held at the start. */
    uint64_t saved;   /* Those that this run has left in it. */
    lf_error fault;   /* Why the latest save failed, or "". The run goes on without it. */
} lf_scale_report;

typedef struct lf_scale {
    size_t size; /* Set by LF_SCALE_DEFAULTS, so that an unset struct is refused. */
    lf_device *const *more_devices; /* Each takes more photons as it finishes the last. */
    size_t more_device_count;
    const lf_team *team; /* Or NULL. */

    const char *checkpoint; /* The file that the run is saved in, or NULL. */
    /* The time between saves. The run is also saved when it ends or is cancelled. With 0 it is a
     * minute, or a hundred times what a save takes, and a short run is not saved. */
    double checkpoint_s;
    /* Go on from the file if it exists, to as many photons or more. Another run's is refused. */
    bool resume;
    lf_scale_report *report; /* Or NULL. It is filled even if the run fails. */
} lf_scale;

#define LF_SCALE_DEFAULTS {.size = sizeof(lf_scale)}

/* lf_run with a `scale`, which may be NULL. `transport_ms` includes earlier sittings. */
LF_API lf_status lf_run_scaled(lf_device *device, const lf_scene *scene,
                               const lf_run_params *params, const lf_scale *scale, lf_result **out,
                               lf_error *err);

/* Follows photons for rank 0, with its seed and count, until it has no more. A failure here, such
 * as another scene, fails its run too. */
LF_API lf_status lf_follow(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                           const lf_team *team, lf_error *err);

/* For a rank that will not run or follow after all, so that no other waits for it. */
LF_API void lf_team_decline(const lf_team *team, const char *why);

typedef struct lf_shard {
    unsigned number, count; /* The number is from 1. */
    const char *path;
    const char *note; /* Or NULL. Any text to keep in the file. */
} lf_shard;

/* Follows one share of the run's photons, and writes it to a file in place of a checkpoint.
 * It refuses `save_errors`, `target` and `stop_when_full`, which need all photons in order.
 * If the file cannot be written, the shard goes to another folder, which the error names. */
LF_API lf_status lf_run_shard(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                              const lf_scale *scale, const lf_shard *shard, lf_error *err);

/* Makes the result from shards that hold each photon once, in any order and of any counts.
 * With `any_kind` the device need not be of their kind, except for a retraced quantity. */
LF_API lf_status lf_merge(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                          const char *const *paths, size_t count, bool any_kind, lf_result **out,
                          lf_error *err);

typedef struct lf_part_info {
    uint64_t seed, photons; /* Of the whole run. */
    uint64_t first, next;   /* It holds the photons from `first`, up to but without `next`. */
    char *note;             /* Free it with free(). */
} lf_part_info;

/* Checks and describes a shard or a checkpoint. */
LF_API lf_status lf_part_describe(const char *path, lf_part_info *out, lf_error *err);

#endif

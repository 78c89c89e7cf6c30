/* A whole fNIRS probe on one head. Positions are in world millimetres, and lengths in the
 * millimetres of the voxels' edges. docs/fnirs.md describes the method. */
#ifndef LIGHTFAST_FNIRS_H
#define LIGHTFAST_FNIRS_H

#include <lightfast/photon.h>

enum { LF_MAX_TISSUES = 254, LF_MAX_TIME_BINS = 10000 };

/* Tissues, and the scalp that bounds them. It never changes, so threads may share it. */
typedef struct lf_head lf_head;

typedef struct lf_head_info {
    uint32_t size[3];
    double edges_mm[3];
    uint32_t labels[LF_MAX_TISSUES]; /* Of the tissues that it holds, rising. */
    size_t tissue_count;
} lf_head_info;

/* `volume` holds labels, and its edges are in mm. `to_world` is NIfTI's affine in mm, row by row:
 * from a voxel's indices to its centre. No input is kept. Free *out with lf_head_free. */
LF_API lf_status lf_head_create(const lf_volume *volume, const double to_world[12], lf_head **out,
                                lf_error *err);
LF_API void lf_head_free(lf_head *head);
LF_API const lf_head_info *lf_head_describe(const lf_head *head);
LF_API double lf_head_distance_mm(const lf_head *head, const double a[3], const double b[3]);

typedef struct lf_optode {
    const char *name; /* For messages. */
    double position[3];
    double inward[3];
} lf_optode;

/* Moves the optode to the nearest part of the outer surface, however far that is, and aims it along
 * the smoothed normal there. Gives the length of the move, or NaN if the position is not finite. */
LF_API double lf_head_place(const lf_head *head, lf_optode *optode);

typedef struct lf_channel {
    size_t source, detector; /* Among the optodes, from 0. */
    size_t wavelength;       /* From 0. */
} lf_channel;

typedef struct lf_montage {
    const lf_optode *optodes; /* Those that a channel uses must have been placed. */
    size_t optode_count;
    const lf_channel *channels;
    size_t channel_count;
    const lf_medium *media; /* For each wavelength, a row of one for each of the head's tissues. */
    size_t wavelength_count;
} lf_montage;

/* Takes a channel's absorption Jacobian: the mean path of its light in each voxel, in mm, with x
 * fastest. `map` lasts only for the call. Channels come in no set order. A failure ends the run. */
typedef lf_status lf_map_sink(void *user, size_t channel, const float *map, lf_error *err);

typedef struct lf_fnirs_params {
    size_t size;      /* Set by LF_FNIRS_DEFAULTS, so that an unset struct is refused. */
    uint64_t photons; /* For each source and wavelength. */
    uint64_t seed;
    /* Above 0, a source stops early once each of its readings has this relative standard error. */
    double target_error;
    double radius_mm; /* Of every detector. */
    double aperture;  /* Their numerical aperture. 0 takes light from every direction. */
    double max_time_s;
    uint32_t time_bins;
    double roulette_weight; /* As in a scene. Below 0, it is fitted to each source's channels. */
    lf_map_sink *take_map;  /* NULL makes no maps. */
    void *map_user;
    lf_tuning tuning;
    lf_progress *progress;
    void *progress_user;
    /* NULL, or such as lf_device_fall_back. The source that failed starts again on the next device,
     * so a channel's map may come twice. */
    lf_fall_back *fall_back;
} lf_fnirs_params;

#define LF_FNIRS_DEFAULTS             \
    {.size = sizeof(lf_fnirs_params), \
     .photons = 10000000,             \
     .seed = 1,                       \
     .radius_mm = 1.5,                \
     .max_time_s = 5e-9,              \
     .time_bins = 50,                 \
     .roulette_weight = -1}

/* `error` is the standard error, or NaN with fewer than two photons. A mean of none is NaN too. */
typedef struct lf_estimate {
    double value, error;
} lf_estimate;

/* Means are weighted by the light that each photon brought. */
typedef struct lf_channel_result {
    double distance_mm;
    uint64_t launched; /* 0 if it was not finished. */
    lf_reading reading;
    bool target_met;
    double late_weight; /* The part of the reading that came in the last tenth of `max_time_s`. */
    lf_estimate time_s, path_mm;
    lf_estimate *tissue_paths_mm; /* One for each of the head's tissues. */
    lf_reading *bins;             /* The reading by time of flight, from 0 to `max_time_s`. */
} lf_channel_result;

typedef struct lf_fnirs_result {
    lf_channel_result *channels;
    size_t channel_count;
    uint64_t photons; /* In all. Wavelengths that differ only in absorption share theirs. */
    lf_placement_report placement; /* Of the last launch, with the kernel time of all. */
    lf_device *device;             /* That ran it. */
} lf_fnirs_result;

/* Simulates every channel and blocks until done. NULL `params` means the defaults. It refuses a
 * source whose detectors overlap it or each other. Free *out with lf_fnirs_free, whatever the
 * status: after a failure it has the channels that were finished, or is NULL if none was. */
LF_API lf_status lf_fnirs_run(lf_device *device, const lf_head *head, const lf_montage *montage,
                              const lf_fnirs_params *params, lf_fnirs_result **out, lf_error *err);
LF_API void lf_fnirs_free(lf_fnirs_result *result);

#endif

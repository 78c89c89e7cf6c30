/* Monte Carlo light transport. The same scene and parameters give the same bytes on one kind of
 * device, whatever its thread count. */
#ifndef LIGHTFAST_PHOTON_H
#define LIGHTFAST_PHOTON_H

#include <lightfast/scene.h>
#include <lightfast/tuning.h>

#define LF_MAX_PHOTONS 1000000000000000u

typedef enum lf_quantity {
    LF_FLUX,    /* Fluence rate, 1/(mm^2 s). */
    LF_FLUENCE, /* Per gate, 1/mm^2. */
    LF_ENERGY,  /* The share of the launched light that a cell absorbs in a gate. */
} lf_quantity;

typedef enum lf_scaling {
    LF_SCALE_NONE, /* Raw sums over photons: of weight x length in scene units, or of weight. */
    LF_SCALE_ALL,
    LF_SCALE_POSITIVE, /* Reflectance stays raw. */
} lf_scaling;

/* The columns of a detected photon's record, which come in this order. */
enum {
    LF_COLUMN_DETECTOR = 1,   /* Its number from 1, or -1 for a detecting face. */
    LF_COLUMN_SCATTERS = 2,   /* One for each recorded medium. */
    LF_COLUMN_PATHS = 4,      /* One for each recorded medium, in scene units. */
    LF_COLUMN_MOMENTUM = 8,   /* One for each recorded medium: the sum of 1 - cos(deflection). */
    LF_COLUMN_POSITION = 16,  /* Three: where it left. */
    LF_COLUMN_DIRECTION = 32, /* Three, after any refraction. */
    LF_COLUMN_WEIGHT = 64,    /* At launch. */
};

typedef struct lf_run_params {
    size_t size;      /* Set by LF_RUN_DEFAULTS, so that an unset struct is refused. */
    uint64_t photons; /* The standard error falls as 1/sqrt(photons). */
    uint64_t seed;    /* Photon i draws from stream (seed, i). */
    lf_quantity quantity;
    lf_scaling scaling;
    bool save_field;
    bool save_reflectance; /* Light that escapes into a label-0 voxel is a negative value there. */
    bool detect;           /* Use the scene's detectors, if it has any. */
    unsigned columns;      /* LF_COLUMN_ flags. */
    uint64_t max_records;  /* Keep only the first so many detected photons. 0 keeps all. */
    bool stop_when_full;   /* End the run early, soon after `max_records` are detected. */
    lf_tuning tuning;      /* Trial slices count towards the result. */
    lf_progress *progress;
    void *progress_user;
} lf_run_params;

#define LF_RUN_DEFAULTS                                                                    \
    {                                                                                      \
        .size = sizeof(lf_run_params), .photons = 1000000, .seed = 1, .quantity = LF_FLUX, \
        .scaling = LF_SCALE_ALL, .save_field = true, .detect = true,                       \
        .columns = LF_COLUMN_DETECTOR | LF_COLUMN_PATHS                                    \
    }

/* Where the light went. Apart from the first, these are shares. */
typedef struct lf_energy {
    double launched; /* The sum of the launch weights, by which output is normalised. */
    /* Of `launched`. These four and `imbalance` add up to 1. */
    double absorbed, escaped, timed_out, roulette;
    double imbalance;      /* Rounding. The run fails if it passes 1e-4 of the light. */
    double absorbed_error; /* The standard error of `absorbed`; NaN for one photon. */
    /* Of the light that the source emitted. Part of `escaped` if the scene counts lost light. */
    double missed, specular;
} lf_energy;

/* What a detector saw, of all photons, whether or not their records were kept. */
typedef struct lf_reading {
    uint64_t photons;
    double weight; /* The share of the launched light that reached it, after absorption. */
    double error;  /* The standard error of `weight`; NaN with fewer than two photons. */
} lf_reading;

typedef struct lf_result {
    uint64_t photons; /* Fewer than were asked for only with `stop_when_full`. */
    lf_energy energy;

    float *field;       /* x fastest, then y, z and gate. NULL without `save_field`. */
    size_t field_count; /* The scene's cells times its gates. */
    double normalizer;  /* The factor from raw sums to a grid's field; 1 if unscaled. */

    lf_reading *readings; /* One for each detector, then one for the faces if any detects. */
    size_t reading_count; /* 0 if nothing was set to detect. */
    uint64_t detected;
    float *records; /* A row for each kept photon, in the order of launch. Counts are floats. */
    size_t record_count, record_width;
    unsigned columns; /* Those asked for, less the per-medium ones if no media are recorded. */

    unsigned threads; /* That ran on the device. */
    lf_placement_report placement;
    double transport_ms, resolve_ms;
} lf_result;

/* Simulates `scene` and blocks until done. NULL `params` means the defaults.
 * Free *out with lf_result_free. On failure *out is NULL and `err`, if given, says why. */
LF_API lf_status lf_run(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        lf_result **out, lf_error *err);
LF_API void lf_result_free(lf_result *result);

#endif

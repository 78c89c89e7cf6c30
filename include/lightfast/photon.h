/* Monte Carlo light transport. The same scene and parameters give the same bytes on one kind of
 * device, whatever its thread count. */
#ifndef LIGHTFAST_PHOTON_H
#define LIGHTFAST_PHOTON_H

#include <lightfast/scene.h>
#include <lightfast/tuning.h>

#define LF_MAX_PHOTONS 1000000000000000u
#define LF_MAX_TICKETS 1000000000 /* Photons in a replay. */

typedef enum lf_quantity {
    LF_FLUX,    /* Fluence rate, 1/(mm^2 s). */
    LF_FLUENCE, /* Per gate, 1/mm^2. */
    LF_ENERGY,  /* The share of the launched light that a cell absorbs in a gate. */
    LF_LENGTH,  /* Weight x length in a cell, in scene units, per unit of launched light. */
    /* The rest retrace the detected photons. Each is a mean over them, weighted by what reached the
     * detector, and a photon counts in the gate of its time of flight T. */
    LF_JACOBIAN,       /* Path in a cell, mm. It is minus the derivative of ln(reading) by mua. */
    LF_SCATTERS,       /* Scatterings in a cell. Over mus, less the last, the derivative by mus. */
    LF_MOMENTUM,       /* Their sum of 1 - cos(deflection). */
    LF_JACOBIAN_TIMED, /* Path x T, mm s. */
    LF_SCATTERS_TIMED, /* Scatterings x T, s. */
    LF_JACOBIAN_RF,    /* -Path x exp(i omega T), mm. */
    LF_SCATTERS_RF,    /* Scatterings x exp(i omega T). */
    LF_QUANTITIES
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
    LF_COLUMN_WEIGHT = 64,    /* At launch. With shared photons, the pattern's cell instead. */
};

/* Launches one photon again. It follows the same path in the same scene on the same kind of device,
 * also if mua has changed, as long as roulette is off. Bytes from another program are refused. */
typedef struct lf_ticket {
    uint64_t words[2];
} lf_ticket;

/* Ends a run before its `photons`, at a fixed count, once a result is precise enough. */
typedef struct lf_target {
    double error; /* The standard error as a share of the value. 0 sets no target. */
    /* If given, a flag for each cell: the target is the field's sum over those cells and all gates.
     * Otherwise it is every reading, or those flagged in `readings`. */
    const bool *region;
    const bool *readings;
} lf_target;

enum { LF_POOLED = 0, LF_EACH = -1 };

typedef struct lf_run_params {
    size_t size;      /* Set by LF_RUN_DEFAULTS, so that an unset struct is refused. */
    uint64_t photons; /* The standard error falls as 1/sqrt(photons). */
    uint64_t seed;    /* Photon i draws from stream (seed, i). */
    lf_quantity quantity;
    lf_scaling scaling;
    bool save_field;
    /* Light that escapes into a label-0 voxel is a negative value there. A mesh fills `surface`. */
    bool save_reflectance;
    bool save_errors; /* Not for a retraced quantity. */
    /* A field and readings for each. The fields keep the ratios of the sources' weights, about
     * their mean. A reading is a share of its own source's light. */
    bool separate_sources;
    /* The source's modulation in rad/s. Above 0, flux and fluence are complex: light that is t late
     * counts exp(-i omega t). */
    double omega;
    lf_target target;
    bool detect;          /* Use the scene's detectors, if it has any. */
    unsigned columns;     /* LF_COLUMN_ flags. */
    uint64_t max_records; /* Keep, and retrace, only the first so many detected. 0 keeps all. */
    bool stop_when_full;  /* End the run early, soon after `max_records` are detected. */
    bool save_arrivals;
    /* If given, these photons are launched, and `photons` and `seed` are not used. */
    const lf_ticket *tickets;
    size_t ticket_count;
    const float *ticket_factors; /* Or NULL. They multiply the weights of a retraced quantity. */
    int retraced_detector;       /* Its number from 1, LF_POOLED, or LF_EACH for a field each. */
    lf_tuning tuning;            /* Trial slices count towards the result. */
    lf_progress *progress;
    void *progress_user;
} lf_run_params;

#define LF_RUN_DEFAULTS             \
    {.size = sizeof(lf_run_params), \
     .photons = 1000000,            \
     .seed = 1,                     \
     .quantity = LF_FLUX,           \
     .scaling = LF_SCALE_ALL,       \
     .save_field = true,            \
     .detect = true,                \
     .columns = LF_COLUMN_DETECTOR | LF_COLUMN_PATHS}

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
    double error;  /* The standard error of `weight`; NaN with under two photons, or no light. */
    /* The count of equal weights that would be as precise. Under LF_FEW_PHOTONS, trust neither
     * figure. */
    double effective_photons;
    double phasor[2]; /* With `omega`, the real and imaginary parts of weight x exp(-i omega T). */
} lf_reading;

enum { LF_FEW_PHOTONS = 30 };

/* A detected photon. */
typedef struct lf_arrival {
    lf_ticket ticket;
    float weight; /* After absorption, on the scale of the source's weight. */
    float time_s;
    int32_t detector; /* Its number from 1, or -1 for a face or a wide-field element. */
    uint32_t source;  /* From 0. With shared photons, the pattern's cell instead. */
} lf_arrival;

/* The sizes of a field, fastest first. `parts` is 2 for the real and the imaginary one. */
typedef struct lf_field_shape {
    size_t patterns, cells[3], gates, detectors, sources, parts;
} lf_field_shape;

/* The light of one separate source or shared pattern. */
typedef struct lf_share {
    double launched; /* The sum of its launch weights. */
    double absorbed; /* A share of that. */
} lf_share;

/* The face of a mesh's element that lies opposite one of its four corners. */
typedef struct lf_face {
    uint32_t element, corner;
} lf_face;

typedef struct lf_result {
    uint64_t photons; /* Fewer than were asked for only with `stop_when_full` or a target. */
    lf_energy energy;

    lf_share *shares; /* NULL unless sources are separate or patterns share photons. */
    size_t share_count;

    float *field;  /* NULL without `save_field`. */
    float *errors; /* The standard error of each value, with `save_errors`. */
    lf_field_shape shape;
    size_t field_count; /* The product of its sizes. */
    double normalizer;  /* The factor from raw sums to a grid's field; 1 if unscaled. */
    /* Of a retraced quantity: the photons that went into it, and the sum of their weights for each
     * of the field's patterns, detectors and sources. */
    uint64_t retraced;
    double *retraced_weights;

    /* The light that left a mesh by each face of the tissue's surface, as a share of the launched
     * light. It is laid out as the field is, with faces for cells. Faces are in the order of their
     * elements. */
    float *surface;
    lf_face *faces;
    size_t face_count;

    /* With a target: the relative error of the region or the worst reading, and which that is. */
    bool target_met;
    double target_error;
    size_t worst_reading;

    /* One for each detector, then one for the faces or wide-field elements if any detects. That row
     * is repeated for each of `shares`. */
    lf_reading *readings;
    size_t reading_count; /* 0 if nothing was set to detect. */
    uint64_t detected;
    float *records; /* A row for each kept photon, in the order of launch. Counts are floats. */
    size_t record_count, record_width;
    lf_arrival *arrivals; /* One for each row, with `save_arrivals`. */
    unsigned columns;     /* Those asked for, less the per-medium ones if no media are recorded. */

    unsigned threads; /* That ran on the device. */
    lf_placement_report placement;
    double transport_ms, resolve_ms;
} lf_result;

/* Simulates `scene` and blocks until done. NULL `params` means the defaults.
 * Free *out with lf_result_free. On failure *out is NULL and `err`, if given, says why. */
LF_API lf_status lf_run(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        lf_result **out, lf_error *err);
LF_API void lf_result_free(lf_result *result);

/* Where a photon entered, scattered, met an interface or ended. */
typedef struct lf_waypoint {
    uint64_t photon; /* From 0: its number, or its place among the tickets. */
    float position[3];
    float weight;
    uint32_t source, element; /* From 0. */
} lf_waypoint;

typedef struct lf_trajectories {
    lf_waypoint *points; /* Photon by photon, each one's in order. */
    size_t count;
    uint64_t photons;
} lf_trajectories;

/* Follows the photons that lf_run would launch, from the first, for as long as their whole paths
 * fit in `most_points`. The first path is cut short if need be. Free out->points with free(). */
LF_API lf_status lf_trace(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                          size_t most_points, lf_trajectories *out, lf_error *err);

#endif

/* A photon run as a user's files and flags describe it. */
#ifndef FORMATS_JOB_H
#define FORMATS_JOB_H

#include "base/mapping.h"
#include "formats/nii_frame.h"
#include "formats/npy.h"

#include <lightfast/adjoint.h>

/* Whose meanings the input has, and whose layouts the output takes. */
typedef enum job_dialect { DIALECT_MCX, DIALECT_MMC } job_dialect;

typedef enum job_format {
    FORMAT_JNII,
    FORMAT_BNII,
    FORMAT_MC2,
    FORMAT_NII,
    FORMAT_BIN,
    FORMAT_ASCII,
    FORMAT_VTK
} job_format;

typedef enum job_zip {
    ZIP_ZLIB,
    ZIP_GZIP,
    ZIP_BASE64,
    ZIP_LZIP,
    ZIP_LZMA,
    ZIP_LZ4,
    ZIP_LZ4HC
} job_zip;

typedef struct job_strings {
    char **items;
    size_t count;
} job_strings;

/* Where a target lies: in a tissue, or else in a box of scene units. */
typedef struct job_region {
    bool given;
    uint32_t label; /* 0 for a box. */
    double corners[2][3];
} job_region;

/* MMC's wide-field detector, as pixels over x and y. */
typedef struct job_screen {
    double corner[2], extent[2];
    size_t pixels[2]; /* Zeros if there is none. */
    float *pattern;   /* A factor for each pixel's retraced photons, or nullptr. */
    bool save_image;
} job_screen;

/* The job owns everything that it points to, the arrays in `scene` included. */
typedef struct photon_job {
    job_dialect dialect;
    lf_scene_def scene;
    lf_run_params run;
    bool seed_is_given; /* And not from the clock. */
    nii_frame frame;    /* Of a NIfTI volume. */
    double step_mm[3];  /* The edges of voxels that are not cubes, or zeros. */

    size_t first_source;     /* The input's rows before scene.source, if one was picked. */
    size_t detector_sources; /* The last so many sources stand for detectors. */
    lf_adjoint_kind products[2];
    size_t product_count; /* Above 0, these are written in place of the run's field. */
    job_region region;
    bool wide_field; /* The mesh has elements of LF_LABEL_DETECTOR. */
    job_screen screen;
    bool save_detected, save_seeds;
    bool save_paths, print_flights, print_exits; /* The uses of trajectories. */
    size_t most_waypoints;                       /* 0 if they have none. */

    char *origin; /* The input's name, for messages. */
    char *id;     /* The session's name. */
    char *stem;   /* The path of the outputs, less their endings. nullptr until it is known. */
    job_format format;
    job_zip zip;
    char *report_path, *png_path; /* Or nullptr. */
    char *log_path;               /* Takes the summary in place of standard output, or nullptr. */
    bool dump_mask;               /* Write the labels instead of running. */
    char
        *dump_path; /* Takes the settings instead of running, or nullptr. "-" is standard output. */
    struct cJSON *settled; /* Those settings, less the volume or mesh. */
    bool save_dose;
    double source_joules; /* What the dose is scaled to. */
    bool show_progress;   /* Even when the output is not a terminal. */

    job_strings inputs; /* The paths that were read, which no output may replace. */
    job_strings notes;  /* What the user should hear: unknown keys, surprising meanings. */

    mapping volume_file;      /* Holds the voxels, if they are used as they lie in a file. */
    npy_array volume_array;   /* Holds them, if they came from NIfTI or NPY. */
    const char *geometry_key; /* The key or file that gave the volume or mesh, for messages. */
    const char *media_path;   /* The file that gave the media, or nullptr if the JSON did. */
} photon_job;

static inline bool job_simulates(const photon_job *job)
{
    return !job->dump_mask && !job->dump_path;
}

static inline bool job_retraces(const photon_job *job)
{
    return job->run.quantity >= LF_JACOBIAN;
}

/* From the input's voxel indices along an axis to scene units. */
static inline double job_edge(const photon_job *job, size_t axis)
{
    return job->step_mm[axis] > 0 ? job->scene.volume.edges[axis] : 1;
}

static inline size_t job_source_count(const photon_job *job)
{
    return 1 + job->scene.more_source_count;
}

/* In an adjoint run, light from one detector to another is no channel. */
static inline bool job_targets_source(const photon_job *job, size_t index)
{
    return !job->product_count || index < job_source_count(job) - job->detector_sources;
}

/* The sources share the first one's pattern and angles. */
static inline lf_source *job_source(const photon_job *job, size_t index)
{
    return (lf_source *)(index ? &job->scene.more_sources[index - 1] : &job->scene.source);
}

#endif

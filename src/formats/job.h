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

/* The job owns everything that it points to, the arrays in `scene` included. */
typedef struct photon_job {
    job_dialect dialect;
    lf_scene_def scene;
    lf_run_params run;
    nii_frame frame; /* Of a NIfTI volume. */

    char *origin; /* The input's name, for messages. */
    char *id;     /* The session's name. */
    char *stem;   /* The path of the outputs, less their endings. NULL until it is known. */
    job_format format;
    job_zip zip;
    char *report_path, *png_path; /* Or NULL. */
    char *log_path;               /* Takes the summary in place of standard output, or NULL. */
    bool dump_mask;               /* Write the labels instead of running. */
    char *dump_path; /* Takes the settings instead of running, or NULL. "-" is standard output. */
    struct cJSON *settled; /* Those settings, less the volume or mesh. */
    bool save_dose;
    double source_joules; /* What the dose is scaled to. */
    bool show_progress;   /* Even when the output is not a terminal. */

    job_strings inputs; /* The paths that were read, which no output may replace. */
    job_strings notes;  /* What the user should hear: unknown keys, surprising meanings. */

    mapping volume_file;      /* Holds the voxels, if they are used as they lie in a file. */
    npy_array volume_array;   /* Holds them, if they came from NIfTI or NPY. */
    const char *geometry_key; /* The key or file that gave the volume or mesh, for messages. */
    const char *media_path;   /* The file that gave the media, or NULL if the JSON did. */
} photon_job;

static inline bool job_simulates(const photon_job *job)
{
    return !job->dump_mask && !job->dump_path;
}

#endif

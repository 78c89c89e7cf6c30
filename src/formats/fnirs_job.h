/* An fNIRS probe as its files describe it. Zero it, read in the order below, and free it whatever
 * the status. Messages name the file. */
#ifndef FORMATS_FNIRS_JOB_H
#define FORMATS_FNIRS_JOB_H

#include "formats/nii_frame.h"

#include <lightfast/fnirs.h>

enum { MOST_OPTODES = 2000, MOST_WAVELENGTHS = 64, MOST_CHANNELS = 100000, NAME_BYTES = 64 };

enum { AS_SOURCE = 1, AS_DETECTOR = 2 };

typedef struct listed_optode {
    char name[NAME_BYTES];
    unsigned roles;  /* Both, if its type is not given. */
    double given[3]; /* In mm. NaN if the file has no position in three dimensions. */
    bool by_template, placed;
    double moved_mm;
} listed_optode;

typedef struct fnirs_job {
    lf_head *head;
    nii_frame frame;
    lf_cavities cavities;

    double wavelengths_nm[MOST_WAVELENGTHS]; /* Rising. */
    size_t wavelength_count;
    lf_medium *media;
    char tissue_names[LF_MAX_TISSUES][NAME_BYTES]; /* Or "". */

    const char *optodes_path;
    char *sidecar_path; /* The coordsystem.json that was read, or nullptr. */
    char system[NAME_BYTES];
    const char *unit;
    listed_optode *listed;
    lf_optode *optodes; /* In the same order. */
    size_t optode_count;

    lf_channel *channels;
    size_t channel_count;
} fnirs_job;

lf_status fnirs_read_head(fnirs_job *job, const char *path, lf_error *err);
lf_status fnirs_read_tissues(fnirs_job *job, const char *path, lf_error *err);

/* `unit` is "mm", "cm" or "m". nullptr takes it from a BIDS coordsystem.json, or else means mm. */
lf_status fnirs_read_optodes(fnirs_job *job, const char *path, const char *unit, lf_error *err);

/* Either of these two chooses the channels, and places the optodes that they need. */
lf_status fnirs_read_channels(fnirs_job *job, const char *path, double most_move_mm, lf_error *err);
lf_status fnirs_pair_optodes(fnirs_job *job, double most_distance_mm, double most_move_mm,
                             lf_error *err);

/* Advice for a message if the probe's size suggests another unit, or else "". */
const char *fnirs_unit_hint(const fnirs_job *job);

lf_montage fnirs_montage(const fnirs_job *job);
void fnirs_job_free(fnirs_job *job);

#endif

/* Writing what an fNIRS run produced. Errors of a stream are left for whoever closes it. */
#ifndef FORMATS_FNIRS_WRITE_H
#define FORMATS_FNIRS_WRITE_H

#include "formats/fnirs_job.h"

#include <stdio.h>

typedef struct packed_map {
    char *bytes;
    size_t size;
} packed_map;

typedef struct fnirs_output {
    const fnirs_job *job;
    const lf_fnirs_params *params;
    const lf_fnirs_result *result;
    packed_map *maps; /* One for each channel, or nullptr. */
    unsigned threads; /* 0 means all. */
} fnirs_output;

typedef enum channel_quality {
    GOOD,
    ABOVE_TARGET,
    FEW_PHOTONS,
    NO_PHOTONS,
    NOT_RUN
} channel_quality;

channel_quality fnirs_quality(const fnirs_output *output, size_t channel);

/* Each takes an fnirs_output. The first three write CSV. */
typedef lf_status fnirs_writer(FILE *stream, void *output, lf_error *err);
fnirs_writer fnirs_write_channels, fnirs_write_times, fnirs_write_optodes, fnirs_write_maps;

/* Takes an fnirs_output, and keeps the map there in compressed form. */
lf_map_sink fnirs_keep_map;
/* Gives zeros to the channels that a failure left unfinished. */
lf_status fnirs_blank_missing_maps(fnirs_output *output, lf_error *err);
void fnirs_free_maps(fnirs_output *output);

#endif

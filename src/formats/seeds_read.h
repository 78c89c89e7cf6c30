/* The seeds in a file of detected photons. */
#ifndef FORMATS_SEEDS_READ_H
#define FORMATS_SEEDS_READ_H

#include <lightfast/photon.h>

#include <cjson/cJSON.h>

/* Free both arrays whatever the status. */
typedef struct seed_list {
    lf_ticket *tickets;
    uint32_t *detectors; /* nullptr if they were not saved. */
    size_t count;
    size_t sources; /* Of the run that saved them, or 0 if that is unknown. */
} seed_list;

/* Whether the name has the ending of such a file. */
bool seeds_is_file(const char *path);

/* Reads a .mch file, or JData as text or binary. */
lf_status seeds_read(const char *path, seed_list *seeds, lf_error *err);

/* Reads an array with a row of bytes for each photon. */
lf_status seeds_from_json(const cJSON *node, seed_list *seeds, lf_error *err);

#endif

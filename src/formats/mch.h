/* The header of each block of a .mch or .mct file. Rows of floats follow it, and then seeds. */
#ifndef FORMATS_MCH_H
#define FORMATS_MCH_H

#include <stdint.h>

typedef struct mch_header {
    char magic[4];
    uint32_t version, media, detectors, columns, photons, detected, saved;
    float unit_mm;
    uint32_t seed_bytes;
    float normalizer;
    uint32_t repeats, patterns; /* MMC has these two the other way round. */
    uint32_t column_mask;       /* 0 tells readers that the rows are MMC's. */
    uint32_t sources, reserved;
} mch_header;

static_assert(sizeof(mch_header) == 64, "the header has no padding");

/* With several sources, a detector's column also holds this times the source's number from 1.
 * The sum must be exact in a float. */
enum { MCH_SOURCE_STEP = 65536, MCH_MOST_SOURCES = 255 };

#endif

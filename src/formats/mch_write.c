/* Detected photons as blocks of a 64-byte header and rows of floats. */
#include "formats/output.h"

#include <string.h>

typedef struct mch_header {
    char magic[4];
    uint32_t version, media, detectors, columns, photons, detected, saved;
    float unit_mm;
    uint32_t seed_bytes;
    float normalizer;
    uint32_t repeats, patterns, column_mask, sources, reserved;
} mch_header;

_Static_assert(sizeof(mch_header) == 64, "the header has no padding");

typedef struct mch_rows {
    const float *values;
    size_t width;
    column_span counts;
} mch_rows;

/* MCX's readers take the slots of the scattering counts as integers. */
static void fill_rows(const array_view *array, size_t first, size_t count, void *values)
{
    const mch_rows *rows = array->source;
    uint32_t *words = values;
    memcpy(words, rows->values + first, count * sizeof *words);
    for (size_t i = 0, column = first % rows->width; i < count; i++) {
        if (column - rows->counts.first < rows->counts.width)
            words[i] = (uint32_t)(int64_t)rows->values[first + i];
        if (++column == rows->width) column = 0;
    }
}

static uint32_t share_of(uint64_t total, uint64_t block, uint64_t blocks)
{
    return (uint32_t)(total / blocks + (block < total % blocks));
}

lf_status mch_write(FILE *stream, photon_output *output, lf_error *err)
{
    const lf_result *result = output->results->result;
    bool mmc = output->job->dialect == DIALECT_MMC;
    mch_header header = {
        .magic = {'M', 'C', 'X', 'H'},
        .version = 1,
        .media = (uint32_t)output_media_count(output),
        .detectors = (uint32_t)output->job->scene.detector_count,
        .columns = (uint32_t)result->record_width,
        .unit_mm = (float)output->job->scene.unit_mm,
        .normalizer = (float)result->normalizer,
        .repeats = 1,
        .patterns = 1,
        .column_mask = mmc ? 0 : result->columns, /* 0 tells readers that the rows are MMC's. */
        .sources = 1,
    };
    mch_rows rows = {.width = result->record_width};
    if (!mmc) rows.counts = output_columns(output, LF_COLUMN_SCATTERS);

    /* Readers add up the counts of all blocks, which is how counts pass 32 bits. */
    uint64_t blocks = (result->photons + UINT32_MAX - 1) / UINT32_MAX;
    lf_status status = LF_OK;
    for (uint64_t block = 0, written = 0; !status && block < blocks; block++) {
        header.photons = share_of(result->photons, block, blocks);
        header.detected = share_of(result->detected, block, blocks);
        header.saved = share_of(result->record_count, block, blocks);
        fwrite(&header, sizeof header, 1, stream);
        array_view array = {VALUE_FLOAT, header.saved * rows.width, &rows, fill_rows};
        if (!array.count) continue;
        rows.values = result->records + written;
        written += array.count;
        status = array_write(stream, &array, err);
    }
    return status;
}

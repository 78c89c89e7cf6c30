/* Detected photons and trajectories as blocks of a 64-byte header and rows of floats. */
#include "formats/mch.h"
#include "formats/output.h"

#include <string.h>

typedef struct mch_rows {
    const lf_result *result;
    size_t first_row;
    column_span counts, cell; /* Readers take these slots as integers. */
    bool with_source;
} mch_rows;

static bool within(column_span span, size_t column)
{
    return column - span.first < span.width;
}

static void fill_rows(const array_view *array, size_t first, size_t count, void *values)
{
    const mch_rows *rows = array->source;
    const size_t width = rows->result->record_width;
    const float *records = rows->result->records + rows->first_row * width + first;
    memcpy(values, records, count * sizeof *records);
    for (size_t i = 0, column = first % width; i < count; i++) {
        if (within(rows->counts, column) || within(rows->cell, column))
            ((uint32_t *)values)[i] = (uint32_t)(int64_t)records[i];
        if (column == 0 && rows->with_source) {
            uint32_t source = rows->result->arrivals[rows->first_row + (first + i) / width].source;
            uint32_t detector = (uint32_t)(int64_t)records[i] % MCH_SOURCE_STEP;
            ((float *)values)[i] = (float)(detector + MCH_SOURCE_STEP * (source + 1));
        }
        if (++column == width) column = 0;
    }
}

static uint32_t share_of(uint64_t total, uint64_t block, uint64_t blocks)
{
    return (uint32_t)(total / blocks + (block < total % blocks));
}

static mch_header new_header(const photon_output *output)
{
    const photon_job *job = output->job;
    const lf_result *result = output->results->result;
    bool mmc = job->dialect == DIALECT_MMC;
    uint32_t patterns = (uint32_t)lf_scene_describe(output->scene)->pattern_sets;
    return (mch_header){
        .magic = {'M', 'C', 'X', 'H'},
        .version = 1,
        .media = (uint32_t)output_media_count(output),
        .detectors = (uint32_t)job->scene.detector_count,
        .unit_mm = (float)job->scene.unit_mm,
        .normalizer = (float)result->normalizer,
        .repeats = mmc ? patterns : 1,
        .patterns = mmc ? 1 : patterns,
        .column_mask = mmc ? 0 : result->columns,
        .sources = (uint32_t)job_source_count(job),
    };
}

lf_status mch_write(FILE *stream, photon_output *output, lf_error *err)
{
    const photon_job *job = output->job;
    const lf_result *result = output->results->result;
    mch_header header = new_header(output);
    header.columns = (uint32_t)result->record_width;
    header.seed_bytes = job->save_seeds ? sizeof(lf_ticket) : 0;
    mch_rows rows = {result,
                     .with_source = header.sources > 1 && (result->columns & LF_COLUMN_DETECTOR)};
    if (job->dialect == DIALECT_MCX)
        rows.counts = output_columns(output->scene, result, LF_COLUMN_SCATTERS);
    if (job->scene.source.pattern_sets > 1)
        rows.cell = output_columns(output->scene, result, LF_COLUMN_WEIGHT);

    /* Readers add up the counts of all blocks, which is how counts pass 32 bits. */
    uint64_t blocks = (result->photons + UINT32_MAX - 1) / UINT32_MAX;
    lf_status status = LF_OK;
    for (uint64_t block = 0; !status && block < blocks; block++) {
        header.photons = share_of(result->photons, block, blocks);
        header.detected = share_of(result->detected, block, blocks);
        header.saved = share_of(result->record_count, block, blocks);
        fwrite(&header, sizeof header, 1, stream);
        array_view array = {VALUE_FLOAT, header.saved * result->record_width, &rows, fill_rows};
        status = array_write(stream, &array, err);
        array = output_seeds(result, rows.first_row, job->save_seeds ? header.saved : 0);
        if (!status) status = array_write(stream, &array, err);
        rows.first_row += header.saved;
    }
    return status;
}

lf_status mct_write(FILE *stream, photon_output *output, lf_error *)
{
    const lf_trajectories *paths = &output->results->trajectories;
    mch_header header = new_header(output);
    header.columns = POINT_COLUMNS;
    header.photons = (uint32_t)paths->photons;
    header.saved = (uint32_t)paths->count;
    header.column_mask = 0;
    fwrite(&header, sizeof header, 1, stream);
    for (size_t i = 0; i < paths->count; i++) {
        uint32_t words[POINT_COLUMNS];
        output_waypoint(output, i, words);
        fwrite(words, sizeof words, 1, stream);
    }
    return LF_OK;
}

#include "photon/detections.h"

#include "base/error.h"
#include "base/exact_sum.h"
#include "base/order.h"
#include "base/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct detector_sums {
    uint64_t photons;
    exact_sum weight, squared, by_launched;
} detector_sums;

/* In the order of a row. */
static const struct ledger_column {
    unsigned column;
    int row;
} ledger_columns[] = {
    {LF_COLUMN_SCATTERS, LEDGER_SCATTERS},
    {LF_COLUMN_PATHS, LEDGER_PATHS},
    {LF_COLUMN_MOMENTUM, LEDGER_MOMENTUM},
};

lf_status detections_begin(detections *d, const lf_scene *scene, const lf_run_params *params,
                           lf_error *err)
{
    size_t media = scene->info.recorded_media;
    size_t readings = scene->def.detector_count + (scene->world.detected_faces != 0);
    *d = (detections){.scene = scene, .columns = params->columns, .cap = params->max_records};
    if (!params->detect || !readings) return LF_OK;
    for (const struct ledger_column *c = ledger_columns; c < ledger_columns + COUNT(ledger_columns);
         c++) {
        if (!media) d->columns &= ~c->column;
        if (!(d->columns & c->column)) continue;
        d->width += media;
        if (d->ledger_rows <= c->row) d->ledger_rows = c->row + 1;
    }
    d->width += !!(d->columns & LF_COLUMN_DETECTOR) + !!(d->columns & LF_COLUMN_WEIGHT);
    d->width +=
        (d->columns & LF_COLUMN_POSITION ? 3 : 0) + (d->columns & LF_COLUMN_DIRECTION ? 3 : 0);
    d->record_words = RECORD_LEDGER + media * (size_t)d->ledger_rows;
    d->reading_count = readings;
    d->sums = calloc(readings, sizeof *d->sums);
    return d->sums ? LF_OK : FAIL(err, LF_ERR_MEMORY, "detectors: out of memory");
}

static float float_at(const uint32_t *record, size_t word)
{
    float value;
    memcpy(&value, record + word, sizeof value);
    return value;
}

static void fill_row(const detections *d, const uint32_t *record, float *row)
{
    const lf_scene *scene = d->scene;
    size_t media = scene->info.recorded_media;
    if (d->columns & LF_COLUMN_DETECTOR) *row++ = (float)(int32_t)record[RECORD_DETECTOR];
    for (const struct ledger_column *c = ledger_columns; c < ledger_columns + COUNT(ledger_columns);
         c++)
        if (d->columns & c->column)
            row =
                mempcpy(row, record + RECORD_LEDGER + media * (size_t)c->row, media * sizeof *row);
    for (size_t axis = 0; d->columns & LF_COLUMN_POSITION && axis < 3; axis++)
        *row++ = (float)(float_at(record, RECORD_POSITION + axis) + scene->centre[axis]);
    if (d->columns & LF_COLUMN_DIRECTION)
        row = mempcpy(row, record + RECORD_DIRECTION, 3 * sizeof *row);
    if (d->columns & LF_COLUMN_WEIGHT)
        *row = (float)(float_at(record, RECORD_LAUNCH_WEIGHT) * scene->source.weight);
}

static lf_status out_of_memory(const detections *d, lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY,
                "max_records: no memory for the records of more than %zu detected photons; "
                "set a cap, or ask for fewer columns",
                d->count);
}

/* Puts the rows in the order of launch, and drops those past the cap. */
static lf_status sort_rows(detections *d, lf_error *err)
{
    size_t kept = d->cap && d->cap < d->count ? d->cap : d->count,
           row_bytes = d->width * sizeof(float);
    size_t *order = order_by_key(d->numbers, d->count);
    float *rows = order ? malloc(kept * row_bytes + 1) : NULL;
    for (size_t i = 0; rows && i < kept; i++)
        memcpy(rows + i * d->width, d->rows + order[i] * d->width, row_bytes);
    free(order);
    if (!rows) return out_of_memory(d, err);
    free(d->rows);
    d->rows = rows;
    d->count = d->capacity = kept;
    return LF_OK;
}

static lf_status make_room(detections *d, size_t more, lf_error *err)
{
    lf_status status = d->cap && d->count / 2 > d->cap ? sort_rows(d, err) : LF_OK;
    if (status || d->count + more <= d->capacity) return status;
    /* Sorting takes a second copy of the rows, and three more words for each. */
    size_t row_bytes = d->width * sizeof(float), capacity = (d->count + more) / 2 * 3 + 1;
    if ((d->count + more) * (2 * row_bytes + 4 * sizeof(uint64_t)) > system_memory_bytes())
        return out_of_memory(d, err);
    float *rows = realloc(d->rows, capacity * row_bytes + 1);
    if (rows) d->rows = rows;
    uint64_t *numbers = realloc(d->numbers, capacity * sizeof *numbers);
    if (numbers) d->numbers = numbers;
    if (!rows || !numbers) return out_of_memory(d, err);
    d->capacity = capacity;
    return LF_OK;
}

lf_status detections_add(detections *d, const uint32_t *records, size_t count, lf_error *err)
{
    lf_status status = make_room(d, count, err);
    for (const uint32_t *record = records; !status && count--; record += d->record_words) {
        int32_t detector = (int32_t)record[RECORD_DETECTOR];
        detector_sums *sums = &d->sums[detector < 0 ? d->reading_count - 1 : (size_t)detector - 1];
        double weight = float_at(record, RECORD_WEIGHT);
        sums->photons++;
        exact_sum_add(&sums->weight, weight);
        exact_sum_add(&sums->squared, weight * weight);
        exact_sum_add(&sums->by_launched, weight * float_at(record, RECORD_LAUNCH_WEIGHT));
        fill_row(d, record, d->rows + d->count * d->width);
        d->numbers[d->count++] = record[RECORD_NUMBER] | (uint64_t)record[RECORD_NUMBER + 1] << 32;
        d->detected++;
    }
    return status;
}

lf_status detections_finish(detections *d, launch_totals launched, lf_result *result, lf_error *err)
{
    if (!d->reading_count) return LF_OK;
    lf_status status = d->count ? sort_rows(d, err) : LF_OK;
    if (status) return status;
    result->readings = malloc(d->reading_count * sizeof *result->readings);
    if (!result->readings) return FAIL(err, LF_ERR_MEMORY, "detectors: out of memory");
    for (size_t i = 0; i < d->reading_count; i++) {
        const detector_sums *s = &d->sums[i];
        moments m = {exact_sum_value(&s->weight), exact_sum_value(&s->squared),
                     exact_sum_value(&s->by_launched)};
        result->readings[i] = (lf_reading){s->photons, m.x / launched.weight,
                                           s->photons < 2 ? NAN : totals_error(launched, m)};
    }
    result->reading_count = d->reading_count;
    result->detected = d->detected;
    result->records = d->rows;
    result->record_count = d->count;
    result->record_width = d->width;
    result->columns = d->columns;
    d->rows = NULL;
    return LF_OK;
}

void detections_free(detections *d)
{
    free(d->sums);
    free(d->rows);
    free(d->numbers);
}

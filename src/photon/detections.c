#include "photon/detections.h"

#include "base/error.h"
#include "base/exact_sum.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/tickets.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct detector_sums {
    __int128 photons; /* So that the struct has no padding to pack. */
    exact_sum weight, squared, by_launched;
    exact_sum lost_real, imaginary; /* Of the phasor. */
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

size_t detections_per_row(const lf_scene *scene)
{
    return scene->def.detector_count + (scene->world.detected_faces || scene->extras & EXTRA_AIR);
}

size_t detections_count_readings(const pass *p)
{
    return p->params.detect ? detections_per_row(p->scene) * p->shape.sources * p->shape.patterns
                            : 0;
}

void detections_plan(pass *p)
{
    size_t media = p->scene->info.recorded_media;
    if (!detections_count_readings(p)) return;
    for (const struct ledger_column *c = ledger_columns; c < ledger_columns + COUNT(ledger_columns);
         c++)
        if (media && p->params.columns & c->column && p->ledger_rows <= c->row)
            p->ledger_rows = c->row + 1;
    p->record_words = RECORD_LEDGER + media * (size_t)p->ledger_rows;
}

lf_status detections_begin(detections *d, const pass *p, lf_error *err)
{
    size_t media = p->scene->info.recorded_media, readings = detections_count_readings(p);
    *d = (detections){.pass = p,
                      .columns = p->params.columns,
                      .cap = p->params.max_records,
                      .cut_from = UINT64_MAX};
    if (!readings) return LF_OK;
    for (size_t i = 0; i < COUNT(ledger_columns); i++) {
        if (!media) d->columns &= ~ledger_columns[i].column;
        if (d->columns & ledger_columns[i].column) d->width += media;
    }
    d->width += !!(d->columns & LF_COLUMN_DETECTOR) + !!(d->columns & LF_COLUMN_WEIGHT);
    d->width +=
        (d->columns & LF_COLUMN_POSITION ? 3 : 0) + (d->columns & LF_COLUMN_DIRECTION ? 3 : 0);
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
    const lf_scene *scene = d->pass->scene;
    const int32_t detector = (int32_t)record[RECORD_DETECTOR];
    size_t media = scene->info.recorded_media;
    if (d->columns & LF_COLUMN_DETECTOR) *row++ = (float)(detector < -1 ? -1 - detector : detector);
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
        *row = scene->info.pattern_sets > 1
                   ? (float)record[RECORD_ORIGIN]
                   : (float)(float_at(record, RECORD_LAUNCH_WEIGHT) * scene->source.weight);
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
    size_t kept = d->cap && d->cap < d->count ? d->cap : d->count;
    size_t *order = order_by_key(d->numbers, d->count, d->pass->threads);
    float *rows =
        order ? order_gather(d->rows, d->width * sizeof *rows, order, kept, d->pass->threads)
              : nullptr;
    free(d->rows);
    d->rows = rows;
    lf_arrival *arrivals = rows && d->arrivals ? order_gather(d->arrivals, sizeof *arrivals, order,
                                                              kept, d->pass->threads)
                                               : nullptr;
    bool sorted = rows && (arrivals || !d->arrivals);
    free(d->arrivals);
    d->arrivals = arrivals;
    free(order);
    if (!sorted) return out_of_memory(d, err);
    if (kept < d->count) d->cut_from = d->numbers[kept];
    d->count = d->capacity = kept;
    return LF_OK;
}

static size_t arrival_size(const detections *d)
{
    return d->pass->params.save_arrivals ? sizeof(lf_arrival) : 0;
}

static lf_status make_room(detections *d, size_t more, lf_error *err)
{
    lf_status status = d->cap && d->count / 2 > d->cap ? sort_rows(d, err) : LF_OK;
    if (status || d->count + more <= d->capacity) return status;
    /* Sorting takes a second copy of the rows, and three more words for each. */
    size_t row_bytes = d->width * sizeof(float), capacity = (d->count + more) / 2 * 3 + 1;
    size_t arrival_bytes = arrival_size(d);
    if ((d->count + more) * (2 * (row_bytes + arrival_bytes) + 4 * sizeof(uint64_t)) >
        system_memory_bytes())
        return out_of_memory(d, err);
    float *rows = dense_realloc(d->rows, capacity * row_bytes + 1);
    if (rows) d->rows = rows;
    uint64_t *numbers = dense_realloc(d->numbers, capacity * sizeof *numbers);
    if (numbers) d->numbers = numbers;
    lf_arrival *arrivals =
        arrival_bytes ? dense_realloc(d->arrivals, capacity * arrival_bytes) : nullptr;
    if (arrivals) d->arrivals = arrivals;
    if (!rows || !numbers || (arrival_bytes && !arrivals)) return out_of_memory(d, err);
    d->capacity = capacity;
    return LF_OK;
}

static void add_to_sums(detector_sums *sums, const uint32_t *record, double share, double phase)
{
    double weight = share * float_at(record, RECORD_WEIGHT);
    sums->photons++;
    exact_sum_add(&sums->weight, weight);
    exact_sum_add(&sums->squared, weight * weight);
    exact_sum_add(&sums->by_launched, weight * share * float_at(record, RECORD_LAUNCH_WEIGHT));
    if (!phase) return;
    exact_sum_add(&sums->lost_real, weight * (1 - cos(phase)));
    exact_sum_add(&sums->imaginary, -weight * sin(phase));
}

/* They are all integers, and unsigned ones may wrap. `more` need not be aligned. */
static void merge_sums(detections *d, const void *more)
{
    unsigned __int128 *words = (unsigned __int128 *)d->sums, word;
    for (size_t i = 0; i < d->reading_count * (sizeof *d->sums / sizeof word); i++) {
        memcpy(&word, (const char *)more + i * sizeof word, sizeof word);
        words[i] += word;
    }
}

/* A slice's records. A GPU makes them faster than one thread could take them. */
typedef struct intake {
    detections *d;
    const uint32_t *records;
    pthread_mutex_t lock; /* Of the sums, and of `failed`. */
    bool failed;
} intake;

static const uint32_t *record_at(const intake *in, size_t index)
{
    return in->records + index * in->d->pass->record_words;
}

static double time_of(const lf_scene *scene, const uint32_t *record)
{
    return float_at(record, RECORD_TIME) / scene_light_speed(scene);
}

static void add_record(const pass *p, detector_sums *sums, const uint32_t *record)
{
    const lf_scene *scene = p->scene;
    const size_t per_row = detections_per_row(scene), origin = record[RECORD_ORIGIN];
    const int32_t detector = (int32_t)record[RECORD_DETECTOR];
    const double phase = p->params.omega ? p->params.omega * time_of(scene, record) : 0;
    sums += (detector < 0 ? per_row : (size_t)detector) - 1 +
            (p->shape.sources > 1 ? origin * per_row : 0);
    for (size_t set = 0; set < p->shape.patterns; set++) {
        double share = scene_pattern_share(scene, origin, set);
        if (share) add_to_sums(sums + set * per_row, record, share, phase);
    }
}

static void add_records(const intake *in, size_t first, size_t end, detector_sums *sums)
{
    for (size_t i = first; i < end; i++)
        add_record(in->d->pass, sums, record_at(in, i));
}

static void sum_range(void *shared, size_t first, size_t end)
{
    intake *in = shared;
    detector_sums *sums = calloc(in->d->reading_count, sizeof *sums);
    if (sums) add_records(in, first, end, sums);
    pthread_mutex_lock(&in->lock);
    if (sums) merge_sums(in->d, sums);
    in->failed |= !sums;
    pthread_mutex_unlock(&in->lock);
    free(sums);
}

static bool is_within_cap(const void *shared, size_t index)
{
    const intake *in = shared;
    return record_number(record_at(in, index)) < in->d->cut_from;
}

static void keep_record(void *shared, size_t index, size_t place)
{
    const detections *d = ((intake *)shared)->d;
    const uint32_t *record = record_at(shared, index);
    const lf_scene *scene = d->pass->scene;
    const int32_t detector = (int32_t)record[RECORD_DETECTOR];
    const size_t row = d->count + place;
    d->numbers[row] = record_number(record);
    fill_row(d, record, d->rows + row * d->width);
    if (d->arrivals)
        d->arrivals[row] = (lf_arrival){
            ticket_of(&d->pass->params, d->numbers[row]),
            (float)(float_at(record, RECORD_WEIGHT) * scene->source.weight),
            (float)time_of(scene, record), detector < 0 ? -1 : detector, record[RECORD_ORIGIN]};
}

lf_status detections_add(void *user, const uint32_t *records, size_t count, lf_error *err)
{
    enum { RECORDS_PER_READING = 16 }; /* That repay a range's own sums. */
    detections *d = user;
    lf_status status = make_room(d, count, err);
    if (status) return status;
    intake in = {d, records, .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t range = PARALLEL_ITEMS + RECORDS_PER_READING * d->reading_count;
    if (count > range)
        parallel_ranges(count, range, d->pass->threads, sum_range, &in);
    else
        add_records(&in, 0, count, d->sums);
    d->count += parallel_select(count, d->pass->threads, is_within_cap, keep_record, &in);
    d->detected += count;
    return in.failed ? FAIL(err, LF_ERR_MEMORY, "detectors: out of memory") : LF_OK;
}

void detections_pack(detections *d, bool take, packer *out)
{
    PACK(out, d->detected);
    PACK(out, d->count);
    pack(out, d->sums, d->reading_count, sizeof *d->sums);
    pack(out, d->numbers, d->count, sizeof *d->numbers);
    pack(out, d->rows, d->count * d->width, sizeof *d->rows);
    pack(out, d->arrivals, d->count, sizeof *d->arrivals);
    if (!take || !d->reading_count) return;
    d->detected = d->count = 0;
    memset(d->sums, 0, d->reading_count * sizeof *d->sums);
}

static bool unpack_sums(detections *d, unpacker *in)
{
    const char *more = unpack_span(in, d->reading_count, sizeof *d->sums);
    if (more) merge_sums(d, more);
    return more;
}

/* Retracing uses these as indices. */
static bool is_in_range(const detections *d, size_t row)
{
    const lf_scene *scene = d->pass->scene;
    if (d->numbers[row] >= d->pass->photons) return false;
    if (!d->arrivals) return true;
    const lf_arrival *a = &d->arrivals[row];
    return a->detector <= (int32_t)scene->def.detector_count && !isnan(a->time_s) &&
           a->source < scene_origins(scene);
}

lf_status detections_unpack(detections *d, unpacker *in, lf_error *err)
{
    uint64_t detected, count;
    if (!UNPACK(in, detected) || !UNPACK(in, count) || !unpack_sums(d, in)) return MALFORMED(err);
    size_t row_bytes = d->width * sizeof *d->rows;
    if (count > in->left / (sizeof *d->numbers + row_bytes + arrival_size(d)) || count > detected ||
        (detected && !d->reading_count))
        return MALFORMED(err);
    d->detected += detected;
    if (!count) return LF_OK;
    lf_status status = make_room(d, count, err);
    if (status) return status;
    unpack(in, d->numbers + d->count, count, sizeof *d->numbers);
    unpack(in, d->rows + d->count * d->width, count, row_bytes);
    if (d->arrivals) unpack(in, d->arrivals + d->count, count, sizeof *d->arrivals);
    for (; count; count--)
        if (!is_in_range(d, d->count++)) return MALFORMED(err);
    return LF_OK;
}

static lf_reading reading_of(const detector_sums *s, launch_totals launched, bool modulated)
{
    moments m = {exact_sum_value(&s->weight), exact_sum_value(&s->squared),
                 exact_sum_value(&s->by_launched)};
    lf_reading r = totals_reading(launched, (uint64_t)s->photons, m);
    if (!modulated || !launched.weight) return r;
    r.phasor[0] = (m.x - exact_sum_value(&s->lost_real)) / launched.weight;
    r.phasor[1] = exact_sum_value(&s->imaginary) / launched.weight;
    return r;
}

lf_status detections_read(const detections *d, const launch_totals *rows, lf_result *result,
                          lf_error *err)
{
    if (!d->reading_count) return LF_OK;
    if (!result->readings) result->readings = malloc(d->reading_count * sizeof *result->readings);
    if (!result->readings) return FAIL(err, LF_ERR_MEMORY, "detectors: out of memory");
    size_t per_row = detections_per_row(d->pass->scene);
    for (size_t i = 0; i < d->reading_count; i++)
        result->readings[i] = reading_of(&d->sums[i], rows[i / per_row], d->pass->params.omega > 0);
    result->reading_count = d->reading_count;
    return LF_OK;
}

lf_status detections_finish(detections *d, lf_result *result, lf_error *err)
{
    if (!d->reading_count) return LF_OK;
    lf_status status = d->count ? sort_rows(d, err) : LF_OK;
    if (status) return status;
    result->detected = d->detected;
    result->records = d->rows;
    result->arrivals = d->arrivals;
    result->record_count = d->count;
    result->record_width = d->width;
    result->columns = d->columns;
    d->rows = nullptr;
    d->arrivals = nullptr;
    return LF_OK;
}

void detections_free(detections *d)
{
    free(d->sums);
    free(d->rows);
    free(d->arrivals);
    free(d->numbers);
}

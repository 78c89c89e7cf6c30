/* Batches of n photons whose mean is m have a sum of n (m - mean of all)^2. As in Welford's method
 * it grows by N N' / n times the square of the change in the mean of all, from N' photons to N. So
 * it takes only the results so far, in which launch weights are already allowed for. */
#include "photon/precision.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/field.h"

#include <math.h>
#include <string.h>

enum {
    EQUAL_BATCHES = 32,
    LEAST_BATCH = 2048,
    FEWEST_BATCHES = 16, /* Before their spread may end a run. */
    VALUES_PER_TASK = 1 << 18,
};

lf_status precision_check(const pass *p, size_t reading_count, lf_error *err)
{
    const lf_target *target = &p->params.target;
    const size_t *size = p->shape.cells;
    if (!target->error) return LF_OK;
    if (target->region && !memchr(target->region, true, size[0] * size[1] * size[2]))
        return FAIL(err, LF_ERR_INPUT, "target.region: it has no cells");
    if (!target->region && target->readings && !memchr(target->readings, true, reading_count))
        return FAIL(err, LF_ERR_INPUT, "target.readings: none is chosen");
    return LF_OK;
}

bool precision_needs_field(const lf_run_params *params)
{
    return params->save_errors || (params->target.error && params->target.region);
}

uint64_t precision_next_stop(const pass *p, uint64_t done)
{
    const lf_run_params *params = &p->params;
    uint64_t left = p->photons - done, size = left;
    if (params->target.error || (params->stop_when_full && params->max_records && p->record_words))
        size = done / 4 > LEAST_BATCH ? done / 4 : LEAST_BATCH;
    if (precision_needs_field(params) && size > p->photons / EQUAL_BATCHES)
        size = (p->photons + EQUAL_BATCHES - 1) / EQUAL_BATCHES;
    return done + (size < left ? size : left);
}

static bool is_raw(lf_scaling scaling, double value)
{
    return scaling == LF_SCALE_NONE || (scaling == LF_SCALE_POSITIVE && value < 0);
}

typedef struct update {
    lf_scaling scaling;
    double photons, before;
    const lf_result *result;
    float *field, *spreads;
} update;

/* The root of the sum is what is kept, because the square of a faint value is not a float. */
static double widened(const update *u, double spread, double old, double value)
{
    double change = is_raw(u->scaling, value) ? value / u->photons - old / u->before : value - old;
    return sqrt(spread * spread +
                change * change * u->photons * u->before / (u->photons - u->before));
}

static void update_errors(void *shared, size_t first, size_t end)
{
    const update *u = shared;
    const lf_result *r = u->result;
    for (size_t i = first; i < end; i++) {
        if (r->field[i] == 0 && u->field[i] == 0) continue;
        if (u->before) u->spreads[i] = (float)widened(u, u->spreads[i], u->field[i], r->field[i]);
        u->field[i] = r->field[i];
    }
}

static double standard_error(const batches *b, lf_scaling scaling, double spread, double value)
{
    double photons = (double)b->photons;
    if (b->count < 2) return NAN;
    return spread / sqrt((double)(b->count - 1) * photons) * (is_raw(scaling, value) ? photons : 1);
}

/* Of the real part. */
static double region_sum(const bool *region, const lf_result *r)
{
    const size_t sets = r->shape.patterns, *size = r->shape.cells;
    const size_t cells = size[0] * size[1] * size[2], count = r->field_count / r->shape.parts;
    double sum = 0;
    for (const float *frame = r->field; frame < r->field + count; frame += cells * sets)
        for (size_t cell = 0; cell < cells; cell++)
            for (size_t set = 0; region[cell] && set < sets; set++)
                sum += frame[cell * sets + set];
    return sum;
}

static bool judge_readings(const lf_target *target, lf_result *result)
{
    bool enough = true;
    result->target_error = 0;
    for (size_t i = 0; i < result->reading_count; i++) {
        if (target->readings && !target->readings[i]) continue;
        const lf_reading *r = &result->readings[i];
        double error = r->error / fabs(r->weight);
        bool few = r->effective_photons < LF_FEW_PHOTONS;
        if (isnan(error)) error = INFINITY;
        /* A few photons may agree by chance. */
        if (few) error = fmax(error, 1 / sqrt(r->effective_photons));
        enough &= !few;
        if (error <= result->target_error) continue;
        result->target_error = error;
        result->worst_reading = i;
    }
    return enough;
}

static lf_status make_room(batches *b, const pass *p, lf_error *err)
{
    if (!p->params.save_errors || b->field_count) return LF_OK;
    b->field_count = field_values(&p->shape);
    b->field = pages_new(b->field_count * sizeof(float));
    b->spreads = pages_new(b->field_count * sizeof(float));
    return b->field && b->spreads ? LF_OK : FAIL(err, LF_ERR_MEMORY, "save_errors: out of memory");
}

static void note_batch(batches *b, const pass *p, const lf_result *result)
{
    const lf_run_params *params = &p->params;
    update u = {params->scaling, (double)result->photons, (double)b->photons, result, b->field,
                b->spreads};
    parallel_ranges(b->field_count, VALUES_PER_TASK, p->threads, update_errors, &u);
    b->photons = result->photons;
    b->count++;
    if (!params->target.error || !params->target.region) return;
    double sum = region_sum(params->target.region, result);
    if (u.before) b->region_spread = widened(&u, b->region_spread, b->region, sum);
    b->region = sum;
}

lf_status precision_add(batches *b, const pass *p, lf_result *result, lf_error *err)
{
    const lf_run_params *params = &p->params;
    const lf_target *target = &params->target;
    lf_status status = make_room(b, p, err);
    if (status) return status;
    if (result->photons > b->photons) note_batch(b, p, result);
    if (!target->error) return LF_OK;

    bool trusted = !precision_needs_field(params) || b->count >= FEWEST_BATCHES;
    if (target->region) {
        double error =
            standard_error(b, params->scaling, b->region_spread, b->region) / fabs(b->region);
        result->target_error = isnan(error) ? INFINITY : error;
    } else {
        trusted &= judge_readings(target, result);
    }
    result->target_met = trusted && result->target_error <= target->error;
    return LF_OK;
}

void precision_pack(const batches *b, packer *out)
{
    PACK(out, b->count);
    PACK(out, b->photons);
    PACK(out, b->region);
    PACK(out, b->region_spread);
    if (!b->count) return;
    pack(out, b->field, b->field_count, sizeof *b->field);
    pack(out, b->spreads, b->field_count, sizeof *b->spreads);
}

lf_status precision_unpack(batches *b, const pass *p, unpacker *in, lf_error *err)
{
    if (!UNPACK(in, b->count) || !UNPACK(in, b->photons) || !UNPACK(in, b->region) ||
        !UNPACK(in, b->region_spread))
        return MALFORMED(err);
    lf_status status = make_room(b, p, err);
    if (status || !b->count) return status;
    bool whole = unpack(in, b->field, b->field_count, sizeof *b->field) &&
                 unpack(in, b->spreads, b->field_count, sizeof *b->spreads);
    return whole ? LF_OK : MALFORMED(err);
}

void precision_finish(batches *b, const pass *p, lf_result *result)
{
    result->errors = b->spreads;
    b->spreads = nullptr;
    for (size_t i = 0; i < b->field_count; i++)
        if (result->field[i] != 0)
            result->errors[i] =
                (float)standard_error(b, p->params.scaling, result->errors[i], result->field[i]);
}

void precision_free(batches *b)
{
    field_free(b->field, b->field_count);
    field_free(b->spreads, b->field_count);
}

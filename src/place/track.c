#include "place/track.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CPU_ITEMS = 256, /* For each unit. */
    FIRST_GPU_ITEMS = 2048,
    FILLING_ITEMS = 1 << 15, /* Give a GPU's unit a few batches of the widest variants. */
    MOST_ITEMS = 1 << 30,
    LONGEST_SAMPLE_MS = 50,
    PILOT_ITEMS = 1024,
    /* A lap is cut short past this time, and this many times the plain kernel's. */
    PATIENCE_MS = 20,
    PATIENCE = 4,
};

static bool is_written(const launch *l, size_t i)
{
    argument_kind kind = l->signature.arguments[i].kind;
    return (kind == ARGUMENT_OUT || kind == ARGUMENT_INOUT || kind == ARGUMENT_TALLY) &&
           l->arguments[i].buffer.handle;
}

/* An INOUT always starts afresh, because it may steer the kernel. */
static void reset(track *t, bool all)
{
    launch *l = t->launch;
    for (size_t i = 0; !l->status && i < l->signature.count; i++) {
        bool read = l->signature.arguments[i].kind == ARGUMENT_INOUT;
        device_buffer scratch = l->arguments[i].buffer;
        if (t->real[i].handle && (read || all))
            l->status =
                l->device->ops->copy(l->device, scratch.handle, read ? t->real[i].handle : nullptr,
                                     scratch.bytes, l->err);
    }
}

static lf_status run(track *t, const variant *v, unsigned items, unsigned keep, bool afresh,
                     lap *out, lf_error *err)
{
    launch *l = t->launch;
    lf_error *usual = l->err;
    l->err = err;
    slice work = t->sample;
    work.items = items;
    work.keep = keep;
    *out = (lap){};
    launch_adopt(l, v);
    reset(t, afresh);
    launch_slice(l, work, &out->outcome);
    lf_status status = launch_gather(l, &out->gather_ms);
    out->ms = out->outcome.ms * (items ? t->run_items / items : 1) + out->gather_ms;
    for (size_t i = 0; status && i < l->signature.count; i++)
        device_release(l->device, &l->arguments[i].words); /* They may not be zero. */
    l->status = LF_OK;
    l->err = usual;
    return status;
}

lf_status track_lap(track *t, const variant *v, unsigned items, unsigned keep, lap *out,
                    lf_error *err)
{
    return run(t, v, items, keep, false, out, err);
}

lf_status track_pilot(track *t, const variant *v, unsigned keep, unsigned *items, lf_error *err)
{
    double patience_ms = fmax(PATIENCE_MS, PATIENCE * t->plain_ms);
    for (double wanted = PILOT_ITEMS;;) {
        *items = (unsigned)fmin(wanted, t->sample.items);
        lap last;
        lf_status status = track_lap(t, v, *items, keep, &last, err);
        if (status || *items == t->sample.items) return status;
        /* One slow lap may have been a stall. */
        if (last.outcome.ms > patience_ms) status = track_lap(t, v, *items, keep, &last, err);
        if (status || last.outcome.ms > patience_ms) return status;
        /* The time of colliding adds can grow as the square of their number. */
        wanted *= floor(fmin(16, 2 * sqrt(patience_ms / last.outcome.ms)));
    }
}

static lf_status fetch(const launch *l, size_t i, void **copy, lf_error *err)
{
    device_buffer from = l->arguments[i].buffer;
    *copy = malloc(from.bytes);
    if (!*copy)
        return FAIL(err, LF_ERR_MEMORY, "no memory to compare %s", l->signature.arguments[i].name);
    return lf_memory_read(l->device, from.handle, *copy, from.bytes, err);
}

static double real_at(const void *array, lf_scalar type, size_t i)
{
    return type == LF_FLOAT32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

/* A cell may be off by some roundings of its own, and, where adds cancel, by those of a sum as
 * large as the largest. The roundings of n adds in a random order grow as the root of n. */
static bool reals_agree(const void *got, const void *expected, lf_scalar type, size_t cells,
                        double sum_rounding)
{
    double largest = 0, last_rounding = type == LF_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    for (size_t i = 0; i < cells; i++)
        if (isfinite(real_at(expected, type, i)))
            largest = fmax(largest, fabs(real_at(expected, type, i)));
    for (size_t i = 0; i < cells; i++) {
        double a = real_at(got, type, i), b = real_at(expected, type, i);
        bool close = fabs(a - b) <= 2 * last_rounding * fabs(b) + sum_rounding * largest;
        if (!close && a != b && !(isnan(a) && isnan(b))) return false;
    }
    return true;
}

/* The gaps between a struct's fields may hold anything. */
static bool fields_agree(const launch *l, size_t i, const char *got, const char *expected)
{
    layout type = {};
    const launch_argument *a = &l->arguments[i];
    bool same = !type_lay_out(&l->signature.defined, l->signature.arguments[i].type, nullptr, &type,
                              nullptr) &&
                type.size == a->item_size;
    for (size_t entry = 0; same && entry < a->buffer.bytes; entry += type.size)
        for (const lf_field *f = type.fields; same && f < type.fields + type.count; f++)
            same = !memcmp(got + entry + f->offset, expected + entry + f->offset,
                           lf_scalar_size(f->scalar));
    free(type.fields);
    return same;
}

static bool agrees(const track *t, const variant *v, size_t i, const void *got)
{
    const launch *l = t->launch;
    const kernel_argument *declared = &l->signature.arguments[i];
    if (declared->kind != ARGUMENT_TALLY || declared->scalar < LF_FLOAT32)
        return !memcmp(got, t->expected[i], l->arguments[i].buffer.bytes) ||
               fields_agree(l, i, got, t->expected[i]);
    bool single = recipe_tally_types(&l->signature, &v->recipe, i).sum == LF_FLOAT32;
    double rounding = single ? FLT_EPSILON * sqrt(t->expected_items) : 1e-9;
    return reals_agree(got, t->expected[i], declared->scalar, l->arguments[i].shape.length,
                       rounding);
}

static lf_status expect(track *t, unsigned items, lf_error *err)
{
    lf_status status = run(t, &t->plain, items, 0, true, &(lap){}, err);
    for (size_t i = 0; !status && i < t->launch->signature.count; i++) {
        if (!t->real[i].handle) continue;
        free(t->expected[i]);
        status = fetch(t->launch, i, &t->expected[i], err);
    }
    t->expected_items = status ? 0 : items;
    return status;
}

lf_status track_check(track *t, const variant *v, unsigned items, lf_error *err)
{
    const launch *l = t->launch;
    lf_status status = items == t->expected_items ? LF_OK : expect(t, items, err);
    if (!status) status = run(t, v, items, 0, true, &(lap){}, err);
    for (size_t i = 0; !status && i < l->signature.count; i++) {
        if (!t->expected[i]) continue;
        void *got;
        status = fetch(l, i, &got, err);
        if (!status && !agrees(t, v, i, got))
            status = FAIL(err, LF_ERR_CHECK, "its %s differs from the plain kernel's",
                          l->signature.arguments[i].name);
        free(got);
    }
    return status;
}

static lf_status choose_sample(track *t, uint64_t first, uint64_t end, double sample_ms)
{
    const launch *l = t->launch;
    const lf_device_info *info = &l->device->info;
    double all = (double)(end - first), most = fmin(all, MOST_ITEMS);
    double filling = info->gpu ? (double)FILLING_ITEMS * info->units : 0;
    for (double items = info->units * (info->gpu ? FIRST_GPU_ITEMS : FIRST_CPU_ITEMS);;) {
        t->sample.items = (unsigned)fmin(items, most);
        t->sample.first_item = first + (end - first - t->sample.items) / 2 / 1024 * 1024;
        lap last;
        lf_status status = run(t, &t->plain, t->sample.items, 0, false, &last, l->err);
        t->plain_ms = last.outcome.ms;
        double wanted_ms = items < filling ? fmax(LONGEST_SAMPLE_MS, sample_ms) : sample_ms;
        if (status || items >= most || 2 * last.outcome.ms > wanted_ms) return status;
        items *= fmin(items < filling ? 4 : 16, wanted_ms / last.outcome.ms);
    }
}

lf_status track_open(track *t, launch *l, uint64_t first, uint64_t end, double sample_ms)
{
    placement plain = placement_plain(l);
    *t = (track){.launch = l, .run_items = (double)(end - first), .plain = variant_of(l, &plain)};
    lf_status status = l->status;
    for (size_t i = 0; !status && i < l->signature.count; i++) {
        if (!is_written(l, i)) continue;
        t->real[i] = l->arguments[i].buffer;
        status = device_allocate(l->device, t->real[i].bytes, &l->arguments[i].buffer, l->err);
    }
    if (!status) status = variant_build(l, &t->plain, l->err);
    if (!status) status = choose_sample(t, first, end, sample_ms);
    return status ? status : expect(t, t->sample.items, l->err);
}

void track_close(track *t)
{
    launch *l = t->launch;
    for (size_t i = 0; i < l->signature.count; i++) {
        if (!t->real[i].handle) continue;
        device_release(l->device, &l->arguments[i].buffer);
        l->arguments[i].buffer = t->real[i];
        free(t->expected[i]);
    }
}

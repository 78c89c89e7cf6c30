#include "lookup/call.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/system.h"
#include "place/options.h"
#include "place/run.h"

#include <stdlib.h>
#include <string.h>

extern const kernel_source lookup_take_kernel, lookup_interp_kernel, lookup_count_kernel,
    lookup_weigh_kernel, lookup_guide_kernel, lookup_largest_kernel;

typedef struct kept_step {
    launch launch;
    bool ready; /* It is open, and has a placement for calls of this shape. */
    call_shape shape;
    lf_placement_report choice;
    device_buffer scratch;
} kept_step;

struct lf_lookup {
    lf_device *device;
    lf_lookup_params params;
    device_buffer fault; /* A word that is 0 between calls. */
    kept_step steps[STEPS];
};

lf_status lf_lookup_create(lf_device *device, const lf_lookup_params *params, lf_lookup **out,
                           lf_error *err)
{
    *out = nullptr;
    if (params && params->size != sizeof *params)
        return FAIL(err, LF_ERR_INPUT, "params: must start from LF_LOOKUP_DEFAULTS");
    lf_lookup *lookup = calloc(1, sizeof *lookup);
    if (!lookup) return FAIL(err, LF_ERR_MEMORY, "no memory for a look-up");
    lookup->device = device;
    if (params) lookup->params = *params;
    lf_status status = device_allocate_flag(device, &lookup->fault, err);
    if (status)
        free(lookup);
    else
        *out = lookup;
    return status;
}

void lf_lookup_free(lf_lookup *lookup)
{
    if (!lookup) return;
    for (kept_step *s = lookup->steps; s < lookup->steps + STEPS; s++) {
        if (s->ready) launch_end(&s->launch);
        device_release(lookup->device, &s->scratch);
    }
    device_release(lookup->device, &lookup->fault);
    free(lookup);
}

call call_begin(lf_lookup *lookup, lf_placement_report *report, lf_error *err)
{
    if (report) *report = (lf_placement_report){};
    return (call){.lookup = lookup, .report = report, .err = err};
}

static bool is_aligned(const call *c, lf_array array)
{
    bool on_cuda = array.on_device && c->lookup->device->kind == DEVICE_CUDA;
    return array.data && (uintptr_t)array.data % (on_cuda ? 16 : lf_scalar_size(array.scalar)) == 0;
}

void call_check_array(call *c, const char *name, lf_array array, unsigned scalars)
{
    if (c->status) return;
    c->shape.arrays[c->array_count++] = array.length << 8 | array.scalar;
    c->on_host |= !array.on_device;
    if (array.length > c->longest) c->longest = array.length;
    if (!lf_scalar_size(array.scalar))
        c->status = FAIL(c->err, LF_ERR_INPUT, "%s: %d is no lf_scalar", name, array.scalar);
    else if (!(scalars >> array.scalar & 1))
        c->status = FAIL(c->err, LF_ERR_INPUT, "%s: cannot be %s", name, scalar_name(array.scalar));
    else if (array.length > LF_MAX_LENGTH)
        c->status = FAIL(c->err, LF_ERR_INPUT, "%s: has %zu entries, and the limit is %u", name,
                         array.length, LF_MAX_LENGTH);
    else if (array.length && !is_aligned(c, array))
        c->status = FAIL(c->err, LF_ERR_INPUT, "%s: its data is NULL or not aligned", name);
}

void call_check_length(call *c, const char *name, lf_array array, size_t length)
{
    if (!c->status && array.length != length)
        c->status = FAIL(c->err, LF_ERR_INPUT, "%s: must have %zu entries, not %zu", name, length,
                         array.length);
}

uint32_t call_sharers(const call *c)
{
    return c->lookup->device->kind == DEVICE_CPU ? 1 : GPU_SHARERS;
}

uint64_t call_items(const call *c, size_t entries)
{
    return (entries + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES * call_sharers(c);
}

launch *call_launch(call *c, step which)
{
    static const kernel_source *const sources[STEPS] = {
        &lookup_take_kernel,  &lookup_interp_kernel,  &lookup_count_kernel,  &lookup_weigh_kernel,
        &lookup_guide_kernel, &lookup_largest_kernel, &lookup_largest_kernel};
    kept_step *s = &c->lookup->steps[which];
    if (s->ready && (c->on_host || memcmp(&s->shape, &c->shape, sizeof s->shape) != 0)) {
        launch_end(&s->launch);
        s->ready = false;
    }
    if (!s->ready) launch_begin(&s->launch, c->lookup->device, sources[which], c->err);
    s->launch.err = c->err;
    s->launch.most_threads = (unsigned)(1 + c->longest / PARALLEL_ITEMS);
    const signature *sig = &s->launch.signature;
    if (!s->ready && signature_find(sig, "fault", strlen("fault")) < sig->count)
        launch_bind(&s->launch, (lf_argument){"fault", c->lookup->fault.handle, 1, true},
                    sizeof(uint32_t));
    return &s->launch;
}

/* Such a table is tied to its array, where any other follows a new address. */
static bool has_tied_table(const launch *l)
{
    for (size_t i = 0; i < l->signature.count; i++) {
        unsigned way = l->variant.recipe.placement.of[i].way;
        if (l->signature.arguments[i].kind == ARGUMENT_TABLE &&
            (way == TABLE_CONSTANT || way == TABLE_TEXTURE))
            return true;
    }
    return false;
}

/* Choosing a placement and finding its program take longer than a GPU's kernel. */
static lf_status run_again(const call *c, kept_step *s, uint64_t items)
{
    launch *l = &s->launch;
    l->untimed = !c->report;
    slice_outcome done;
    if (has_tied_table(l)) launch_adopt(l, &l->variant);
    launch_slice(l, (slice){.items = (unsigned)items}, &done);
    if (s->choice.origin == LF_BY_MEASUREMENT) s->choice.origin = LF_BY_CACHE;
    s->choice.candidates = 0;
    s->choice.tune_ms = s->choice.compile_ms = 0;
    s->choice.run_ms = done.ms;
    launch_gather(l, &s->choice.run_ms);
    l->untimed = false;
    return l->status;
}

/* The threads' copies of the bins are added to at random, so they want large pages. */
static void prepare_copies(launch *l, const placement *p)
{
    if (!launch_threads(l) || launch_build(l, p)) return;
    for (const launch_argument *a = l->arguments; a < l->arguments + l->signature.count; a++)
        pages_expect_dense(a->words.handle, a->words.bytes);
}

static lf_status run_afresh(const call *c, kept_step *s, uint64_t items, run_options options)
{
    launch *l = &s->launch;
    if (l->status) return l->status;
    /* The engine would reckon on one add for each item. */
    placement start = placement_default(l, items * BLOCK_ENTRIES / call_sharers(c));
    options.start = &start;
    prepare_copies(l, &start);
    return launch_run(l, items, &options, &s->choice);
}

static void add_report(lf_placement_report *to, const lf_placement_report *from, bool chief)
{
    lf_placement_report before = *to;
    if (chief) *to = *from;
    to->tune_ms = before.tune_ms + from->tune_ms;
    to->compile_ms = before.compile_ms + from->compile_ms;
    to->run_ms = before.run_ms + from->run_ms;
}

lf_status call_run(call *c, step which, uint64_t items)
{
    const lf_lookup_params *params = &c->lookup->params;
    kept_step *s = &c->lookup->steps[which];
    run_options options = {.tuning.mode = LF_TUNE_NEVER,
                           .safe_items =
                               call_items(c, c->lookup->device->info.gpu ? 1 << 28 : 1 << 24)};
    if (which < CHIEF_STEPS) {
        options.tuning = params->tuning;
        options.progress = params->progress;
        options.progress_user = params->progress_user;
    }
    /* A new address may not suit a texture. */
    bool again =
        s->ready && items <= options.safe_items &&
        (!has_tied_table(&s->launch) || !variant_fit(&s->launch, &s->launch.variant, nullptr));
    if (!c->status) c->status = again ? run_again(c, s, items) : run_afresh(c, s, items, options);
    if (!c->status && c->report) add_report(c->report, &s->choice, which < CHIEF_STEPS);
    s->shape = c->shape;
    s->ready = !c->status && !c->on_host;
    if (!s->ready) launch_end(&s->launch);
    return c->status;
}

lf_array call_scratch(call *c, step which, lf_scalar scalar, size_t length)
{
    device_buffer *scratch = &c->lookup->steps[which].scratch;
    size_t bytes = length * lf_scalar_size(scalar);
    if (!c->status && (!scratch->handle || scratch->bytes < bytes)) {
        device_release(c->lookup->device, scratch);
        c->status = device_allocate(c->lookup->device, bytes, scratch, c->err);
    }
    return (lf_array){scratch->handle, length, scalar, true};
}

bool call_met_fault(call *c)
{
    lf_device *device = c->lookup->device;
    uint32_t *word = c->lookup->fault.handle, met = 0;
    if (c->lookup->fault.on_host) {
        met = *word;
        *word = 0;
        return met && !c->status;
    }
    /* A run that was cancelled may have set it too. */
    lf_error *err = c->status ? nullptr : c->err;
    lf_status status = lf_memory_read(device, word, &met, sizeof met, err);
    if (met) status = lf_memory_write(device, word, &(uint32_t){}, sizeof met, err);
    if (!c->status) c->status = status;
    return met && !c->status;
}

const void *call_view(call *c, lf_array array, void **copy)
{
    *copy = nullptr;
    if (c->status) return nullptr;
    if (!array.on_device || c->lookup->device->kind == DEVICE_CPU) return array.data;
    size_t bytes = array.length * lf_scalar_size(array.scalar);
    *copy = malloc(bytes);
    c->status = *copy ? lf_memory_read(c->lookup->device, array.data, *copy, bytes, c->err)
                      : FAIL(c->err, LF_ERR_MEMORY, "no memory for a copy of %zu bytes", bytes);
    if (!c->status) return *copy;
    free(*copy);
    return *copy = nullptr;
}

/* Runs one slice of a launch, and reads what it hands back. */
#include "place/variant.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_GROUPS = 1 << 20 };

static void push(device_arguments *list, const void *value, size_t size)
{
    list->values[list->count] = value;
    list->sizes[list->count++] = size;
}

static void push_handle(device_arguments *list, void *const *handle)
{
    push(list, handle, sizeof *handle);
}

static bool needs_gathering(const launch *l, size_t i)
{
    const kernel_argument *declared = &l->signature.arguments[i];
    return declared->kind == ARGUMENT_TALLY && !declared->exact &&
           !recipe_tally_types(&l->signature, &l->variant.recipe, i).direct;
}

static void push_argument(const launch *l, size_t i, device_arguments *list)
{
    const kernel_argument *declared = &l->signature.arguments[i];
    const launch_argument *a = &l->arguments[i];
    const unsigned *way = &l->variant.recipe.placement.of[i].way;
    if (declared->kind == ARGUMENT_VALUE) {
        push(list, a->value, a->value_size);
    } else if (declared->kind == ARGUMENT_DIAL) {
        push(list, way, sizeof *way);
    } else if (declared->kind != ARGUMENT_CONSTANT) {
        push_handle(list, &a->buffer.handle);
        push(list, &a->shape, sizeof a->shape);
    } else if (launch_threads(l)) {
        push(list, &l->constants[i], sizeof l->constants[i]);
    }
    if (declared->kind == ARGUMENT_TALLY && !declared->exact)
        push_handle(list, needs_gathering(l, i) ? &a->words.handle : &a->buffer.handle);
    if (declared->kind == ARGUMENT_TABLE && (*way == TABLE_CONSTANT || *way == TABLE_TEXTURE))
        push_handle(list, *way == TABLE_TEXTURE ? &a->texture : &a->buffer.handle);
}

void launch_list_arguments(const launch *l, const slice *work, device_arguments *list)
{
    static_assert(4 + 3 * SIGNATURE_MAX_ARGUMENTS <= DEVICE_MAX_ARGUMENTS, "too many arguments");
    list->count = 0;
    list->untimed = l->untimed;
    list->most_threads = l->most_threads;
    list->pool_bytes = l->variant.pool_bytes;
    push(list, work, sizeof *work);
    push_handle(list, &l->counters.handle);
    push_handle(list, &l->group_sums.handle);
    push_handle(list, &l->saved.handle);
    for (size_t i = 0; i < l->signature.count; i++)
        push_argument(l, i, list);
}

static unsigned launch_groups(const launch *l, slice work)
{
    const choice *of = l->variant.recipe.placement.of;
    if (launch_threads(l) || l->signature.stepped || work.gathers) return l->groups;
    unsigned batch = l->lanes_per_group * of[KNOB_ITEMS].way;
    /* Items past the last whole batch go one to a thread. */
    unsigned wanted =
        work.items / batch + (work.items % batch + l->lanes_per_group - 1) / l->lanes_per_group;
    unsigned most = of[KNOB_GRID].way == GRID_FULL ? MOST_GROUPS : l->groups;
    if (most > (1u << 31) / batch) most = (1u << 31) / batch;
    return wanted > most ? most : wanted + !wanted;
}

static lf_status report_fault(launch *l, slice work, const unsigned *counters)
{
    const fault *log = (const fault *)(counters + COUNTER_FAULT_LOG), *first = log;
    for (unsigned i = 1; i < counters[COUNTER_FAULTS] && i < MOST_FAULTS; i++)
        if (log[i].item < first->item) first = &log[i];
    return FAIL(l->err, LF_ERR_INPUT,
                "kernel %s: item %" PRIu64 " uses index %ld of %s, which has %u entries",
                l->signature.name, work.first_item + first->item, first->index,
                l->signature.arguments[first->argument].name,
                l->arguments[first->argument].shape.length);
}

static lf_status read_counters(launch *l, slice work, slice_outcome *outcome)
{
    alignas(fault) unsigned counters[COUNTER_WORDS];
    size_t words = l->variant.recipe.checked ? COUNTER_WORDS : COUNTER_LOCKS;
    lf_status status =
        lf_memory_read(l->device, l->counters.handle, counters, words * sizeof *counters, l->err);
    if (status) return status;
    if (l->signature.stepped && counters[COUNTER_ITEMS] < work.items)
        outcome->items_taken = counters[COUNTER_ITEMS];
    outcome->records = counters[COUNTER_RECORDS];
    return counters[COUNTER_FAULTS] ? report_fault(l, work, counters) : LF_OK;
}

static lf_status read_sums(launch *l, unsigned groups, slice_outcome *outcome)
{
    size_t count = (size_t)groups * SUM_SLOTS;
    int64_t *sums = malloc(count * sizeof *sums);
    if (!sums) return FAIL(l->err, LF_ERR_MEMORY, "no memory for a kernel's sums");
    lf_status status =
        lf_memory_read(l->device, l->group_sums.handle, sums, count * sizeof *sums, l->err);
    for (size_t i = 0; !status && i < count; i++)
        outcome->sums[i % SUM_SLOTS] += sums[i];
    free(sums);
    return status;
}

lf_status launch_slice(launch *l, slice work, slice_outcome *outcome)
{
    static const unsigned zeros[COUNTER_LOCKS];
    lf_device *device = l->device;
    *outcome = (slice_outcome){.items_taken = work.items};
    if (l->status) return l->status;
    work.lanes = l->lanes;
    unsigned groups = launch_groups(l, work);
    device_arguments list;
    launch_list_arguments(l, &work, &list);
    bool counts = l->counters.handle;
    if (counts)
        l->status = lf_memory_write(device, l->counters.handle, zeros, sizeof zeros, l->err);
    if (!l->status)
        l->status =
            device->ops->launch(device, &l->variant.kernel, groups, &list, &outcome->ms, l->err);
    if (!l->status && counts) l->status = read_counters(l, work, outcome);
    if (!l->status && l->has_sums && !work.gathers) l->status = read_sums(l, groups, outcome);
    return l->status;
}

lf_status launch_gather(launch *l, double *ms)
{
    size_t i = 0;
    while (i < l->signature.count && !needs_gathering(l, i))
        i++;
    if (i == l->signature.count) return l->status;
    slice_outcome outcome;
    launch_slice(l, (slice){.gathers = true}, &outcome);
    *ms += outcome.ms;
    return l->status;
}

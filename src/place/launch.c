#include "place/launch.h"

#include "base/error.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void launch_begin(launch *l, lf_device *device, const kernel_source *source, lf_error *err)
{
    *l = (launch){.device = device, .source = source, .err = err};
    l->status = signature_read(source->text, &l->signature, err);
}

void launch_end(launch *l)
{
    for (size_t i = 0; i < l->signature.count; i++)
        device_release(l->device, &l->arguments[i].buffer);
    device_release(l->device, &l->counters);
    device_release(l->device, &l->group_sums);
    device_release(l->device, &l->saved_lanes);
}

static size_t index_of(const launch *l, const char *name)
{
    size_t i = 0;
    while (i < l->signature.count && strcmp(l->signature.arguments[i].name, name) != 0)
        i++;
    assert(i < l->signature.count);
    return i;
}

void launch_value(launch *l, const char *name, const void *value, size_t size)
{
    l->arguments[index_of(l, name)] = (launch_argument){.value = value, .value_size = size};
}

void launch_table(launch *l, const char *name, const void *data, size_t count, size_t item_size)
{
    if (l->status || !data) return;
    launch_argument *a = &l->arguments[index_of(l, name)];
    a->shape.length = count;
    l->status = device_share(l->device, data, count * item_size, &a->buffer, l->err);
}

void launch_setting(launch *l, const char *name, int setting)
{
    l->signature.arguments[index_of(l, name)].setting = setting;
}

device_buffer launch_array(launch *l, const char *name, size_t bytes, array_shape shape)
{
    launch_argument *a = &l->arguments[index_of(l, name)];
    a->shape = shape;
    if (!l->status) l->status = device_allocate(l->device, bytes, &a->buffer, l->err);
    return a->buffer;
}

void launch_lend(launch *l, const char *name, device_buffer buffer, array_shape shape)
{
    buffer.borrowed = true;
    l->arguments[index_of(l, name)] = (launch_argument){.buffer = buffer, .shape = shape};
}

static lf_status read_buffer(launch *l, device_buffer buffer, void *to, size_t bytes)
{
    if (!l->status && bytes)
        l->status = l->device->ops->read(l->device, buffer.handle, to, bytes, l->err);
    return l->status;
}

lf_status launch_read(launch *l, const char *name, void *to, size_t bytes)
{
    return read_buffer(l, l->arguments[index_of(l, name)].buffer, to, bytes);
}

char *launch_program(const launch *l, const kernel_frame *frame, group_shape groups)
{
    return generate_program(l->source->text, &l->signature, frame, groups);
}

static void choose_kernel(launch *l, group_shape groups)
{
    lf_device *device = l->device;
    if (device->kind == DEVICE_CPU) {
        l->kernel.native = l->source->native[device->simd];
        l->groups = device->info.units;
        l->lanes_per_group = PACKET_LANES;
        return;
    }
    char *text =
        launch_program(l, device->kind == DEVICE_CUDA ? &cuda_frame : &opencl_frame, groups);
    l->status = text ? device_build(device, text, groups, &l->kernel, l->err)
                     : FAIL(l->err, LF_ERR_MEMORY, "no memory for a kernel's text");
    free(text);
    l->groups = l->kernel.groups;
    l->lanes_per_group = groups.size;
}

static void allocate_own(launch *l, size_t bytes, device_buffer *buffer)
{
    if (!l->status) l->status = device_allocate(l->device, bytes, buffer, l->err);
}

lf_status launch_build(launch *l, group_shape groups)
{
    if (!l->status) choose_kernel(l, groups);
    size_t lanes = l->signature.stepped ? (size_t)l->groups * l->lanes_per_group : 0;
    allocate_own(l, COUNTER_WORDS * sizeof(unsigned), &l->counters);
    allocate_own(l, sizeof(int64_t) * SUM_SLOTS * l->groups, &l->group_sums);
    allocate_own(l, sizeof(unsigned) * STATE_WORDS * lanes, &l->saved_lanes);
    return l->status;
}

static void push(device_arguments *list, const void *value, size_t size)
{
    list->values[list->count] = value;
    list->sizes[list->count++] = size;
}

static void push_buffer(device_arguments *list, const device_buffer *buffer)
{
    push(list, &buffer->handle, sizeof buffer->handle);
}

/* In the order that the entry points expect. */
static void list_arguments(const launch *l, const slice *work, device_arguments *list)
{
    _Static_assert(4 + 2 * SIGNATURE_MAX_ARGUMENTS <= DEVICE_MAX_ARGUMENTS, "too many arguments");
    list->count = 0;
    push(list, work, sizeof *work);
    push_buffer(list, &l->counters);
    push_buffer(list, &l->group_sums);
    push_buffer(list, &l->saved_lanes);
    for (size_t i = 0; i < l->signature.count; i++) {
        const kernel_argument *declared = &l->signature.arguments[i];
        const launch_argument *a = &l->arguments[i];
        if (declared->kind == ARGUMENT_VALUE) {
            push(list, a->value, a->value_size);
        } else if (declared->kind != ARGUMENT_CONSTANT) {
            push_buffer(list, &a->buffer);
            push(list, &a->shape, sizeof a->shape);
        } else if (l->device->kind == DEVICE_CPU) {
            push(list, &declared->setting, sizeof declared->setting);
        }
    }
}

static lf_status collect(launch *l, slice work, slice_outcome *outcome)
{
    unsigned counters[COUNTER_RECORDS + 1];
    int64_t *sums = malloc(l->group_sums.bytes);
    if (!sums) return l->status = FAIL(l->err, LF_ERR_MEMORY, "no memory for a kernel's sums");
    read_buffer(l, l->counters, counters, sizeof counters);
    if (!read_buffer(l, l->group_sums, sums, l->group_sums.bytes)) {
        unsigned asked = counters[COUNTER_ITEMS];
        *outcome = (slice_outcome){.items_taken = asked < work.items ? asked : work.items,
                                   .records = counters[COUNTER_RECORDS]};
        for (size_t i = 0; i < (size_t)l->groups * SUM_SLOTS; i++)
            outcome->sums[i % SUM_SLOTS] += sums[i];
    }
    free(sums);
    return l->status;
}

lf_status launch_slice(launch *l, slice work, slice_outcome *outcome)
{
    static const unsigned zeros[COUNTER_LOCKS];
    const device_ops *ops = l->device->ops;
    device_arguments list;
    list_arguments(l, &work, &list);
    if (!l->status)
        l->status = ops->write(l->device, l->counters.handle, zeros, sizeof zeros, l->err);
    if (!l->status) l->status = ops->launch(l->device, &l->kernel, l->groups, &list, l->err);
    return l->status ? l->status : collect(l, work, outcome);
}

/* A launch's arguments. */
#include "place/launch.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static lf_status parse(const kernel_source *source, parsed_text *out, lf_error *err)
{
    *out = (parsed_text){};
    lf_status status = signature_read(source->text, source->foreign, &out->signature, err);
    if (!status) split_plan(&out->signature, &out->split);
    return status;
}

/* Of launches that begin at once, one gives its reading away, and the others keep their own. */
static bool give_away(const kernel_source *source, const parsed_text *own)
{
    parsed_text *kept = source->parsed ? malloc(sizeof *kept) : nullptr, *none = nullptr;
    if (!kept) return false;
    *kept = *own;
    if (atomic_compare_exchange_strong(source->parsed, &none, kept)) return true;
    free(kept);
    return false;
}

void launch_begin(launch *l, lf_device *device, const kernel_source *source, lf_error *err)
{
    *l = (launch){.device = device, .source = source, .err = err};
    parsed_text own, *text = source->parsed ? *source->parsed : nullptr;
    if (!text) {
        l->status = parse(source, text = &own, err);
        l->owns_text = l->status || !give_away(source, text);
    }
    l->signature = text->signature;
    l->split = text->split;
}

static void forget(launch *l, launch_argument *a)
{
    if (a->texture) l->device->ops->texture_free(l->device, a->texture);
    device_release(l->device, &a->buffer);
    device_release(l->device, &a->words);
    *a = (launch_argument){};
}

void launch_end(launch *l)
{
    for (size_t i = 0; i < l->signature.count; i++)
        forget(l, &l->arguments[i]);
    device_release(l->device, &l->counters);
    device_release(l->device, &l->group_sums);
    device_release(l->device, &l->saved);
    if (!l->owns_text) return;
    split_free(&l->split);
    signature_free(&l->signature);
}

size_t launch_index(const launch *l, const char *name)
{
    size_t i = signature_find(&l->signature, name, strlen(name));
    assert(i < l->signature.count || l->status);
    return i < l->signature.count ? i : 0;
}

unsigned launch_threads(const launch *l)
{
    return device_threads(l->device);
}

static launch_argument *renew(launch *l, const char *name)
{
    launch_argument *a = &l->arguments[launch_index(l, name)];
    forget(l, a);
    return a;
}

void launch_value(launch *l, const char *name, const void *value, size_t size)
{
    *renew(l, name) = (launch_argument){.value = value, .value_size = size};
}

void launch_constant(launch *l, const char *name, int value)
{
    l->constants[launch_index(l, name)] = value;
}

void launch_dial(launch *l, const char *name, const unsigned *values)
{
    renew(l, name)->value = values;
}

static void bind(launch *l, lf_argument array, size_t item_size, bool upload)
{
    if (l->status) return;
    launch_argument *a = renew(l, array.name);
    size_t bytes = array.length * item_size;
    a->item_size = item_size;
    a->shape.length = (unsigned)array.length;
    if (array.length > LF_MAX_LENGTH) {
        l->status = FAIL(l->err, LF_ERR_INPUT, "%s: %zu entries are more than the limit of %u",
                         array.name, array.length, LF_MAX_LENGTH);
    } else if (!bytes) { /* A placement or a checked read may touch the first entry. */
        l->status = device_allocate(l->device, item_size, &a->buffer, l->err);
    } else if (array.on_device || l->device->kind == DEVICE_CPU) {
        a->buffer = (device_buffer){array.data, bytes, .borrowed = true};
    } else {
        if (l->signature.arguments[a - l->arguments].kind != ARGUMENT_TABLE) a->host = array.data;
        l->status = upload ? device_share(l->device, array.data, bytes, &a->buffer, l->err)
                           : device_allocate(l->device, bytes, &a->buffer, l->err);
    }
}

void launch_bind(launch *l, lf_argument array, size_t item_size)
{
    bind(l, array, item_size, true);
}

void launch_table(launch *l, const char *name, const void *data, size_t count, size_t item_size)
{
    if (data) bind(l, (lf_argument){name, (void *)data, count, false}, item_size, true);
}

void launch_output(launch *l, const char *name, void *data, size_t count, size_t item_size)
{
    bind(l, (lf_argument){name, data, count, false}, item_size, false);
}

device_buffer launch_array(launch *l, const char *name, size_t bytes, array_shape shape)
{
    launch_argument *a = renew(l, name);
    a->shape = shape;
    if (!l->status) l->status = device_allocate(l->device, bytes, &a->buffer, l->err);
    return a->buffer;
}

void launch_lend(launch *l, const char *name, device_buffer buffer, array_shape shape)
{
    buffer.borrowed = true;
    *renew(l, name) = (launch_argument){.buffer = buffer, .shape = shape};
}

lf_status launch_read(launch *l, const char *name, void *to, size_t bytes)
{
    void *from = l->arguments[launch_index(l, name)].buffer.handle;
    if (!l->status) l->status = lf_memory_read(l->device, from, to, bytes, l->err);
    return l->status;
}

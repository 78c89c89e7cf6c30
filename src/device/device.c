/* Lists, chooses and opens devices. */
#include "device/device.h"

#include "base/error.h"
#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_THREADS = 4096 };

/* In the order of preference. */
static const struct back_end {
    const char *name;
    device_kind kind;
    const device_ops *ops;
} back_ends[] = {
    {"cuda", DEVICE_CUDA, &cuda_ops},
    {"opencl", DEVICE_OPENCL, &opencl_ops},
    {"cpu", DEVICE_CPU, &cpu_ops},
};

static void add_reason(lf_error *reasons, const char *subject, const char *reason)
{
    lf_error before = *reasons;
    error_set(reasons, "%s%s%s: %s", before.message, *before.message ? "; " : "", subject, reason);
}

static lf_status describe(const struct back_end *end, unsigned index, lf_device_info *info,
                          lf_error *err)
{
    *info = (lf_device_info){};
    snprintf(info->id, sizeof info->id, end->kind == DEVICE_CPU ? "%s" : "%s:%u", end->name, index);
    return end->ops->describe(index, info, err);
}

size_t lf_device_list(lf_device_info *devices, size_t capacity, lf_error *why_missing)
{
    lf_error reasons = {""}, cause;
    size_t count = 0;
    for (const struct back_end *end = back_ends; end < back_ends + COUNT(back_ends); end++) {
        lf_status status = LF_OK;
        for (unsigned index = 0; !status && count < capacity; index++) {
            status = describe(end, index, &devices[count], &cause);
            count += !status;
        }
        if (status == LF_ERR_DEVICE) add_reason(&reasons, end->name, cause.message);
    }
    if (why_missing) *why_missing = reasons;
    return count;
}

static lf_status open_one(const struct back_end *end, unsigned index, lf_device *device,
                          lf_error *err)
{
    device->ops = end->ops;
    device->kind = end->kind;
    device->index = index;
    if (describe(end, index, &device->info, err)) return LF_ERR_DEVICE;
    if (end->kind == DEVICE_CPU && device->cpu_threads) device->info.units = device->cpu_threads;
    return end->ops->open(device, index, err);
}

static lf_status open_named(const char *name, lf_device *device, lf_error *err)
{
    size_t length = strcspn(name, ":");
    const char *digits = name + length + (name[length] == ':');
    bool well_formed = !name[length] || (*digits && strlen(digits) < 6 &&
                                         strspn(digits, "0123456789") == strlen(digits));
    for (const struct back_end *end = back_ends; end < back_ends + COUNT(back_ends); end++) {
        if (!well_formed || length != strlen(end->name) ||
            strncasecmp(name, end->name, length) != 0)
            continue;
        lf_status status = open_one(end, (unsigned)strtoul(digits, nullptr, 10), device, err);
        if (status) error_prefix(err, "device %s", name);
        return status;
    }
    return FAIL(err, LF_ERR_INPUT, "device \"%s\": expected cpu, cuda[:N] or opencl[:N]", name);
}

/* Opens the first discrete GPU from `index` on that works, and notes why it passed over others. */
static bool open_discrete(const struct back_end *end, unsigned index, lf_device *device)
{
    for (;; index++) {
        lf_device_info info;
        lf_error cause;
        lf_status status = describe(end, index, &info, &cause);
        if (status == LF_ERR_DEVICE) add_reason(&device->note, end->name, cause.message);
        if (status) return false;
        if (!info.gpu) continue;
        if (!info.discrete)
            error_set(&cause, "%s shares the CPU's memory, so it runs only when named", info.name);
        else if (!open_one(end, index, device, &cause))
            return true;
        add_reason(&device->note, info.id, cause.message);
    }
}

static lf_status open_default(const struct back_end *end, unsigned index, lf_device *device,
                              lf_error *err)
{
    for (bool look = system_may_have_gpu(); end->kind != DEVICE_CPU; end++, index = 0)
        if (look && open_discrete(end, index, device)) return LF_OK;
    return open_one(end, 0, device, err);
}

lf_status lf_device_open(const char *name, unsigned threads, lf_device **out, lf_error *err)
{
    *out = nullptr;
    if (threads > MAX_THREADS)
        return FAIL(err, LF_ERR_INPUT, "threads: %u is more than %d", threads, MAX_THREADS);
    lf_device *device = calloc(1, sizeof *device);
    if (!device) return FAIL(err, LF_ERR_MEMORY, "no memory for a device");
    const char *chosen = name ? name : getenv("LIGHTFAST_DEVICE");
    device->named = chosen && *chosen;
    device->cpu_threads = threads;
    lf_status status =
        device->named ? open_named(chosen, device, err) : open_default(back_ends, 0, device, err);
    if (status) {
        if (!name && device->named) error_prefix(err, "LIGHTFAST_DEVICE");
        free(device);
        return status;
    }
    *out = device;
    return LF_OK;
}

static lf_device *open_after(lf_device *failed, const struct back_end *end, const char *cause)
{
    lf_device *next = malloc(sizeof *next);
    if (!next) return nullptr;
    *next = (lf_device){.note = failed->note, .cpu_threads = failed->cpu_threads, .before = failed};
    add_reason(&next->note, failed->info.id, cause);
    if (!open_default(end, failed->index + 1, next, nullptr)) return next;
    free(next);
    return nullptr;
}

bool lf_device_fall_back(lf_device **device, lf_status status, const lf_error *cause)
{
    lf_device *failed = *device;
    if (!status || !failed || failed->named || failed->kind == DEVICE_CPU) return false;
    const struct back_end *end = back_ends;
    while (end->kind != failed->kind)
        end++;
    /* A shortage that names no back end is the host's, and would follow the work to any device. */
    const char *why = cause ? cause->message : "it failed";
    if (status != LF_ERR_DEVICE && !(status == LF_ERR_MEMORY && strcasestr(why, end->name)))
        return false;
    if (!failed->after) failed->after = open_after(failed, end, why);
    if (failed->after) *device = failed->after;
    return failed->after;
}

void lf_device_close(lf_device *device)
{
    while (device && device->before)
        device = device->before;
    for (lf_device *next; device; device = next) {
        next = device->after;
        device_free_spares(device);
        device_unload_all(device);
        device->ops->close(device);
        free(device);
    }
}

const lf_device_info *lf_device_describe(const lf_device *device)
{
    return &device->info;
}

const char *lf_device_note(const lf_device *device)
{
    return device->note.message;
}

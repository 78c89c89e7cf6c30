/* Buffers on a device, for the engine and for its users. */
#include "device/device.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A GPU's driver takes longer to give and take back a small run's arrays than the run takes. So
 * some are kept, within this many bytes and this share of the device's memory. */
enum { MOST_SPARE_BYTES = 512 << 20, SPARE_SHARE = 16 };

static device_buffer take_spare(lf_device *device, size_t i)
{
    device_buffer spare = device->spares[i];
    memmove(device->spares + i, device->spares + i + 1, (--device->spare_count - i) * sizeof spare);
    device->spare_bytes -= spare.bytes;
    return spare;
}

void device_free_spares(lf_device *device)
{
    while (device->spare_count)
        device->ops->release(device, take_spare(device, 0));
}

static bool keep_spare(lf_device *device, device_buffer buffer)
{
    double room = fmin(MOST_SPARE_BYTES, (double)device->info.memory_bytes / SPARE_SHARE);
    if (device->kind == DEVICE_CPU || (double)buffer.bytes > room) return false;
    while (device->spare_count == DEVICE_SPARES ||
           (double)(device->spare_bytes + buffer.bytes) > room)
        device->ops->release(device, take_spare(device, 0));
    device->spares[device->spare_count++] = buffer;
    device->spare_bytes += buffer.bytes;
    return true;
}

static lf_status allocate_once(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    *handle = nullptr;
    lf_status status = bytes ? device->ops->allocate(device, bytes, handle, err) : LF_OK;
    if (!status) return LF_OK;
    /* Some drivers fail only when it is cleared. */
    lf_memory_free(device, *handle, bytes);
    *handle = nullptr;
    error_prefix(err, "cannot get %.0f MB on %s", ceil((double)bytes / 1e6), device->info.id);
    return status;
}

static bool find_spare(lf_device *device, size_t bytes, bool on_host, device_buffer *out)
{
    for (size_t i = device->spare_count; i--;) {
        if (device->spares[i].bytes != bytes || device->spares[i].on_host != on_host) continue;
        *out = take_spare(device, i);
        return true;
    }
    return false;
}

lf_status device_allocate(lf_device *device, size_t bytes, device_buffer *out, lf_error *err)
{
    if (find_spare(device, bytes, false, out))
        return device->ops->copy(device, out->handle, nullptr, bytes, err);
    lf_status status = lf_memory_new(device, bytes, &out->handle, err);
    *out = (device_buffer){.handle = out->handle, .bytes = status ? 0 : bytes};
    return status;
}

/* There may be no memory to pin, even where the back end can pin it. */
static bool pin(lf_device *device, size_t bytes, device_buffer *out)
{
    if (find_spare(device, bytes, true, out)) return true;
    *out = (device_buffer){.bytes = bytes, .on_host = true};
    return device->ops->allocate_on_host &&
           !device->ops->allocate_on_host(device, bytes, &out->handle, nullptr);
}

lf_status device_allocate_on_host(lf_device *device, size_t bytes, bool pinned, device_buffer *out,
                                  lf_error *err)
{
    if (pinned && pin(device, bytes, out)) return LF_OK;
    *out = (device_buffer){.handle = malloc(bytes), .bytes = bytes, .from_malloc = true};
    return out->handle ? LF_OK
                       : FAIL(err, LF_ERR_MEMORY, "no memory for a copy of %zu bytes", bytes);
}

lf_status device_allocate_flag(lf_device *device, device_buffer *out, lf_error *err)
{
    if (!pin(device, sizeof(uint32_t), out))
        return device_allocate(device, sizeof(uint32_t), out, err);
    *(uint32_t *)out->handle = 0;
    return LF_OK;
}

lf_status device_share(lf_device *device, const void *data, size_t bytes, device_buffer *out,
                       lf_error *err)
{
    if (device->kind == DEVICE_CPU) {
        *out = (device_buffer){.handle = (void *)data, .bytes = bytes, .borrowed = true};
        return LF_OK;
    }
    lf_status status = device_allocate(device, bytes, out, err);
    return status ? status : lf_memory_write(device, out->handle, data, bytes, err);
}

void device_release(lf_device *device, device_buffer *buffer)
{
    if (buffer->from_malloc)
        free(buffer->handle);
    else if (buffer->handle && !buffer->borrowed && !keep_spare(device, *buffer))
        device->ops->release(device, *buffer);
    *buffer = (device_buffer){};
}

lf_status lf_memory_new(lf_device *device, size_t bytes, void **memory, lf_error *err)
{
    lf_status status = allocate_once(device, bytes, memory, err);
    if (!status || !device->spare_count) return status;
    device_free_spares(device);
    return allocate_once(device, bytes, memory, err);
}

void lf_memory_free(lf_device *device, void *memory, size_t bytes)
{
    if (memory) device->ops->release(device, (device_buffer){.handle = memory, .bytes = bytes});
}

lf_status lf_memory_write(lf_device *device, void *memory, const void *from, size_t bytes,
                          lf_error *err)
{
    return bytes ? device->ops->write(device, memory, from, bytes, err) : LF_OK;
}

lf_status lf_memory_read(lf_device *device, void *memory, void *to, size_t bytes, lf_error *err)
{
    return bytes ? device->ops->read(device, memory, to, bytes, err) : LF_OK;
}

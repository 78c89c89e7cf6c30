/* Buffers on a device, for the engine and for its users. */
#include "device/device.h"

#include "base/error.h"

#include <math.h>

lf_status device_allocate(lf_device *device, size_t bytes, device_buffer *out, lf_error *err)
{
    *out = (device_buffer){.bytes = bytes};
    lf_status status = bytes ? device->ops->allocate(device, bytes, &out->handle, err) : LF_OK;
    if (!status) return LF_OK;
    device_release(device, out); /* Some drivers fail only when it is cleared. */
    error_prefix(err, "cannot get %.0f MB on %s", ceil((double)bytes / 1e6), device->info.id);
    return status;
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
    if (buffer->handle && !buffer->borrowed) device->ops->release(device, *buffer);
    *buffer = (device_buffer){0};
}

lf_status lf_memory_new(lf_device *device, size_t bytes, void **memory, lf_error *err)
{
    device_buffer buffer;
    lf_status status = device_allocate(device, bytes, &buffer, err);
    *memory = buffer.handle;
    return status;
}

void lf_memory_free(lf_device *device, void *memory, size_t bytes)
{
    device_release(device, &(device_buffer){.handle = memory, .bytes = bytes});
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

/* Gets a kernel from the nearest place that has it. */
#include "device/device.h"

#include "base/cache.h"
#include "base/error.h"
#include "device/cc.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct loaded_kernel {
    struct loaded_kernel *next;
    cache_key key;
    device_kernel kernel;
} loaded_kernel;

static lf_status fetch(lf_device *device, const char *text, loaded_kernel *entry, lf_error *err)
{
    device_binary binary;
    if (cache_get(entry->key, &binary.data, &binary.size)) {
        lf_status status = device->ops->load(device, binary, &entry->kernel, nullptr);
        free(binary.data);
        if (!status) return LF_OK;
    }
    lf_status status = device->ops->compile(device, text, entry->kernel.options, &binary, err);
    if (!status) status = device->ops->load(device, binary, &entry->kernel, err);
    if (!status) cache_put(entry->key, binary.data, binary.size, CACHE_CAP_BYTES);
    free(binary.data);
    return status;
}

lf_status device_build(lf_device *device, const char *text, build_options options,
                       device_kernel *kernel, lf_error *err)
{
    /* The version and the text stand for the compiler's options. */
    const char *compiler = device->kind == DEVICE_CPU ? cc_program() : "";
    cache_key key = cache_key_of((const char *[]){LIGHTFAST_VERSION, device->info.name,
                                                  device->info.driver, compiler, text, nullptr});
    loaded_kernel *entry = device->loaded;
    while (entry && strcmp(entry->key.hex, key.hex) != 0)
        entry = entry->next;
    if (!entry) {
        entry = malloc(sizeof *entry);
        if (!entry) return FAIL(err, LF_ERR_MEMORY, "no memory for a kernel");
        *entry = (loaded_kernel){.key = key, .kernel.options = options};
        lf_status status = fetch(device, text, entry, err);
        if (status) {
            free(entry);
            return status;
        }
        while (!atomic_compare_exchange_weak(&device->loaded, &entry->next, entry)) {
        }
    }
    *kernel = entry->kernel;
    return LF_OK;
}

void device_unload_all(lf_device *device)
{
    while (device->loaded) {
        loaded_kernel *entry = device->loaded;
        device->loaded = entry->next;
        device->ops->unload(device, &entry->kernel);
        free(entry);
    }
}

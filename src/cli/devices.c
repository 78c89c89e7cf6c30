/* lightfast devices */
#include "cli/cli.h"

#include "base/error.h"

#include <lightfast/device.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64 };

void print_devices(void)
{
    lf_device_info devices[MOST_DEVICES];
    lf_error missing = {};
    size_t count = lf_device_list(devices, COUNT(devices), &missing);
    for (const lf_device_info *device = devices; device < devices + count; device++) {
        const char *kind = !device->gpu ? "CPU" : device->discrete ? "GPU" : "integrated GPU";
        printf("%s%s: %s\n", device == devices ? "" : "\n", device->id, device->name);
        printf("  Kind:           %s with %u %s\n", kind, device->units,
               device->gpu ? "multiprocessors" : "threads");
        printf("  Driver:         %s\n", device->driver);
        printf("  Global Memory:  %" PRIu64 " B (%.1f GiB)\n", device->memory_bytes,
               (double)device->memory_bytes / (1 << 30));
    }
    if (missing.message[0]) printf("\nNot usable: %s\n", missing.message);
}

int devices_command(int argc, char **argv)
{
    if (!argc) {
        print_devices();
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h")) {
        puts("Usage: lightfast devices\n\n"
             "Lists the devices by the names that --device and $LIGHTFAST_DEVICE take.");
        return EXIT_SUCCESS;
    }
    lf_error err;
    error_set(&err, "devices takes no arguments, but got \"%s\"", argv[0]);
    return print_error(&err);
}

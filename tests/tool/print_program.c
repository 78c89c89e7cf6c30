/* Prints the program that a GPU's compiler would be given, for tests that drive one.
 *
 *   print_program cuda|opencl voxels|mesh|KERNEL.c PINS [CONSTANT=VALUE]... */
#include "base/file.h"
#include "place/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const kernel_source voxel_kernel, mesh_kernel;

static char *program_of(launch *l, const char *pins, const kernel_frame *frame)
{
    placement p = placement_plain(l);
    knob_set named = 0;
    if (l->status || placement_read(&l->signature, 0, pins, &p, &named, nullptr)) return nullptr;
    variant v = variant_of(l, &p);
    return variant_program(l, &v, frame);
}

int main(int argc, char **argv)
{
    if (argc < 4) return EXIT_FAILURE;
    char *own = nullptr;
    if (strchr(argv[2], '.') && file_read(argv[2], &own, nullptr, nullptr)) return EXIT_FAILURE;
    kernel_source source = own                       ? (kernel_source){own, .foreign = true}
                           : strcmp(argv[2], "mesh") ? voxel_kernel
                                                     : mesh_kernel;
    lf_device gpu = {.kind = DEVICE_OPENCL, .limits = {.group_size = 256, .doubles = own}};
    launch l;
    launch_begin(&l, &gpu, &source, nullptr);
    for (int i = 4; i < argc; i++) {
        char *value = argv[i], *name = strsep(&value, "=");
        launch_constant(&l, name, value ? (int)strtol(value, nullptr, 10) : 1);
    }
    char *text = program_of(&l, argv[3], strcmp(argv[1], "cuda") ? &opencl_frame : &cuda_frame);
    int status = text && fputs(text, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    free(text);
    launch_end(&l);
    free(own);
    return status;
}

/* Prints the program that a GPU's compiler would be given, for tests that drive one.
 *
 *   print_program cuda|opencl voxels|mesh PINS [CONSTANT=VALUE]... */
#include "place/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const kernel_source voxel_kernel, mesh_kernel;

int main(int argc, char **argv)
{
    if (argc < 4) return EXIT_FAILURE;
    lf_device gpu = {.kind = DEVICE_OPENCL, .limits.group_size = 256};
    launch l;
    launch_begin(&l, &gpu, strcmp(argv[2], "mesh") ? &voxel_kernel : &mesh_kernel, NULL);
    for (int i = 4; i < argc; i++) {
        char *value = argv[i], *name = strsep(&value, "=");
        launch_constant(&l, name, value ? (int)strtol(value, NULL, 10) : 1);
    }
    placement p = placement_plain(&l);
    knob_set named = 0;
    char *text = NULL;
    if (!placement_read(&l.signature, 0, argv[3], &p, &named, NULL)) {
        variant v = variant_of(&l, &p);
        text = variant_program(&l, &v, strcmp(argv[1], "cuda") ? &opencl_frame : &cuda_frame);
    }
    int status = text && fputs(text, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    free(text);
    launch_end(&l);
    return status;
}

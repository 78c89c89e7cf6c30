/* Prints the program that an OpenCL driver would be given, for tests that drive a compiler.
 *
 *   print_program voxels|mesh [NAME=SETTING]...
 *
 * A setting is a constant's value, or the slots of a tally's window. */
#include "place/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const kernel_source voxel_kernel, mesh_kernel;

int main(int argc, char **argv)
{
    if (argc < 2) return EXIT_FAILURE;
    launch l;
    launch_begin(&l, NULL, strcmp(argv[1], "mesh") ? &voxel_kernel : &mesh_kernel, NULL);
    for (int i = 2; i < argc; i++) {
        char *setting = argv[i], *name = strsep(&setting, "=");
        if (!setting) return EXIT_FAILURE;
        launch_setting(&l, name, (int)strtol(setting, NULL, 10));
    }
    char *text = launch_program(&l, &opencl_frame, (group_shape){256, 4});
    if (!text) return EXIT_FAILURE;
    fputs(text, stdout);
    free(text);
    return EXIT_SUCCESS;
}

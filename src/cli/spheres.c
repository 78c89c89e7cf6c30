/* lightfast spheres */
#include "cli/cli.h"

int spheres_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    return print_error(&(lf_error){"spheres is not built yet"});
}

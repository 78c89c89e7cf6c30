/* lightfast planet */
#include "cli/cli.h"

int planet_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    return print_error(&(lf_error){"planet is not built yet"});
}

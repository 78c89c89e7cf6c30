/* lightfast run */
#include "cli/cli.h"

int run_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    return print_error(&(lf_error){"run is not built yet"});
}

/* lightfast probe */
#include "cli/cli.h"

int probe_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    return print_error(&(lf_error){"probe is not built yet"});
}

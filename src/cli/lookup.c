/* lightfast lookup */
#include "cli/cli.h"

int lookup_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    return print_error(&(lf_error){"lookup is not built yet"});
}

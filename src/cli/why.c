/* lightfast why */
#include "cli/cli.h"

int why_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    return print_error(&(lf_error){"why is not built yet"});
}

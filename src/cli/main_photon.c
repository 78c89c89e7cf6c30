/* lightfast-photon: `lightfast photon` for clients that are given one path, that of mcx or mmc.
 * It is a program and not a link, so that it works under any name and wherever it is copied. */
#include "cli/cli.h"

int main(int argc, char **argv)
{
    return start_command(photon_command, argc - 1, argv + 1);
}

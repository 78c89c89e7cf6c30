/* What both executables do before and after their command. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int start_command(cli_command *command, int argc, char **argv)
{
    setvbuf(stderr, nullptr, _IOLBF, 0); /* A message stays in one piece beside other programs'. */
    signal(SIGXFSZ, SIG_IGN); /* A file size limit then fails a write, which is cleaned up. */
    /* We use one stream. Setting up CUDA's other seven queues would take 50 ms. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    char *pins = join_pins(&argc, argv);
    int status = pins ? command(argc, argv) : print_error(&(lf_error){"no memory for the flags"});
    free(pins);
    if (status || (!fflush(stdout) && !ferror(stdout))) return status;
    lf_error err;
    error_set(&err, "cannot write to standard output: %s", strerror(errno));
    return print_error(&err);
}

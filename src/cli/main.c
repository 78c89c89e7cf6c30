#include "cli/cli.h"

#include "base/error.h"
#include "formats/canvas.h"

#include <stdlib.h>
#include <string.h>

static int notices_command(int, char **)
{
    fputs("This program holds a copy of the font ", stdout);
    canvas_print_font_notice(stdout);
    return EXIT_SUCCESS;
}

static const struct {
    const char *name;
    cli_command *run;
    const char *help;
} commands[] = {
    {"photon", photon_command, "simulate light in voxels or a mesh, from MCX's or MMC's input"},
    {"fnirs", fnirs_command, "simulate a whole fNIRS probe on a head, from NIfTI and BIDS files"},
    {"merge", merge_command, "write the outputs of a photon run that was made in shards"},
    {"spheres", spheres_command, "draw atoms or particles from a file"},
    {"planet", planet_command, "make terrain on a sphere from random faults"},
    {"lookup", lookup_command, "take, interp or bincount on NPY arrays"},
    {"run", run_command, "run your own kernel, with its data placed by measurement"},
    {"why", why_command, "rank a kernel's placements, and explain the gaps by experiment"},
    {"probe", probe_command, "measure what reads and adds cost on a device"},
    {"devices", devices_command, "list the GPUs and the CPU that can run these"},
    {"notices", notices_command, "print the copyright and licence of the built-in font"},
};

static int print_usage(void)
{
    puts("Usage: lightfast COMMAND [OPTIONS]\n\nCommands:");
    for (size_t i = 0; i < COUNT(commands); i++)
        printf("  %-9s %s\n", commands[i].name, commands[i].help);
    puts("\n`lightfast COMMAND --help` describes one. `lightfast --version` prints the version.");
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "help";
    for (size_t i = 0; i < COUNT(commands); i++)
        if (!strcmp(name, commands[i].name)) return commands[i].run(argc - 2, argv + 2);
    if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h"))
        return print_usage();
    /* Programs that drive MCX can be given a path but no command, so MCX's flags imply one. */
    if (name[0] == '-') return photon_command(argc - 1, argv + 1);
    lf_error err;
    error_set(&err, "unknown command \"%s\"; `lightfast --help` lists them", name);
    return print_error(&err);
}

int main(int argc, char **argv)
{
    return start_command(dispatch, argc, argv);
}

/* The commands of `lightfast`, and how they speak to the user. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/error.h"

#include <lightfast/device.h>

#include <stdio.h>

/* Takes the arguments that follow its name, and gives the exit status. */
typedef int cli_command(int argc, char **argv);

cli_command photon_command, spheres_command, planet_command, lookup_command;
cli_command fnirs_command, run_command, why_command, probe_command, devices_command, merge_command;

/* Readies the process, runs the command, and fails if its output could not be written. */
int start_command(cli_command *command, int argc, char **argv);

/* Makes one argument of every --pin. Free the result, which is nullptr if memory ran out. */
char *join_pins(int *argc, char **argv);

void print_version(void);
void print_devices(void);

/* Prints text that came from the user on one line, with nothing in it to command a terminal. */
void print_text(FILE *stream, const char *text);

/* A line of a summary, whose text is printed as print_text does. */
PRINTF_LIKE(3) void print_row(FILE *out, const char *title, const char *format, ...);
void print_device_rows(FILE *out, const lf_device *device);

/* lf_device_fall_back, which says at once on stderr what it did. */
lf_fall_back fall_back_aloud;
lf_error fall_back_news(const lf_device *failed, const lf_device *next, const lf_error *cause);

/* Prints the message on stderr and gives the exit status of a failure. */
int print_error(const lf_error *err);
/* The same for a message that may hold a compiler's log, whose lines are kept. */
int print_long_error(const lf_error *err);

#endif

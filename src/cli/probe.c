/* lightfast probe */
#include "cli/probe.h"

#include "base/error.h"
#include "base/option.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "formats/shared_flags.h"

#include <stdlib.h>

typedef struct probe_flags {
    option_value help, device, threads, only, json, svg;
} probe_flags;

#define AT(field) .offset = offsetof(probe_flags, field)

static const option_choice parts[] = {{"sizes", LF_PROBE_SIZES, nullptr},
                                      {"warps", LF_PROBE_WARPS, nullptr},
                                      {"adds", LF_PROBE_ADDS, nullptr},
                                      {0}};

static const option rows[] = {
    HELP_ROW(probe_flags),
    DEVICE_ROW(probe_flags),
    THREADS_ROW(probe_flags),
    {"only", .type = OPTION_CHOICE, AT(only), .choices = parts, .argument = "PART",
     .help = "measure one part"},
    {"json", .type = OPTION_TEXT, AT(json), .argument = "FILE",
     .help = "write the figures as JSON"},
    {"svg", .type = OPTION_TEXT, AT(svg), .argument = "FILE", .help = "draw them as a chart"},
};

static const option_table table = {rows, COUNT(rows), nullptr};

static void print_help(void)
{
    puts(
        "Usage: lightfast probe [OPTIONS]\n\n"
        "Measures a device under each placement: the cost of a read against the size of the table\n"
        "and against the distinct addresses in a warp, and the cost of adds that collide.\n");
    option_print_help(&table, 0, stdout);
}

static lf_status measure(const probe_flags *flags, probe_run *run, lf_error *err)
{
    unsigned wanted = flags->only.given ? (unsigned)flags->only.number : LF_PROBE_ALL;
    lf_status status =
        lf_device_open(flags->device.text, (unsigned)flags->threads.number, &run->device, err);
    if (status) return status;
    progress_bar bar = progress_begin(false);
    status = lf_probe(run->device, wanted, progress_update, &bar, &run->result, err);
    progress_end(&bar, !status);
    return status;
}

static lf_status probe(const probe_flags *flags, lf_error *err)
{
    probe_run run = {};
    output_set files = {};
    interrupt_install();
    lf_status status = output_set_add(&files, flags->json.text, "", probe_write_json, &run, err);
    if (!status) status = output_set_add(&files, flags->svg.text, "", probe_write_svg, &run, err);
    if (!status) status = output_set_check(&files, (input_paths){}, err);
    if (!status) status = measure(flags, &run, err);
    if (!status && !output_set_takes_stdout(&files)) probe_print(stdout, &run);
    if (!status) status = output_set_deliver(&files, err);
    output_set_free(&files);
    lf_probe_free(run.result);
    lf_device_close(run.device);
    return status;
}

int probe_command(int argc, char **argv)
{
    option_value slots[COUNT(rows)] = {};
    probe_flags flags = {};
    lf_error err;
    lf_status status = option_gather_flags(&table, 1, argc, argv, slots, &err);
    if (!status) status = option_resolve(&table, 1, slots, nullptr, &flags, &err);
    if (!status && flags.help.number)
        print_help();
    else if (!status)
        status = probe(&flags, &err);
    return status ? print_long_error(&err) : EXIT_SUCCESS;
}

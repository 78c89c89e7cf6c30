/* lightfast run */
#include "cli/run.h"

#include "base/error.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/overlap.h"
#include "cli/progress.h"
#include "formats/shared_flags.h"

#include <lightfast/emit.h>

#include <stdlib.h>
#include <string.h>

static const option_choice dialects[] = {{"cuda", LF_DIALECT_CUDA, nullptr},
                                         {"opencl", LF_DIALECT_OPENCL, nullptr},
                                         {"native", LF_DIALECT_OF_DEVICE, nullptr},
                                         {0}};

static const option rows[] = {
    RETUNE_ROW(run_flags),
    NO_TUNE_ROW(run_flags),
    {"report", .type = OPTION_TEXT, .offset = offsetof(run_flags, report), .argument = "FILE",
     .help = "write the summary and timings as JSON"},
    {"emit", .type = OPTION_CHOICE, .offset = offsetof(run_flags, emit), .choices = dialects,
     .bare = "native", .argument = "DIALECT",
     .help =
         "do not run, but print the best placement as a stand-alone program for cuda or opencl"},
};

static const option_table own_flags = {rows, COUNT(rows), nullptr};

static lf_status prepare_input(void *shared, lf_error *err)
{
    kernel_run *run = shared;
    double start = system_now_ms();
    binding_request request = kernel_flags_request(&run->flags);
    lf_status status = kernel_flags_load(&run->flags, &run->kernel, err);
    if (!status) status = bindings_create(run->kernel, &request, &run->bound, err);
    run->times.read = system_now_ms() - start;
    return status;
}

static lf_status open_device(void *shared, lf_error *err)
{
    kernel_run *run = shared;
    double start = system_now_ms();
    lf_status status = kernel_flags_open_device(&run->flags, &run->device, err);
    run->times.device = system_now_ms() - start;
    return status;
}

static lf_status start(kernel_run *run, lf_error *err)
{
    overlap_outcome o = overlap_both(run, prepare_input, open_device, err);
    return o.first ? o.first : o.second;
}

static lf_kernel_params params_of(const kernel_run *run)
{
    lf_kernel_params params = kernel_flags_params(&run->flags, run->bound.items);
    if (run->own.retune.number) params.tuning.mode = LF_TUNE_AGAIN;
    if (run->own.no_tune.number) params.tuning.mode = LF_TUNE_NEVER;
    return params;
}

static lf_status call_kernel(kernel_run *run, lf_error *err)
{
    progress_bar bar = progress_begin(false);
    lf_kernel_params params = params_of(run);
    params.progress = progress_update;
    params.progress_user = &bar;

    double start = system_now_ms();
    interrupt_hold();
    lf_status status;
    /* An unchecked kernel that has faulted on a GPU would crash the CPU. */
    do
        status = lf_kernel_run(run->device, run->kernel, run->bound.arguments, run->bound.count,
                               &params, &run->placement, err);
    while (!params.unchecked && fall_back_aloud(&run->device, status, err));
    progress_end(&bar, !status);
    interrupt_release(nullptr, 0);
    run->times.call = system_now_ms() - start;
    return status;
}

static lf_status run_and_write(kernel_run *run, lf_error *err)
{
    lf_status status = run_prepare_files(run, err);
    if (!status) status = call_kernel(run, err);
    run->times.write_start = system_now_ms();
    if (!status) status = output_set_deliver(&run->files, err);
    if (!status && !output_set_takes_stdout(&run->files)) run_print_summary(stdout, run);
    return status;
}

static lf_status emit(kernel_run *run, lf_error *err)
{
    lf_kernel_params params = params_of(run);
    char *text;
    lf_status status =
        lf_kernel_emit(run->device, run->kernel, run->bound.arguments, run->bound.count, &params,
                       (lf_dialect)run->own.emit.number, &text, nullptr, err);
    if (!status && (fputs(text, stdout) < 0 || fflush(stdout)))
        status = FAIL(err, LF_ERR_IO, "cannot write the program to standard output");
    free(text);
    return status;
}

static lf_status run_kernel(kernel_run *run, lf_error *err)
{
    if (run->own.retune.number && run->own.no_tune.number)
        return FAIL(err, LF_ERR_INPUT, "--retune and --no-tune contradict each other");
    if (run->own.emit.given && run->own.report.given)
        return FAIL(err, LF_ERR_INPUT, "--emit runs nothing, so there is no --report");
    interrupt_install();
    lf_status status = start(run, err);
    if (!status) status = (run->own.emit.given ? emit : run_and_write)(run, err);

    output_set_free(&run->files);
    bindings_free(&run->bound);
    lf_kernel_free(run->kernel);
    lf_device_close(run->device);
    return status;
}

static void print_help(void)
{
    puts("Usage: lightfast run KERNEL.c [-n ITEMS] NAME=SPEC... [OPTIONS]\n\n"
         "Runs your kernel once for each item. Its tables and tallies are placed by measurement,\n"
         "and the choice is cached. docs/kernels.md describes the language.\n");
    kernel_flags_print_help(&own_flags, stdout);
}

/* A flag that may stand alone takes its value only after "=", but a dialect is no NAME=SPEC. */
static void join_dialect(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i - 1], "--emit") != 0) continue;
        if (!strcmp(argv[i], "cuda")) argv[i] = "--emit=cuda";
        if (!strcmp(argv[i], "opencl")) argv[i] = "--emit=opencl";
    }
}

int run_command(int argc, char **argv)
{
    kernel_run run = {.times.start = system_now_ms()};
    lf_error err;
    join_dialect(argc, argv);
    lf_status status = kernel_flags_parse(argc, argv, &own_flags, &run.own, &run.flags, &err);
    if (!status && run.flags.help.number)
        print_help();
    else if (!status)
        status = run_kernel(&run, &err);
    kernel_flags_free(&run.flags);
    return status ? print_long_error(&err) : EXIT_SUCCESS;
}

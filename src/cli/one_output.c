#include "cli/one_output.h"

#include "base/error.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/interrupt.h"

lf_status one_output_begin(one_output *run, const common_flags *flags, input_paths inputs,
                           file_writer *write, void *user, lf_error *err)
{
    *run = (one_output){.flags = flags,
                        .tuning = {.mode = flags->retune.number ? LF_TUNE_AGAIN : LF_TUNE_IF_WORTH,
                                   .pins = flags->pin.text},
                        .bar = progress_begin(false),
                        .start_ms = system_now_ms()};
    if (!flags->output.given) return FAIL(err, LF_ERR_INPUT, "-o (--output): name a file to write");
    interrupt_install();
    lf_status status = output_set_add(&run->files, flags->output.text, "", write, user, err);
    return status ? status : output_set_check(&run->files, inputs, err);
}

lf_status one_output_open_device(one_output *run, const char *name, lf_error *err)
{
    const common_flags *flags = run->flags;
    return lf_device_open(flags->device.given ? flags->device.text : name,
                          (unsigned)flags->threads.number, &run->device, err);
}

lf_status one_output_write(one_output *run, lf_status status, lf_error *err)
{
    progress_end(&run->bar, !status);
    return status ? status : output_set_deliver(&run->files, err);
}

bool one_output_wants_summary(const one_output *run)
{
    return !run->flags->quiet.number && !output_set_takes_stdout(&run->files);
}

void one_output_print(const one_output *run)
{
    const lf_device_info *device = lf_device_describe(run->device);
    const char *note = lf_device_note(run->device);
    print_row(stdout, "Device", "%s, %s%s%s", device->id, device->name, *note ? "; " : "", note);
    if (run->report.placement[0]) printf("Placement  %s\n", run->report.placement);
    printf("Time       %.1f ms, of which %.1f in kernels\nOutput     ",
           system_now_ms() - run->start_ms, run->report.run_ms);
    print_text(stdout, run->flags->output.text);
    putchar('\n');
}

void one_output_end(one_output *run)
{
    output_set_free(&run->files);
    lf_device_close(run->device);
}

/* lightfast fnirs */
#include "cli/fnirs.h"

#include "base/error.h"
#include "base/parallel.h"
#include "cli/cli.h"
#include "cli/interrupt.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct fnirs_run {
    fnirs_flags flags;
    fnirs_job job;
    fnirs_output output;
    one_output files;
    lf_fnirs_result *result;
} fnirs_run;

static lf_status read_job(const fnirs_flags *f, fnirs_job *job, lf_error *err)
{
    lf_status status = fnirs_read_optodes(job, f->optodes.text, f->unit, err);
    if (!status) status = fnirs_read_head(job, f->head.text, err);
    if (!status) status = fnirs_read_tissues(job, f->tissues.text, err);
    if (status) return status;
    return f->channels.given
               ? fnirs_read_channels(job, f->channels.text, f->max_move.number, err)
               : fnirs_pair_optodes(job, f->max_distance.number, f->max_move.number, err);
}

static lf_status ready_files(fnirs_run *run, lf_error *err)
{
    const fnirs_flags *f = &run->flags;
    const char *paths[5] = {f->head.text, f->tissues.text, f->optodes.text};
    input_paths inputs = {paths, 3};
    if (f->channels.given) paths[inputs.count++] = f->channels.text;
    if (run->job.sidecar_path) paths[inputs.count++] = run->job.sidecar_path;
    output_set *set = &run->files.files;
    void *user = &run->output;
    lf_status status =
        one_output_begin(&run->files, &f->common, inputs, fnirs_write_channels, user, err);
    if (!status) status = output_set_add(set, f->tof.text, "", fnirs_write_times, user, err);
    if (!status) status = output_set_add(set, f->placed.text, "", fnirs_write_optodes, user, err);
    if (!status) status = output_set_add(set, f->maps.text, "", fnirs_write_maps, user, err);
    return status ? status : output_set_check(set, inputs, err);
}

static void rescue_finished_channels(fnirs_run *run, lf_error *err)
{
    if (!run->flags.maps.given || !fnirs_blank_missing_maps(&run->output, nullptr))
        output_set_rescue(&run->files.files, "the channels that were finished", err);
}

static lf_status simulate(fnirs_run *run, lf_error *err)
{
    lf_fnirs_params *params = &run->flags.params;
    params->tuning = run->files.tuning;
    params->progress = progress_update;
    params->progress_user = &run->files.bar;
    params->take_map = run->flags.maps.given ? fnirs_keep_map : nullptr;
    params->map_user = &run->output;
    params->fall_back = fall_back_aloud;
    lf_montage montage = fnirs_montage(&run->job);
    interrupt_hold();
    lf_status status =
        lf_fnirs_run(run->files.device, run->job.head, &montage, params, &run->result, err);
    int signal_number = interrupt_defer();
    interrupt_release(nullptr, 0);
    if (signal_number) status = FAIL(err, LF_ERR_CANCELLED, "the run was stopped");
    run->output.result = run->result;
    if (run->result) {
        run->files.report = run->result->placement;
        run->files.device = run->result->device;
        if (status) rescue_finished_channels(run, err);
    }
    if (signal_number && run->result) print_error(err);
    if (signal_number) raise(signal_number);
    static const char field[] = "radius_mm: ";
    if (status && !strncmp(err->message, field, strlen(field))) {
        const lf_error cause = *err;
        error_set(err, "--radius: %s%s", cause.message + strlen(field), fnirs_unit_hint(&run->job));
    }
    return status;
}

static lf_status run_job(fnirs_run *run, lf_error *err)
{
    LIMIT_THREADS(run->output.threads);
    lf_status status = read_job(&run->flags, &run->job, err);
    if (!status) status = ready_files(run, err);
    if (!status) status = one_output_open_device(&run->files, nullptr, err);
    if (status) return status;
    const bool summary = one_output_wants_summary(&run->files);
    if (summary) fnirs_print_probe(&run->job);
    fnirs_warn_of_probe(&run->job);
    status = one_output_write(&run->files, simulate(run, err), err);
    if (status) return status;
    if (summary) {
        const output_set *set = &run->files.files;
        fnirs_print_results(&run->output);
        one_output_print(&run->files);
        for (size_t i = 1; i < set->count; i++)
            print_row(stdout, "", "%s", set->files[i].path);
    }
    fnirs_warn_of_results(&run->output);
    return LF_OK;
}

int fnirs_command(int argc, char **argv)
{
    fnirs_run run = {};
    lf_error err;
    if (fnirs_flags_parse(argc, argv, &run.flags, &err)) return print_error(&err);
    if (!argc || run.flags.common.help.given) {
        fnirs_print_help();
        return EXIT_SUCCESS;
    }
    run.output = (fnirs_output){.job = &run.job,
                                .params = &run.flags.params,
                                .threads = (unsigned)run.flags.common.threads.number};
    lf_status status = run_job(&run, &err);
    fnirs_free_maps(&run.output);
    lf_fnirs_free(run.result);
    fnirs_job_free(&run.job);
    one_output_end(&run.files);
    return status ? print_error(&err) : EXIT_SUCCESS;
}

/* lightfast photon */
#include "cli/photon.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/overlap.h"
#include "cli/progress.h"

#include <stdlib.h>

/* Some callers ignore the exit status, so old results go early, and even if the input is bad. */
static lf_status clear_outputs(void *user, lf_error *err)
{
    photon_run *run = user;
    if (!photon_scale_has_outputs(run)) return LF_OK;
    lf_status status = photon_scale_note_inputs(run, err);
    if (!status) status = photon_name_files(run, err);
    return status ? status : output_set_clear(&run->files, photon_inputs(&run->job), err);
}

static lf_status create_scene(void *shared, lf_error *err)
{
    photon_run *run = shared;
    return lf_scene_create(&run->job.scene, &run->scene, err);
}

static lf_status find_cavities(void *shared, lf_error *err)
{
    photon_run *run = shared;
    return lf_volume_find_cavities(&run->job.scene.volume, &run->cavities, err);
}

static lf_status prepare_scene(photon_run *run, lf_error *err)
{
    bool voxels = run->job.scene.volume.voxels;
    overlap_outcome o = overlap_both(run, create_scene, voxels ? find_cavities : nullptr, err);
    return o.first ? o.first : o.second;
}

static lf_status prepare_input(void *shared, lf_error *err)
{
    photon_run *run = shared;
    double start = system_now_ms();
    lf_status status = job_load(&run->flags, &run->job, clear_outputs, run, err);
    run->times.read = system_now_ms() - start;
    if (status) return status;

    start = system_now_ms();
    status = prepare_scene(run, err);
    run->times.prepare = system_now_ms() - start;
    if (status) {
        job_locate_error(&run->job, err);
        return status;
    }
    run->output =
        (photon_output){&run->job, run->scene, &run->results, .threads = run->flags.threads};
    status = photon_settle_files(run, err);
    if (!status) status = photon_scale_prepare(run, err);
    return status ? status : output_set_check(&run->files, photon_inputs(&run->job), err);
}

static lf_status open_device(void *shared, lf_error *err)
{
    photon_run *run = shared;
    double start = system_now_ms();
    lf_status status = photon_scale_open_devices(run, err);
    run->times.device = system_now_ms() - start;
    return status;
}

/* A GPU takes about as long to open as an atlas takes to read. */
static lf_status start(photon_run *run, bool with_device, lf_error *err)
{
    overlap_outcome o = overlap_both(run, prepare_input, with_device ? open_device : nullptr, err);
    return o.first || !job_simulates(&run->job) ? o.first : o.second;
}

static bool prints_traces(const photon_job *job)
{
    return (job->print_flights || job->print_exits) && job_simulates(job);
}

/* A report, a picture or a trace on standard output can be read only if it is alone there. */
static bool output_takes_stdout(const photon_job *job)
{
    return prints_traces(job) ||
           (job->report_path && file_is_same(job->report_path, "/dev/stdout")) ||
           (job->png_path && file_is_same(job->png_path, "/dev/stdout"));
}

static lf_status simulate(photon_run *run, lf_error *err)
{
    progress_bar bar = progress_begin(run->job.show_progress && !output_takes_stdout(&run->job));
    if (photon_scale_follows(&run->scale)) bar = (progress_bar){};
    const job_control control = {run->flags.tuning, progress_update, &bar, photon_scale_run, run};
    interrupt_hold();
    lf_status status;
    do {
        job_results_free(&run->results);
        status = job_simulate(&run->job, run->device, run->scene, control, &run->results, err);
    } while (photon_scale_is_free(&run->scale) && fall_back_aloud(&run->device, status, err));
    progress_end(&bar, !status);
    if (status || interrupt_pending()) photon_scale_print_saved(&run->scale);
    interrupt_release(nullptr, 0);
    return status;
}

static lf_status write_outputs(photon_run *run, lf_error *err)
{
    run->times.write_start = system_now_ms();
    lf_status status = output_set_deliver(&run->files, err);
    if (status) photon_scale_print_saved(&run->scale);
    if (!status && photon_dumps_to_stdout(&run->job))
        status = settings_write(stdout, &run->output, err);
    else if (!status && prints_traces(&run->job))
        photon_print_traces(stdout, run);
    else if (!status && !run->job.log_path && !output_takes_stdout(&run->job))
        photon_print_summary(stdout, run);
    return status;
}

static lf_status run_job(photon_run *run, bool flags_are_good, lf_error *err)
{
    LIMIT_THREADS(run->flags.threads);
    interrupt_install();
    lf_status status = start(run, flags_are_good, err);
    if (!status && job_simulates(&run->job)) status = simulate(run, err);
    if (!status && photon_scale_has_outputs(run))
        status = write_outputs(run, err);
    else if (!status && !photon_scale_follows(&run->scale))
        photon_scale_print_shard(stdout, run);

    output_set_free(&run->files);
    job_results_free(&run->results);
    lf_scene_free(run->scene);
    lf_device_close(run->device);
    job_free(&run->job);
    return status;
}

static lf_status print_help(lf_error *err)
{
    char *flags = photon_flags_help();
    if (!flags) return FAIL(err, LF_ERR_MEMORY, "no memory for the help");
    printf("Usage: lightfast photon -f INPUT.json [OPTIONS]\n"
           "       lightfast photon --bench NAME [OPTIONS]\n\n"
           "Simulates light in voxels or a tetrahedral mesh. It takes MCX's and MMC's input and\n"
           "flags, and writes their files. A flag beats the same setting in the input.\n\n%s",
           flags);
    free(flags);
    photon_scale_print_help(stdout);
    return LF_OK;
}

static void print_benchmarks(void)
{
    puts("Built-in benchmarks:");
    for (size_t i = 0; benchmark_name(i); i++)
        printf("\t%s\n", benchmark_name(i));
}

int photon_command_with(photon_scale scale, int argc, char **argv)
{
    photon_run run = {.scale = scale, .times.start = system_now_ms()};
    lf_error err;
    lf_status status = photon_scale_take_flags(&run.scale, &argc, argv, &err);
    if (status) return photon_scale_end(&run.scale, status, &err);
    /* After bad flags job_load fails too, but it may still learn which outputs to set aside. */
    bool good = !photon_flags_parse(argc, argv, &run.flags, &err);
    run.flags.settles = run.scale.shard.count;
    if (photon_scale_follows(&scale)) {
        if (good && run.flags.action != ACTION_RUN)
            return photon_scale_end(&run.scale, LF_OK, &err);
        run.flags.list_devices = false;
    }
    if (!good) run.flags.action = ACTION_RUN;
    switch (run.flags.action) {
    case ACTION_HELP: status = print_help(&err); break;
    case ACTION_VERSION: print_version(); break;
    case ACTION_LIST_DEVICES: print_devices(); break;
    case ACTION_LIST_BENCHMARKS: print_benchmarks(); break;
    case ACTION_RUN:
        if (good && run.flags.list_devices) print_devices();
        status = run_job(&run, good, &err);
        break;
    }
    return photon_scale_end(&run.scale, status, &err);
}

int photon_command(int argc, char **argv)
{
    return photon_command_with((photon_scale){}, argc, argv);
}

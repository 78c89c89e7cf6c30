#include "cli/photon_scale.h"

#include "base/parallel.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/photon.h"
#include "formats/job_device.h"
#include "formats/job_loader.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct opening {
    photon_run *run;
    device_names names;
    unsigned threads;
    lf_status status[MOST_DEVICES];
    lf_error err[MOST_DEVICES];
} opening;

static void open_one(void *shared, size_t i)
{
    opening *o = shared;
    lf_device **device = i ? &o->run->scale.more_devices[i - 1] : &o->run->device;
    o->status[i] =
        lf_device_open(o->names.count ? o->names.ids[i] : nullptr, o->threads, device, &o->err[i]);
}

/* The ranks on one machine take its GPUs in turn, or divide its processors. */
static void choose_for_rank(const photon_scale *scale, opening *o)
{
    const char *preferred = getenv("LIGHTFAST_DEVICE");
    if (!o->names.count && !(preferred && *preferred) && system_may_have_gpu())
        o->names = discrete_gpus();
    if (o->names.count) {
        memmove(o->names.ids[0], o->names.ids[scale->local_rank % o->names.count],
                sizeof *o->names.ids);
        o->names.count = 1;
    }
    unsigned share = ((unsigned)sysconf(_SC_NPROCESSORS_ONLN) - 1) / scale->local_size + 1;
    if (!o->threads && share < system_threads()) o->threads = share;
}

lf_status photon_scale_open_devices(photon_run *run, lf_error *err)
{
    opening o = {.run = run, .threads = run->flags.threads};
    lf_status status = photon_flags_name_devices(&run->flags, &o.names, err);
    if (status) return status;
    if (run->scale.team) choose_for_rank(&run->scale, &o);
    size_t count = o.names.count && !run->scale.merged ? o.names.count : 1;
    run->scale.more_device_count = count - 1;
    parallel_for(count, (unsigned)count, open_one, &o);
    for (size_t i = 0; i < count; i++)
        if (o.status[i]) return FAIL(err, o.status[i], "%s", o.err[i].message);
    return LF_OK;
}

bool photon_scale_has_outputs(const photon_run *run)
{
    return !photon_scale_follows(&run->scale) &&
           !(run->scale.shard.count && job_simulates(&run->job));
}

lf_status photon_scale_note_inputs(photon_run *run, lf_error *err)
{
    for (size_t i = 0; i < run->scale.merged_count; i++)
        if (!job_add_input(&run->job, run->scale.merged[i]))
            return FAIL(err, LF_ERR_MEMORY, "no memory for the shards' names");
    return LF_OK;
}

/* The library writes these files, so here they are only named. One that the user did not ask for
 * must not stop the run, and is given up if it would replace an input. */
static lf_status name_file(const photon_job *job, const char *ending, bool asked, char **path,
                           lf_error *err)
{
    const input_paths inputs = photon_inputs(job);
    char *name;
    if (asprintf(&name, "%s%s", job->stem, ending) < 0)
        return FAIL(err, LF_ERR_MEMORY, "no memory to name the outputs");
    lf_status status = asked ? output_check_path(name, inputs, err) : LF_OK;
    bool usable = !status;
    for (size_t i = 0; usable && i < inputs.count; i++)
        usable = !file_is_same(name, inputs.items[i]);
    if (usable)
        *path = name;
    else
        free(name);
    return status;
}

/* A shard holds the whole job, so that merging needs no other file. */
static lf_status prepare_shard(photon_run *run, lf_error *err)
{
    photon_scale *scale = &run->scale;
    photon_job *job = &run->job;
    if (!job->seed_is_given && !job->run.tickets)
        return FAIL(err, LF_ERR_INPUT,
                    "--shard: all shards need the same seed, so give one, such as -E 1");
    if (job->png_path || job->report_path || job->log_path)
        job_note(job, "a shard has no picture, report or log; ask `lightfast merge` for them");
    lf_status status = name_file(job, ".shard", true, &scale->shard_path, err);
    scale->shard.path = scale->shard_path;
    if (status) return status;

    char *text = nullptr;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    photon_output output = run->output;
    if (stream) status = settings_write(stream, &output, err);
    bool lost = !stream || ferror(stream);
    if (stream) lost |= fclose(stream) != 0;
    scale->shard.note = text;
    return lost ? FAIL(err, LF_ERR_MEMORY, "no memory for the settings") : status;
}

/* A run that took its seed from the clock can go on only with that seed. */
static lf_status recall_seed(photon_job *job, const char *path, lf_error *err)
{
    lf_part_info saved;
    lf_status status = lf_part_describe(path, &saved, err);
    if (!status) job->run.seed = saved.seed;
    free(saved.note);
    return status;
}

static lf_status prepare_checkpoint(photon_run *run, lf_error *err)
{
    photon_scale *scale = &run->scale;
    photon_job *job = &run->job;
    bool asked = scale->resume || scale->checkpoint_s;
    lf_status status = name_file(job, ".ckpt", asked, &scale->checkpoint_path, err);
    const char *path = scale->checkpoint_path;
    if (status || !path) return status;
    bool exists = file_is_regular(path);
    lf_error surprise;
    error_set(&surprise,
              exists ? "%s is not used, since --resume was not given"
                     : "there is no %s to resume, so the run begins at its first photon",
              path);
    if (scale->resume != exists) job_note(job, "%s", surprise.message);
    /* The summary would come too late for someone who is watching. */
    if (scale->resume != exists && isatty(STDERR_FILENO)) print_error(&surprise);
    return scale->resume && exists && !job->seed_is_given ? recall_seed(job, path, err) : LF_OK;
}

lf_status photon_scale_prepare(photon_run *run, lf_error *err)
{
    const photon_scale *scale = &run->scale;
    if (photon_scale_follows(scale) || !job_simulates(&run->job)) return LF_OK;
    lf_status status = scale->shard.count ? prepare_shard(run, err) : LF_OK;
    return status || scale->no_checkpoint ? status : prepare_checkpoint(run, err);
}

lf_status photon_scale_run(void *user, lf_device *device, const lf_scene *scene,
                           const lf_run_params *params, lf_result **out, lf_error *err)
{
    photon_run *run = user;
    photon_scale *s = &run->scale;
    *out = nullptr;
    bool follows_again = run->job.most_waypoints || run->job.screen.pattern;
    if (s->merged)
        return lf_merge(device, scene, params, s->merged, s->merged_count, !follows_again, out,
                        err);
    s->team_was_used = true;
    if (photon_scale_follows(s)) return lf_follow(device, scene, params, s->team, err);

    lf_scale scale = LF_SCALE_DEFAULTS;
    scale.more_devices = s->more_devices;
    scale.more_device_count = s->more_device_count;
    scale.team = s->team;
    scale.checkpoint = s->checkpoint_path;
    scale.checkpoint_s = s->checkpoint_s;
    scale.resume = s->resume;
    scale.report = &s->report;
    lf_status status = s->shard.count ? lf_run_shard(device, scene, params, &scale, &s->shard, err)
                                      : lf_run_scaled(device, scene, params, &scale, out, err);
    if (s->report.fault.message[0])
        job_note(&run->job, "the last checkpoint was not saved: %s", s->report.fault.message);
    return status;
}

int photon_scale_end(photon_scale *scale, lf_status status, const lf_error *err)
{
    if (scale->team && !scale->team_was_used)
        lf_team_decline(scale->team, status ? err->message : "it was given nothing to simulate");
    for (size_t i = 0; i < scale->more_device_count; i++)
        lf_device_close(scale->more_devices[i]);
    free(scale->checkpoint_path);
    free(scale->shard_path);
    free((char *)scale->shard.note);
    /* Rank 0 reports any rank's failure. */
    return status && !photon_scale_follows(scale) ? print_error(err) : EXIT_SUCCESS;
}

/* What the user hears of devices, ranks, shards and checkpoints. */
#include "base/system.h"
#include "cli/cli.h"
#include "cli/photon.h"
#include "formats/json_write.h"

#include <inttypes.h>

void photon_scale_print_rows(FILE *out, const photon_run *run)
{
    const photon_scale *s = &run->scale;
    if (photon_scale_devices(s) > 1)
        print_row(out, "Shared", "among %zu %s; all but the first followed %" PRIu64 " photons",
                  photon_scale_devices(s), s->team ? "ranks" : "devices", s->report.shared);
    if (s->merged) print_row(out, "Merged", "%zu shard(s)", s->merged_count);
    if (s->report.resumed)
        print_row(out, "Resumed", "%" PRIu64 " photons from %s", s->report.resumed,
                  s->checkpoint_path);
    if (s->report.saved)
        print_row(out, "Saved", "%" PRIu64 " photons in %s, to which --resume can add",
                  s->report.saved, s->checkpoint_path);
}

void photon_scale_print_shard(FILE *out, const photon_run *run)
{
    const photon_job *job = &run->job;
    const lf_shard *shard = &run->scale.shard;
    print_device_rows(out, run->device);
    if (job->run.tickets)
        print_row(out, "Shard", "%u/%u of %zu photons, replayed", shard->number, shard->count,
                  job->run.ticket_count);
    else
        print_row(out, "Shard", "%u/%u of %" PRIu64 " photons, seed %" PRIu64, shard->number,
                  shard->count, job->run.photons, job->run.seed);
    photon_scale_print_rows(out, run);
    for (size_t i = 0; i < job->notes.count; i++)
        print_row(out, "Note", "%s", job->notes.items[i]);
    print_row(out, "Wrote", "%s", shard->path);
    print_row(out, "Time", "%.3f s", 1e-3 * (system_now_ms() - run->times.start));
}

void photon_scale_print_saved(const photon_scale *scale)
{
    const lf_scale_report *report = &scale->report;
    if (report->fault.message[0]) print_error(&report->fault);
    if (!report->saved) return;
    lf_error news;
    error_set(&news, "%s holds %" PRIu64 " photons; add --resume to go on from there",
              scale->checkpoint_path, report->saved);
    print_error(&news);
}

void photon_scale_put_report(cJSON *root, const photon_run *run)
{
    const photon_scale *s = &run->scale;
    cJSON *object = cJSON_AddObjectToObject(root, "scale");
    json_put_count(object, "devices", photon_scale_devices(s));
    json_put_count(object, "ranks", s->team ? s->team->size : 1);
    json_put_count(object, "shards", s->merged_count);
    json_put_count(object, "shared_photons", s->report.shared);
    json_put_count(object, "resumed_photons", s->report.resumed);
    json_put(object, "checkpoint",
             s->report.saved ? json_new_text(s->checkpoint_path) : cJSON_CreateNull());
}

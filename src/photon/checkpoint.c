#include "photon/checkpoint.h"

#include "base/file.h"
#include "base/system.h"
#include "photon/part.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_INTERVAL_MS = 60000,
    INTERVAL_PER_SAVE = 100,
    WORTH_SAVING_MS = 3000,
    GUESSED_CELLS_PER_MS = 50000, /* 16 bytes each, to a disk that takes 800 MB/s. */
};

static void schedule(light_run *run, double save_ms)
{
    double asked_ms = 1000 * run->scale->checkpoint_s;
    run->checkpoints.due_ms =
        system_now_ms() +
        (asked_ms ? asked_ms : fmax(LEAST_INTERVAL_MS, INTERVAL_PER_SAVE * save_ms));
}

static void note_file(light_run *run)
{
    checkpoints *c = &run->checkpoints;
    c->owns_file = c->keeps_last = true;
    c->saved = run->crew.dealer.next;
    if (run->scale->report) run->scale->report->saved = c->saved - run->range.first;
}

/* A run that is killed while it saves leaves a draft, as file_open names them. */
static void remove_drafts(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    DIR *listing = opendir(dirname(folder));
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, name, strlen(name)) != 0) continue;
        const char *rest = entry->d_name + strlen(name);
        int length = 0;
        sscanf(rest, ".%*[0-9]-%*[0-9].tmp%n", &length);
        if (length && !rest[length]) unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

static lf_status check_range(const part *p, photon_range range, lf_error *err)
{
    const part_header *h = &p->header;
    if (h->first != range.first)
        return FAIL(err, LF_ERR_INPUT,
                    "\"%s\" belongs to another shard: it starts at photon %" PRIu64
                    ", not %" PRIu64,
                    p->path, h->first, range.first);
    if (h->next > range.end)
        return FAIL(err, LF_ERR_INPUT,
                    "\"%s\" already holds %" PRIu64 " photons, more than the %" PRIu64 " asked for",
                    p->path, h->next - h->first, range.end - range.first);
    return LF_OK;
}

static lf_status resume(light_run *run, lf_error *err)
{
    const lf_scale *scale = run->scale;
    remove_drafts(scale->checkpoint);
    if (access(scale->checkpoint, F_OK) && errno == ENOENT) return LF_OK;
    part p;
    lf_status status = part_open(scale->checkpoint, &p, err);
    if (!status) status = part_check(&p, run_identity(run), err);
    if (!status) status = check_range(&p, run->range, err);
    if (!status) status = part_add(&p, run, err);
    part_close(&p);
    if (status) return status;
    note_file(run);
    if (scale->report) scale->report->resumed = scale->report->saved;
    return LF_OK;
}

lf_status checkpoints_begin(light_run *run, lf_error *err)
{
    const lf_scale *scale = run->scale;
    checkpoints *c = &run->checkpoints;
    *c = (checkpoints){.due_ms = INFINITY, .worth_saving_ms = INFINITY};
    if (!scale->checkpoint) return LF_OK;
    c->keeps_last = scale->resume || scale->checkpoint_s;
    lf_status status = scale->resume ? resume(run, err) : LF_OK;
    c->worth_saving_ms = c->keeps_last ? 0 : system_now_ms() + WORTH_SAVING_MS;
    schedule(run, (double)run->pass.tally_cells / GUESSED_CELLS_PER_MS);
    return status;
}

static bool name_previous(const light_run *run, char name[PATH_MAX])
{
    return snprintf(name, PATH_MAX, "%s.prev", run->scale->checkpoint) < PATH_MAX;
}

static void remove_previous(const light_run *run)
{
    char previous[PATH_MAX];
    if (run->checkpoints.set_aside && name_previous(run, previous)) unlink(previous);
}

lf_status checkpoints_save(light_run *run, lf_error *err)
{
    checkpoints *c = &run->checkpoints;
    const char *path = run->scale->checkpoint;
    double start = system_now_ms();
    lf_status status = crew_gather(&run->crew, true, err);
    if (status || (c->owns_file && c->saved == run->crew.dealer.next)) return status;
    /* Whoever forgot to resume has until the end of this run to notice. */
    char previous[PATH_MAX];
    if (!c->owns_file && file_is_regular(path) && name_previous(run, previous))
        c->set_aside = !rename(path, previous);
    lf_error cause = {""};
    if (!part_write(path, run, nullptr, &cause)) note_file(run);
    if (run->scale->report) run->scale->report->fault = cause;
    schedule(run, system_now_ms() - start);
    return LF_OK;
}

lf_status checkpoints_finish(light_run *run, lf_error *err)
{
    lf_status status = run->checkpoints.keeps_last ? checkpoints_save(run, err) : LF_OK;
    if (!status) remove_previous(run);
    return status;
}

void checkpoints_rescue(light_run *run)
{
    if (system_now_ms() >= run->checkpoints.worth_saving_ms) checkpoints_save(run, &(lf_error){""});
}

void checkpoints_remove(light_run *run)
{
    if (!run->checkpoints.owns_file) return;
    unlink(run->scale->checkpoint);
    remove_previous(run);
    if (run->scale->report) run->scale->report->saved = 0;
}

#include "cli/output_set.h"

#include "base/error.h"
#include "base/rescue.h"
#include "cli/interrupt.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

lf_status output_set_add(output_set *set, const char *stem, const char *ending, file_writer *write,
                         void *user, lf_error *err)
{
    if (!stem) return LF_OK;
    if (set->count == MOST_OUTPUTS)
        return FAIL(err, LF_ERR_INPUT, "a run can write at most %d files", MOST_OUTPUTS);
    output_file file = {.write = write, .user = user, .bytes = -1};
    if (asprintf(&file.path, "%s%s", stem, ending) >= 0) {
        if (asprintf(&file.previous, "%s.prev", file.path) >= 0) {
            set->files[set->count++] = file;
            return LF_OK;
        }
        free(file.path);
    }
    return FAIL(err, LF_ERR_MEMORY, "no memory to name the outputs");
}

/* The input that writing `path` would destroy, or nullptr. `previous` may be nullptr. */
static const char *input_at_risk(const char *path, const char *previous, input_paths inputs)
{
    for (size_t i = 0; i < inputs.count; i++)
        if (file_is_same(path, inputs.items[i]) ||
            (previous && file_is_same(previous, inputs.items[i])))
            return inputs.items[i];
    return nullptr;
}

/* A device or a pipe holds no old result. Nor does /dev/stdout, even if it leads to a file. */
static bool holds_old_result(const char *path)
{
    struct stat info;
    if (!file_is_regular(path)) return false;
    if (!lstat(path, &info) && S_ISREG(info.st_mode)) return true;
    return strncmp(path, "/dev/", strlen("/dev/")) != 0 &&
           strncmp(path, "/proc/", strlen("/proc/")) != 0;
}

lf_status output_set_clear(output_set *set, input_paths inputs, lf_error *err)
{
    lf_status status = LF_OK;
    set->cleared = true;
    for (output_file *file = set->files; file < set->files + set->count; file++) {
        if (!holds_old_result(file->path) || input_at_risk(file->path, file->previous, inputs))
            continue;
        file->set_aside = !rename(file->path, file->previous);
        if (!file->set_aside)
            status = FAIL(err, LF_ERR_IO, "cannot set the earlier \"%s\" aside: %s", file->path,
                          strerror(errno));
    }
    return status;
}

/* Gives the last part of `path`, and copies what is before it. */
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s", slash ? (int)(name - path) : 1, slash ? path : ".");
    return name;
}

/* Unlike file_is_same, this works before the files exist. */
static bool same_place(const char *a, const char *b)
{
    char a_folder[PATH_MAX], b_folder[PATH_MAX];
    return !strcmp(split_path(a, a_folder), split_path(b, b_folder)) &&
           file_is_same(a_folder, b_folder);
}

static lf_status check_writable(const char *path, lf_error *err)
{
    char folder[PATH_MAX];
    split_path(path, folder);
    lf_status status = file_make_folders(folder, err);
    if (status) return status;
    /* Opening what is written in place would empty a link's target, or end a pipe's reader. */
    struct stat info;
    bool in_place = !lstat(path, &info) && !S_ISREG(info.st_mode);
    if (in_place && !stat(path, &info) && !S_ISDIR(info.st_mode) && !access(path, W_OK))
        return LF_OK;
    file_draft draft;
    interrupt_hold();
    status = file_open(path, &draft, err);
    if (!status) file_abandon(&draft);
    interrupt_release(nullptr, 0);
    return status;
}

static lf_status check_file(const char *path, const char *previous, input_paths inputs,
                            lf_error *err)
{
    const char *input = input_at_risk(path, previous, inputs);
    if (!input) return check_writable(path, err);
    return FAIL(err, LF_ERR_INPUT, "writing \"%s\" would destroy the input \"%s\"", path, input);
}

lf_status output_check_path(const char *path, input_paths inputs, lf_error *err)
{
    return check_file(path, nullptr, inputs, err);
}

lf_status output_set_check(const output_set *set, input_paths inputs, lf_error *err)
{
    for (const output_file *file = set->files; file < set->files + set->count; file++) {
        if (!file->write) continue;
        lf_status status =
            check_file(file->path, set->cleared ? file->previous : nullptr, inputs, err);
        if (status) return status;
        for (const output_file *other = set->files; other < file; other++)
            if (other->write && same_place(file->path, other->path))
                return FAIL(err, LF_ERR_INPUT, "two outputs are named \"%s\"", file->path);
    }
    return LF_OK;
}

bool output_set_takes_stdout(const output_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (file_is_same(set->files[i].path, "/dev/stdout")) return true;
    return false;
}

/* A pipe whose reader has left is noted in `unread`, and does not cost the other files. */
static lf_status write_drafts(output_set *set, const output_file **unread, lf_error *err)
{
    const char *litter[MOST_OUTPUTS] = {};
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < set->count; i++) {
        output_file *file = &set->files[i];
        if (!file->write) continue;
        bool is_pipe = file_is_pipe(file->path); /* Later it would change errno. */
        status = file_open(file->path, &file->draft, err);
        if (status) break;
        litter[i] = file->draft.temporary;
        interrupt_release(litter, set->count);
        status = file->write(file->draft.stream, file->user, err);
        file->bytes = ftello(file->draft.stream);
        /* Committing a failed stream says why, and removes it. */
        bool failed = fflush(file->draft.stream) || ferror(file->draft.stream);
        interrupt_hold();
        if (status || !failed) continue;
        if (is_pipe) {
            *unread = file;
            file_abandon(&file->draft);
        } else {
            status = file_commit(&file->draft, err);
        }
    }
    return status;
}

static lf_status commit_drafts(output_set *set, lf_error *err)
{
    bool renamed[MOST_OUTPUTS] = {};
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < set->count; i++) {
        file_draft *draft = &set->files[i].draft;
        if (!draft->stream) continue;
        bool temporary = draft->temporary;
        status = file_commit(draft, err);
        renamed[i] = temporary && !status;
    }
    /* With nothing set aside, a file that has taken its name may be the only copy of its data. */
    for (size_t i = 0; set->cleared && i < set->count; i++)
        if (renamed[i]) unlink(status ? set->files[i].path : set->files[i].previous);
    return status;
}

static lf_status write_all(output_set *set, const output_file **unread, lf_error *err)
{
    /* SIGPIPE waits until no draft is left. */
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    interrupt_hold();
    lf_status status = write_drafts(set, unread, err);
    if (!status) status = commit_drafts(set, err);
    for (size_t i = 0; i < set->count; i++)
        file_abandon(&set->files[i].draft);
    interrupt_release(nullptr, 0);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return status;
}

static lf_status blame_pipe(const output_file *unread, lf_error *err)
{
    if (!unread) return LF_OK;
    return FAIL(err, LF_ERR_IO, "cannot write \"%s\": %s", unread->path, strerror(EPIPE));
}

lf_status output_set_write(output_set *set, lf_error *err)
{
    const output_file *unread = nullptr;
    lf_status status = write_all(set, &unread, err);
    return status ? status : blame_pipe(unread, err);
}

/* Files from different folders may have one name, and then the later gets its number before it. */
static lf_status move_to(output_set *set, output_file *file, const char *folder, lf_error *err)
{
    char prefix[32] = "", *path;
    for (const output_file *other = set->files; other < file; other++)
        if (other->write && !strcmp(basename(other->path), basename(file->path)))
            snprintf(prefix, sizeof prefix, "%td-", file - set->files + 1);
    if (asprintf(&path, "%s/%s%s", folder, prefix, basename(file->path)) < 0)
        return FAIL(err, LF_ERR_MEMORY, "no memory to name the outputs");
    free(file->path);
    file->path = path;
    return LF_OK;
}

static lf_status write_elsewhere(const char *folder, void *user, lf_error *err)
{
    output_set *set = user;
    lf_status status = LF_OK;
    set->cleared = false; /* The earlier results stay aside. */
    for (output_file *file = set->files; !status && file < set->files + set->count; file++)
        if (file->write) status = move_to(set, file, folder, err);
    return status ? status : output_set_write(set, err);
}

void output_set_rescue(output_set *set, const char *results, lf_error *err)
{
    rescue(results, write_elsewhere, set, err);
}

lf_status output_set_deliver(output_set *set, lf_error *err)
{
    const output_file *unread = nullptr;
    lf_status status = write_all(set, &unread, err);
    if (status == LF_ERR_IO) output_set_rescue(set, "the results", err);
    return status ? status : blame_pipe(unread, err);
}

void output_set_free(output_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->files[i].path);
        free(set->files[i].previous);
    }
    set->count = 0;
}

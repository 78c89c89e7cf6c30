#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The text of the largest mesh fits in a file. A stream may be endless, so it is cut off sooner. */
enum { MOST_FILE_GB = 16, MOST_STREAM_GB = 1 };

static lf_status fail_to(const char *verb, const char *path, lf_error *err)
{
    const int cause = errno;
    struct rlimit limit;
    if (cause == EFBIG && !getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur != RLIM_INFINITY)
        return FAIL(err, LF_ERR_IO, "cannot %s \"%s\": %s (`ulimit -f` allows %ju bytes)", verb,
                    path, strerror(cause), (uintmax_t)limit.rlim_cur);
    return FAIL(err, cause == ENOMEM ? LF_ERR_MEMORY : LF_ERR_IO, "cannot %s \"%s\": %s", verb,
                path, strerror(cause));
}

/* `expected` is a first guess, since a pipe has no size. Gives nullptr and sets errno on failure.
 */
static char *read_all(FILE *file, size_t expected, size_t limit, size_t *size)
{
    char *data = nullptr;
    *size = 0;
    for (size_t capacity = expected + BUFSIZ;; capacity *= 2) {
        if (expected > limit || *size > limit) {
            errno = EFBIG;
            break;
        }
        if (capacity > limit) capacity = limit + 1;
        char *grown = realloc(data, capacity);
        if (!grown) break;
        data = grown;
        *size += fread(data + *size, 1, capacity - *size, file);
        if (ferror(file)) break;
        if (feof(file)) {
            data[*size] = '\0';
            return data;
        }
    }
    free(data);
    return nullptr;
}

lf_status file_read(const char *path, char **data, size_t *size, lf_error *err)
{
    *data = nullptr;
    FILE *file = fopen(path, "rbe");
    if (!file) return fail_to("open", path, err);
    struct stat info;
    size_t expected = fstat(fileno(file), &info) ? 0 : (size_t)info.st_size, unwanted;
    size_t limit_gb = expected ? MOST_FILE_GB : MOST_STREAM_GB;
    *data = read_all(file, expected, limit_gb * 1000000000, size ? size : &unwanted);
    lf_status status = LF_OK;
    if (!*data && errno == EFBIG)
        status = FAIL(err, LF_ERR_INPUT, "\"%s\" is longer than the limit of %zu GB for a %s", path,
                      limit_gb, expected ? "file" : "stream");
    else if (!*data)
        status = fail_to("read", path, err);
    fclose(file);
    return status;
}

static bool make_folder(const char *path)
{
    struct stat info;
    return !mkdir(path, 0777) || (!stat(path, &info) && S_ISDIR(info.st_mode));
}

lf_status file_make_folders(const char *path, lf_error *err)
{
    char *part = strdup(path);
    bool made = part != nullptr;
    for (size_t i = 1; made && path[i - 1]; i++) {
        if (path[i] && path[i] != '/') continue;
        part[i] = '\0';
        made = make_folder(part);
        part[i] = path[i];
    }
    lf_status status = made ? LF_OK : fail_to("make the folder", path, err);
    free(part);
    return status;
}

bool file_is_regular(const char *path)
{
    struct stat info;
    return !stat(path, &info) && S_ISREG(info.st_mode);
}

bool file_is_pipe(const char *path)
{
    struct stat info;
    return !stat(path, &info) && S_ISFIFO(info.st_mode);
}

bool file_has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && !strcasecmp(path + length - tail, ending);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A name can be taken by a killed run, or by another machine that shares the folder. */
static FILE *open_temporary(file_draft *draft)
{
    static atomic_uint serial;
    for (;;) {
        char *name;
        if (asprintf(&name, "%s.%d-%u.tmp", draft->path, getpid(), serial++) < 0) return nullptr;
        FILE *stream = fopen(name, "wbxe");
        if (stream) {
            draft->temporary = name;
            return stream;
        }
        free(name);
        if (errno != EEXIST) return nullptr;
    }
}

/* A full disk still takes an empty file, so this asks for a byte. Not all file systems can say. */
static bool has_room(FILE *stream)
{
    return !fallocate(fileno(stream), FALLOC_FL_KEEP_SIZE, 0, 1) ||
           (errno != ENOSPC && errno != EDQUOT);
}

lf_status file_open(const char *path, file_draft *draft, lf_error *err)
{
    struct stat info;
    bool in_place = !lstat(path, &info) && !S_ISREG(info.st_mode);
    *draft = (file_draft){.path = strdup(path)};
    if (draft->path) draft->stream = in_place ? fopen(path, "wbe") : open_temporary(draft);
    if (draft->stream && (in_place || has_room(draft->stream))) return LF_OK;
    lf_status status = fail_to("write", path, err);
    file_abandon(draft);
    return status;
}

lf_status file_commit(file_draft *draft, lf_error *err)
{
    bool failed = ferror(draft->stream);
    failed |= fclose(draft->stream) != 0;
    draft->stream = nullptr;
    if (!failed && draft->temporary) failed = rename(draft->temporary, draft->path) != 0;
    lf_status status = failed ? fail_to("write", draft->path, err) : LF_OK;
    if (!failed) {
        free(draft->temporary);
        draft->temporary = nullptr;
    }
    file_abandon(draft);
    return status;
}

void file_abandon(file_draft *draft)
{
    if (draft->stream) fclose(draft->stream);
    if (draft->temporary) unlink(draft->temporary);
    free(draft->temporary);
    free(draft->path);
    *draft = (file_draft){};
}

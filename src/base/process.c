#include "base/process.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

lf_status memory_file_new(const void *data, size_t size, memory_file *file, lf_error *err)
{
    *file = (memory_file){.descriptor = memfd_create("lightfast", MFD_CLOEXEC)};
    if (file->descriptor >= 0)
        snprintf(file->path, sizeof file->path, "/proc/%d/fd/%d", getpid(), file->descriptor);
    if (*file->path && write(file->descriptor, data, size) == (ssize_t)size) return LF_OK;
    error_set(err, "cannot make a file in memory: %s", strerror(errno));
    memory_file_close(file);
    return LF_ERR_IO;
}

void memory_file_close(memory_file *file)
{
    if (*file->path) close(file->descriptor);
    *file->path = 0;
}

static int spawn(const char *const *words, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int failure = posix_spawnp(child, words[0], &actions, nullptr, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

lf_status process_run(const char *const *words, char **output, bool *succeeded, lf_error *err)
{
    memory_file printed;
    lf_status status = memory_file_new("", 0, &printed, err);
    if (status) return status;
    pid_t child;
    int outcome = 0, failure = spawn(words, printed.descriptor, &child);
    /* A program that ignores SIGCHLD gets no status, and then finds out from the missing output. */
    if (!failure) TEMP_FAILURE_RETRY(waitpid(child, &outcome, 0));
    *succeeded = !outcome;
    status = failure ? FAIL(err, LF_ERR_IO, "cannot run \"%s\": %s", words[0], strerror(failure))
                     : file_read(printed.path, output, nullptr, err);
    memory_file_close(&printed);
    return status;
}

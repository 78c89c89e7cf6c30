/* Reading files, and writing them whole or not at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <lightfast/error.h>

#include <stddef.h>
#include <stdio.h>

/* Free *data, which has a NUL after its `size` bytes. `size` may be nullptr. Pipes can be read too.
 * It refuses a file of over 16 GB and a stream of over 1 GB. */
lf_status file_read(const char *path, char **data, size_t *size, lf_error *err);

/* Makes the folder `path` and any that are missing above it. */
lf_status file_make_folders(const char *path, lf_error *err);

/* Whether `path` leads to a file, and not to a pipe, a device or nothing. */
bool file_is_regular(const char *path);
bool file_is_pipe(const char *path);

/* Whether `path` ends in `ending`, such as ".nii.gz", in any letter case. */
bool file_has_ending(const char *path, const char *ending);
/* Whether both paths exist and lead to one file. */
bool file_is_same(const char *a, const char *b);

/* A file being written under a temporary name beside its target. A target that is a link, a pipe
 * or a device, such as /dev/stdout, must not be replaced, so it is written in place. */
typedef struct file_draft {
    FILE *stream; /* Writes need no checking: file_commit reports any that failed. */
    char *path, *temporary;
} file_draft;

/* It fails on a disk that is already full. Follow success with one call of file_commit or
 * file_abandon. */
lf_status file_open(const char *path, file_draft *draft, lf_error *err);
/* Gives the draft its name, or removes it and says what went wrong. */
lf_status file_commit(file_draft *draft, lf_error *err);
void file_abandon(file_draft *draft);

#endif

/* A last resort for finished results that cannot be written where they belong. */
#ifndef BASE_RESCUE_H
#define BASE_RESCUE_H

#include <lightfast/error.h>

#include <limits.h>

/* After a failure it must have left the folder empty. */
typedef lf_status rescue_writer(const char *folder, void *user, lf_error *err);

/* Gives `write` a new folder in $HOME, $TMPDIR, /tmp, /var/tmp and /dev/shm in turn, or only in
 * $LIGHTFAST_RESCUE, until it succeeds. Adds what became of `results` to the message in `err`. */
bool rescue(const char *results, rescue_writer *write, void *user, lf_error *err);

/* Where the file `path` goes in such a folder. */
typedef struct rescued_path {
    char text[PATH_MAX];
} rescued_path;

rescued_path rescue_path(const char *folder, const char *path);

#endif

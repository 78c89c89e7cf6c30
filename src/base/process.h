/* Other programs, and files to hand them that leave nothing behind. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <lightfast/error.h>

#include <stddef.h>

/* A file in memory, which this process and its children can open by its path. */
typedef struct memory_file {
    int descriptor;
    char path[48]; /* "" if it is not open. */
} memory_file;

lf_status memory_file_new(const void *data, size_t size, memory_file *file, lf_error *err);
void memory_file_close(memory_file *file);

/* Runs `words`, which end with nullptr, without a shell. Free *output, which is all that it
 * printed. It fails only if the program cannot be run. */
lf_status process_run(const char *const *words, char **output, bool *succeeded, lf_error *err);

#endif

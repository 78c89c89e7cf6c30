/* The files of one run. They appear together when it succeeds, and never replace an input.
 * Add each, check before the work, write after it, and free. */
#ifndef CLI_OUTPUT_SET_H
#define CLI_OUTPUT_SET_H

#include "base/file.h"

#include <stdint.h>

enum { MOST_OUTPUTS = 64 };

typedef lf_status file_writer(FILE *stream, void *user, lf_error *err);

typedef struct output_file {
    char *path, *previous;
    file_writer *write; /* nullptr if the name is the run's but this run leaves it empty. */
    void *user;
    bool set_aside; /* This run moved an earlier file to `previous`. */
    file_draft draft;
    int64_t bytes; /* -1 until it is written, and for a pipe. */
} output_file;

typedef struct output_set {
    output_file files[MOST_OUTPUTS];
    size_t count;
    bool cleared; /* Only then are the `previous` names this run's to use. */
} output_set;

/* The files that a run reads. */
typedef struct input_paths {
    const char *const *items;
    size_t count;
} input_paths;

/* Names a file `stem` plus `ending`, unless `stem` is nullptr. Files are written in this order. */
lf_status output_set_add(output_set *set, const char *stem, const char *ending, file_writer *write,
                         void *user, lf_error *err);

/* For clients that ignore the exit status: moves each earlier file to NAME.prev, so that it is
 * neither lost nor taken for this run's result. It touches no input, and goes on past a failure. */
lf_status output_set_clear(output_set *set, input_paths inputs, lf_error *err);

/* Makes missing folders, and checks that each file can be written and replaces no input. */
lf_status output_set_check(const output_set *set, input_paths inputs, lf_error *err);

/* The same for one file that the caller writes by other means. */
lf_status output_check_path(const char *path, input_paths inputs, lf_error *err);

/* Whether one of the files is standard output, which a summary would then spoil. */
bool output_set_takes_stdout(const output_set *set);

/* Writes all files or none. Then it removes the earlier files that were moved aside.
 * A broken pipe fails it, or raises SIGPIPE, only after the other files are written. */
lf_status output_set_write(output_set *set, lf_error *err);
/* The same for results that end with the process. If a file fails, it rescues them: writers may
 * therefore be called again. */
lf_status output_set_deliver(output_set *set, lf_error *err);
/* Writes them in another folder, and adds to the message in `err` where `results` are. */
void output_set_rescue(output_set *set, const char *results, lf_error *err);

void output_set_free(output_set *set);

#endif

/* The readers that the fuzzer drives. Each may refuse its files, but must not fail otherwise. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <lightfast/error.h>

#include <stddef.h>

enum { MOST_FILES = 4 };

typedef struct fuzz_target {
    const char *name;
    lf_status (*read)(const char *const *files, lf_error *err);
    /* An input is written to these, in the current folder. Form feeds part it among several. */
    const char *files[MOST_FILES];
    /* A few bytes may rightly describe a large volume or array, so memory runs out early instead.
     * In other targets a large allocation is a finding. */
    bool expands;
} fuzz_target;

extern const fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

#endif

/* Files for the code under test to read. The fuzzer uses this too, so it needs no cmocka. */
#ifndef TESTS_SUPPORT_FILES_H
#define TESTS_SUPPORT_FILES_H

#include "base/file.h"

static inline lf_status file_write(const char *path, const void *data, size_t size, lf_error *err)
{
    file_draft draft;
    lf_status status = file_open(path, &draft, err);
    if (status) return status;
    fwrite(data, 1, size, draft.stream);
    return file_commit(&draft, err);
}

#endif

/* Loading jobs in tests. In arguments and files ' stands for ", which keeps JSON readable. */
#ifndef TESTS_INPUT_SUPPORT_H
#define TESTS_INPUT_SUPPORT_H

#include "base/file.h"
#include "formats/job_read.h"
#include "support/files.h"
#include "support/unit.h"

#include <ftw.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* The least that a job needs, less its geometry. */
#define PHOTONS "'Session':{'Photons':10}"
#define MEDIA "'Media':[[0,0,1,1],[0.1,2,0.5,1.4]]"
#define SOURCE "'Optode':{'Source':{'Pos':[1,2,0],'Dir':[0,0,1]}}"
#define BARE "{" PHOTONS ",'Domain':{" MEDIA ",'Dim':[2,3,4],'OriginType':1}," SOURCE "}"

#define ARGUMENTS(...) argument_list(0, __VA_ARGS__, nullptr)
#define LOAD(...) expect_load(ARGUMENTS(__VA_ARGS__))
#define REFUSED(status, message, ...) expect_refusal(status, message, ARGUMENTS(__VA_ARGS__))
#define NEAR(value, wanted)                                                           \
    CHECK(fabs((value) - (wanted)) <= 1e-7 * fabs((double)(wanted)), #value " is %g", \
          (double)(value))

enum { MAX_ARGUMENTS = 40 };

/* The job last loaded, and the last error. */
static photon_job job;
static lf_error failure;
static char folder[] = "/tmp/lightfast-input-XXXXXX";

/* The list lasts until the next call. */
static inline const char *const *argument_list(int count, ...)
{
    static const char *list[MAX_ARGUMENTS];
    va_list arguments;
    va_start(arguments, count);
    while ((list[count] = va_arg(arguments, const char *)))
        count++;
    va_end(arguments);
    return list;
}

static inline char *with_quotes(const char *text)
{
    char *copy = strdup(text);
    CHECK(copy, "no memory");
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static inline void write_bytes(const char *path, const void *data, size_t size)
{
    CHECK(!file_write(path, data, size, &failure), "%s", failure.message);
}

static inline void write_text(const char *path, const char *text)
{
    char *quoted = with_quotes(text);
    write_bytes(path, quoted, strlen(quoted));
    free(quoted);
}

/* The arguments are freed at once, so that the sanitizers catch a job that points into them. */
static inline lf_status try_load(const char *const *arguments)
{
    char *argv[MAX_ARGUMENTS] = {nullptr};
    int argc = 0;
    for (; arguments[argc]; argc++)
        argv[argc] = with_quotes(arguments[argc]);
    photon_flags flags;
    photon_flags_parse(argc, argv, &flags, nullptr);
    job_free(&job);
    lf_status status = job_load(&flags, &job, nullptr, nullptr, &failure);
    while (argc--)
        free(argv[argc]);
    return status;
}

static inline void expect_load(const char *const *arguments)
{
    CHECK(try_load(arguments) == LF_OK, "%s", failure.message);
}

static inline void expect_refusal(lf_status wanted, const char *part, const char *const *arguments)
{
    lf_status status = try_load(arguments);
    char *quoted = with_quotes(part);
    bool found = strstr(failure.message, quoted) || strstr(failure.message, part);
    free(quoted);
    CHECK(status != LF_OK, "accepted, instead of: %s", part);
    CHECK(status == wanted && found, "status %d: %s\ninstead of %d: %s", status, failure.message,
          wanted, part);
}

static inline bool has(const job_strings *strings, const char *part)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strstr(strings->items[i], part)) return true;
    return false;
}

static inline void expect_located(const char *message, const char *wanted)
{
    lf_error err;
    snprintf(err.message, sizeof err.message, "%s", message);
    job_locate_error(&job, &err);
    assert_string_equal(err.message, wanted);
}

static inline int enter_folder([[maybe_unused]] void **state)
{
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *at)
{
    (void)about, (void)kind, (void)at;
    return remove(path);
}

static inline int leave_folder([[maybe_unused]] void **state)
{
    job_free(&job);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#endif

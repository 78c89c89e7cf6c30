/* From a command line, and the files that it names, to a photon_job. */
#ifndef FORMATS_JOB_READ_H
#define FORMATS_JOB_READ_H

#include "formats/job.h"

enum { MOST_DEVICES = 32 };

typedef enum photon_action {
    ACTION_RUN,
    ACTION_HELP, /* Also when there are no arguments. */
    ACTION_VERSION,
    ACTION_LIST_DEVICES,
    ACTION_LIST_BENCHMARKS,
} photon_action;

/* What can be known before any file is read. It points into the arguments. */
typedef struct photon_flags {
    photon_action action;
    bool list_devices;  /* -I: list the devices, then run. */
    const char *device; /* Names for lf_device_open, or nullptr. */
    unsigned gpu;       /* A bit for each GPU that -G chose. `device` is then their back end. */
    unsigned threads;   /* For lf_device_open. */
    lf_tuning tuning;
    bool settles; /* A program may set it after parsing, so that settings_write can be used. */
    int argc;
    char *const *argv;
    /* Or nullptr. A program may set it after parsing: a list of up to two objects, whose keys
     * replace the input's in turn, or stand for one. The arrays that they lend must outlive the
     * job. */
    const struct cJSON *documents;
} photon_flags;

/* `argv` holds the arguments alone, without the names of the program and the command.
 * Even after a failure `flags` may be given to job_load, which then names the outputs if it can
 * and fails in the same way. */
lf_status photon_flags_parse(int argc, char *const *argv, photon_flags *flags, lf_error *err);

/* Opens the one device that the flags choose. It may run on another thread during job_load. */
lf_status photon_flags_open_device(const photon_flags *flags, lf_device **out, lf_error *err);

/* Called once in a load, before the volume or mesh is read, which may take long. The job then
 * names its outputs and inputs. After a fault it is still called, with as much as could be learnt
 * and with `err` nullptr. */
typedef lf_status job_named(void *user, lf_error *err);

/* Fills `job`, which needs job_free whatever the status. `named` may be nullptr.
 * It writes nothing: the folder of `stem` may not exist yet. */
lf_status job_load(const photon_flags *flags, photon_job *job, job_named *named, void *user,
                   lf_error *err);
void job_free(photon_job *job);

/* Rewrites a message from lf_scene_create or lf_run in the input's terms: "media[2].g: ..."
 * becomes "head.json: Domain.Media[2].g: ...". Other messages stay as they are. */
void job_locate_error(const photon_job *job, lf_error *err);

/* The flags with their keys and meanings, a line each. Free the text. nullptr if memory ran out. */
char *photon_flags_help(void);

/* The name of a built-in case, or nullptr past the last. */
const char *benchmark_name(size_t index);

#endif

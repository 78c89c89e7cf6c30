/* The steps of job_load, and what they share. Each step's messages are complete. */
#ifndef FORMATS_JOB_LOADER_H
#define FORMATS_JOB_LOADER_H

#include "base/error.h"
#include "formats/json_array.h"
#include "formats/settings.h"

/* A benchmark is up to three documents. A program lends two more, and -j is one. */
enum { MAX_DOCUMENTS = 6 };

typedef struct job_document {
    cJSON *root;
    const char *origin;
} job_document;

typedef struct job_loader {
    photon_job *job;
    settings given;
    job_document documents[MAX_DOCUMENTS]; /* Later ones replace earlier ones, key by key. */
    size_t document_count;
    const char *json_path; /* The input, if it is a file. */
    const cJSON *lent;     /* photon_flags.documents. */
    size_t seed_sources;   /* The count of sources that a replay's photons came from, or 0. */
} job_loader;

/* job.c */

/* Adds a note, unless the job has it already. */
PRINTF_LIKE(2) void job_note(photon_job *job, const char *format, ...);

/* Finds a file that the input names, under --root if that was given, in the working directory, or
 * beside the JSON file. *path lives in job->inputs, and is the first of these if none exists. */
lf_status job_find_input(job_loader *loader, const char *name, const char **path, lf_error *err);

/* Gives the job's own copy of `path`, or nullptr if memory ran out. */
const char *job_add_input(photon_job *job, const char *path);

void job_free_voxels(photon_job *job);

/* job_documents.c */

/* Parses the input and -j, names the job's origin and decides its dialect. Of malformed JSON it
 * keeps the keys that name the outputs. */
lf_status job_read_documents(job_loader *loader, lf_error *err);

lf_status job_parse_file(const char *path, cJSON **root, lf_error *err);

/* job_keys.c */

/* Stores each known key of a document in its slot. It goes on past a fault, and reports the first.
 */
lf_status job_gather_keys(photon_job *job, const job_document *document, option_value *slots,
                          lf_error *err);

/* Refuses a member that looks like one of `known`, which ends with nullptr, and notes other
 * strangers as members of `place`. */
lf_status job_check_members(photon_job *job, const cJSON *object, const char *place,
                            const char *const *known, lf_error *err);

/* benchmarks.c */

/* Gives the case's JSON in up to three layers, followed by nullptr. */
lf_status benchmark_layers(const char *name, const char *const **layers, lf_error *err);

/* Each of these fills its part of the job, and has a file of its own. */
lf_status job_read_replay(job_loader *loader, lf_error *err);
lf_status job_read_quantity(job_loader *loader, lf_error *err);
lf_status job_read_target(job_loader *loader, lf_error *err);
lf_status job_read_run(job_loader *loader, lf_error *err);
lf_status job_read_tables(job_loader *loader, lf_error *err);
lf_status job_read_screen(job_loader *loader, lf_error *err);
lf_status job_read_media(job_loader *loader, lf_error *err);
lf_status job_read_source(job_loader *loader, lf_error *err);
lf_status job_read_pattern(job_loader *loader, lf_error *err);
lf_status job_read_detectors(job_loader *loader, lf_error *err);
lf_status job_read_volume(job_loader *loader, lf_error *err);
lf_status job_read_basis(job_loader *loader, lf_error *err); /* In job_mesh.c. */
lf_status job_read_mesh(job_loader *loader, lf_error *err);
lf_status job_settle(job_loader *loader, lf_error *err);

/* Refuses seeds that came from another count of sources than the job has. In job_replay.c. */
lf_status job_check_replay(job_loader *loader, lf_error *err);

/* Whether the output type retraces photons, if they are replayed. In job_quantity.c. */
bool job_replay_retraces(const job_loader *loader);

/* The name that -E gives in place of a number, or nullptr. */
const char *job_replay_file(const settings *given);

/* Whether the detectors that have a Dir are sources too, and adding one. In job_source.c. */
bool job_lights_detectors(const job_loader *loader);
lf_status job_light_detector(photon_job *job, const lf_detector *detector, double focus,
                             lf_error *err);

/* Reads a list, a JData array or the float32 file that a string names. In job_pattern.c.
 * Free weights->data whatever the status. */
lf_status job_read_weights(job_loader *loader, const cJSON *node, json_array *weights,
                           lf_error *err);

/* What the input's coordinates give the domain's lowest corner: 1 in MCX's default frame, else 0.
 */
double job_corner(const job_loader *loader);

/* Adds the mesh's files to the job's inputs without reading them. */
lf_status job_name_mesh_files(job_loader *loader, lf_error *err);

/* Finds MMC's file KIND_TAG.dat, TAG being Mesh.MeshID. */
lf_status job_find_mesh_table(job_loader *loader, const char *kind, const char **path,
                              lf_error *err);

#endif

/* The order in which a job is read. */
#include "formats/job_loader.h"
#include "formats/job_read.h"

#include <stdlib.h>
#include <string.h>

/* Stores the three parts as one string. False if memory ran out. */
static bool join(char **out, const char *first, const char *second, const char *third)
{
    if (asprintf(out, "%s%s%s", first, second, third) >= 0) return true;
    *out = nullptr;
    return false;
}

static const char *session_name(const job_loader *loader, bool input_is_sound)
{
    const option_value *id = &loader->given.id;
    if (id->given && id->text[0]) return id->text;
    /* A broken input may have meant any name, and a guess could set another run's files aside. */
    if (!input_is_sound) return nullptr;
    for (size_t i = 0; i < loader->document_count; i++)
        if (cJSON_HasObjectItem(loader->documents[i].root, "Session")) return "default";
    return loader->json_path ? loader->json_path : "default";
}

/* Besides a file's name, MCX takes a number: the stage at which to write, or 0 for never. */
static const char *dump_target(const option_value *dump)
{
    double stage;
    if (!dump->given) return nullptr;
    if (!option_parse_number(dump->text, &stage)) return dump->text;
    return stage != 0 ? "-" : nullptr;
}

static lf_status name_outputs(job_loader *loader, bool input_is_sound, lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    job->format = (job_format)given->format.number;
    job->zip = (job_zip)given->zip.number;
    bool stored = true;
    if (given->report.given) stored &= join(&job->report_path, given->report.text, "", "");
    if (given->png.given) stored &= join(&job->png_path, given->png.text, "", "");
    const char *dump = dump_target(&given->dump_json);
    if (dump) stored &= join(&job->dump_path, dump, "", "");

    const char *id = session_name(loader, input_is_sound);
    if (id) {
        const char *root = given->root.given && id[0] != '/' ? given->root.text : "";
        bool needs_slash = root[0] && root[strlen(root) - 1] != '/';
        stored &= join(&job->id, id, "", "") && join(&job->stem, root, needs_slash ? "/" : "", id);
        if (stored && given->log.number) stored = join(&job->log_path, job->stem, ".log", "");
    }
    return stored ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for the outputs' names");
}

/* Known before they are read, these files cannot be taken for old outputs. */
static lf_status name_inputs(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    const char *names[] = {given->volume_file.text, given->more_shapes.text, job_replay_file(given),
                           given->screen_pattern.text,
                           cJSON_GetStringValue(cJSON_GetObjectItem(given->pattern.tree, "Data"))};
    const char *path;
    lf_status status = LF_OK;
    for (size_t i = 0; i < COUNT(names) && !status; i++)
        if (names[i]) status = job_find_input(loader, names[i], &path, err);
    return status ? status : job_name_mesh_files(loader, err);
}

/* Every stage runs even after a fault, to learn the outputs' names. The first fault is reported. */
static lf_status read_settings(const photon_flags *flags, job_loader *loader, lf_error *err)
{
    photon_job *job = loader->job;
    photon_flags again;
    lf_status first = photon_flags_parse(flags->argc, flags->argv, &again, err);

    /* The input decides what some flags mean, so they are read once to find it and once after. */
    option_value slots[SETTINGS_MAX_ROWS] = {};
    settings_resolve(FOR_BOTH, flags->argc, flags->argv, slots, nullptr, &loader->given, nullptr);
    lf_status parsed = job_read_documents(loader, first ? nullptr : err);
    if (!first) first = parsed;

    memset(slots, 0, sizeof slots);
    for (size_t i = 0; i < loader->document_count; i++) {
        lf_status keys = job_gather_keys(job, &loader->documents[i], slots, first ? nullptr : err);
        if (!first) first = keys;
    }
    lf_status values = settings_resolve(1U << job->dialect, flags->argc, flags->argv, slots,
                                        job->origin, &loader->given, first ? nullptr : err);
    if (!first) first = values;
    lf_status named = name_outputs(loader, parsed == LF_OK, first ? nullptr : err);
    if (!first) first = named;
    named = name_inputs(loader, first ? nullptr : err);
    return first ? first : named;
}

double job_corner(const job_loader *loader)
{
    const settings *given = &loader->given;
    return loader->job->dialect == DIALECT_MCX && !given->origin_key.number &&
           !given->origin_flag.number;
}

lf_status job_load(const photon_flags *flags, photon_job *job, job_named *named, void *user,
                   lf_error *err)
{
    *job = (photon_job){.scene = LF_SCENE_DEFAULTS, .run = LF_RUN_DEFAULTS};
    job_loader loader = {.job = job, .lent = flags->documents};
    lf_status status = read_settings(flags, &loader, err);
    if (!status) status = job_read_replay(&loader, err);
    if (!status) status = job_read_quantity(&loader, err);
    if (!status) status = job_read_target(&loader, err);
    if (!status) status = job_read_run(&loader, err);
    if (!status) status = job_read_source(&loader, err);
    if (!status) status = job_read_pattern(&loader, err);
    if (!status) status = job_read_tables(&loader, err);
    if (!status) status = job_read_detectors(&loader, err);
    if (!status) status = job_check_replay(&loader, err);
    if (!status) status = job_read_screen(&loader, err);
    if (!status) status = job_read_media(&loader, err);
    if (!status && job->dialect == DIALECT_MMC) status = job_read_basis(&loader, err);
    lf_status told = named ? named(user, status ? nullptr : err) : LF_OK;
    if (!status) status = told;
    if (!status && job->dialect == DIALECT_MCX) status = job_read_volume(&loader, err);
    if (!status && job->dialect == DIALECT_MMC) status = job_read_mesh(&loader, err);
    if (!status && (job->dump_path || flags->settles)) status = job_settle(&loader, err);
    for (size_t i = 0; i < loader.document_count; i++)
        cJSON_Delete(loader.documents[i].root);
    return status;
}

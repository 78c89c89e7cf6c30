/* What a job owns. */
#include "formats/job_loader.h"
#include "formats/job_read.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_NOTES = 40 };

static const char *strings_add(job_strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0) return strings->items[i];
    char **items = realloc(strings->items, (strings->count + 1) * sizeof *items);
    if (!items) return nullptr;
    strings->items = items;
    items[strings->count] = strdup(text);
    return items[strings->count] ? items[strings->count++] : nullptr;
}

static void strings_free(job_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
}

void job_note(photon_job *job, const char *format, ...)
{
    char note[400];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof note, format, args);
    va_end(args);
    strings_add(&job->notes, job->notes.count < MAX_NOTES ? note : "further notes are left out");
}

const char *job_add_input(photon_job *job, const char *path)
{
    return strings_add(&job->inputs, path);
}

lf_status job_find_input(job_loader *loader, const char *name, const char **path, lf_error *err)
{
    const option_value *root = &loader->given.root;
    const char *slash = loader->json_path ? strrchr(loader->json_path, '/') : nullptr;
    char places[3][4096];
    size_t count = 0;
    if (name[0] != '/' && root->given && !root->tree)
        snprintf(places[count++], sizeof places[0], "%s/%s", root->text, name);
    snprintf(places[count++], sizeof places[0], "%s", name);
    if (name[0] != '/' && slash)
        snprintf(places[count++], sizeof places[0], "%.*s/%s", (int)(slash - loader->json_path),
                 loader->json_path, name);

    size_t found = 0;
    while (found < count && access(places[found], F_OK) != 0)
        found++;
    *path = job_add_input(loader->job, places[found < count ? found : 0]);
    return *path ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for a file's name");
}

void job_free_voxels(photon_job *job)
{
    const void *voxels = job->scene.volume.voxels;
    if (voxels != job->volume_file.data && voxels != job->volume_array.data) free((void *)voxels);
    mapping_close(&job->volume_file);
    npy_close(&job->volume_array);
    job->scene.volume.voxels = nullptr;
}

void job_free(photon_job *job)
{
    const lf_scene_def *scene = &job->scene;
    job_free_voxels(job);
    free((void *)scene->mesh.nodes);
    free((void *)scene->mesh.elements);
    free((void *)scene->mesh.labels);
    free((void *)scene->media);
    free((void *)scene->source.pattern);
    free((void *)scene->source.angles);
    free((void *)scene->more_sources);
    free((void *)scene->phase_cosines);
    free((void *)scene->detectors);
    free((void *)job->run.tickets);
    free(job->screen.pattern);
    free(job->origin);
    free(job->id);
    free(job->stem);
    free(job->report_path);
    free(job->png_path);
    free(job->log_path);
    free(job->dump_path);
    cJSON_Delete(job->settled);
    strings_free(&job->inputs);
    strings_free(&job->notes);
    *job = (photon_job){};
}

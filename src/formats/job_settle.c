/* The keys that --dumpjson writes: each setting as it stands after flags and defaults. They come
 * from the table of settings, so a new row is written with no change here. */
#include "formats/job_voxels.h"
#include "formats/json_write.h"

#include <stdlib.h>

static cJSON *new_setting(const option *row, const option_value *value)
{
    if (!value->given && !row->fallback) return nullptr;
    double number;
    switch (row->type) {
    case OPTION_WHOLE:
    case OPTION_REAL:
    case OPTION_LETTERS: return cJSON_CreateNumber(value->number);
    case OPTION_CHOICE:
        return option_parse_number(value->text, &number) ? cJSON_CreateNumber(number)
                                                         : cJSON_CreateString(value->text);
    case OPTION_TEXT: return cJSON_CreateString(value->text);
    case OPTION_ANY:
        return value->tree ? cJSON_Duplicate(value->tree, true) : cJSON_CreateString(value->text);
    default: return nullptr;
    }
}

static void set_number(cJSON *root, const char *key, double number)
{
    json_set_path(root, key, cJSON_CreateNumber(number));
}

/* The 0.02 that was typed, in place of 0.019999999552965164. It reads back as the same float. */
static double as_typed(float value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", value);
    double typed = strtod(digits, nullptr);
    return (float)typed == value ? typed : value;
}

static void settle_media(cJSON *root, const lf_scene_def *scene)
{
    cJSON *media = cJSON_CreateArray();
    for (size_t i = 0; i < scene->media_count; i++) {
        cJSON *medium = json_new_medium(&scene->media[i]);
        for (cJSON *member = medium ? medium->child : nullptr; member; member = member->next)
            member->valuedouble = as_typed((float)member->valuedouble);
        json_put(media, nullptr, medium);
    }
    json_set_path(root, "Domain.Media", media);
}

/* MCX and MMC do not take a detector as a row of four numbers. */
static void settle_detectors(cJSON *root)
{
    cJSON *list = cJSON_GetObjectItem(cJSON_GetObjectItem(root, "Optode"), "Detector");
    if (!cJSON_IsArray(list)) return;
    for (cJSON *entry = list->child; entry; entry = entry->next) {
        if (!cJSON_IsArray(entry)) continue;
        cJSON *named = cJSON_CreateObject(), *radius = cJSON_DetachItemFromArray(entry, 3);
        json_put(named, "Pos", cJSON_Duplicate(entry, true));
        json_put(named, "R", radius);
        if (cJSON_ReplaceItemViaPointer(list, entry, named)) entry = named;
    }
}

static void settle_pattern(cJSON *root, const lf_source *source)
{
    json_set_path(root, "Optode.Source.Pattern", nullptr);
    if (!source->pattern) return;
    bool flat = source->type == LF_SOURCE_PATTERN;
    if (source->pattern_sets > 1)
        set_number(root, "Optode.Source.SrcNum", (double)source->pattern_sets);
    set_number(root, "Optode.Source.Pattern.Nx", source->param1[flat ? 3 : 0]);
    set_number(root, "Optode.Source.Pattern.Ny", flat ? source->param2[3] : source->param1[1]);
    set_number(root, "Optode.Source.Pattern.Nz", flat ? 1 : source->param1[2]);
    json_set_path(root, "Optode.Source.Pattern.Data",
                  cJSON_CreateFloatArray(source->pattern, (int)source->pattern_count));
}

/* The seeds are written with the volume or mesh. They are already those of the chosen detector. */
static void settle_replay(cJSON *root, const photon_job *job)
{
    const job_screen *screen = &job->screen;
    int pixels = (int)(screen->pixels[0] * screen->pixels[1]);
    json_set_path(root, "Session.ReplaySeeds", nullptr);
    set_number(root, "Session.ReplayDetector", job->run.retraced_detector);
    json_set_path(root, "Optode.DetPattern",
                  screen->pattern ? cJSON_CreateFloatArray(screen->pattern, pixels) : nullptr);
}

static void settle_volume(cJSON *root, const job_loader *loader)
{
    const photon_job *job = loader->job;
    const uint32_t *size = job->scene.volume.size;
    json_set_path(root, "Domain.VolumeFile", nullptr);
    json_set_path(root, "Domain.Step",
                  job->step_mm[0] > 0 ? cJSON_CreateDoubleArray(job->step_mm, 3) : nullptr);
    json_set_path(root, "Domain.Dim",
                  cJSON_CreateDoubleArray((double[]){size[0], size[1], size[2]}, 3));
    set_number(root, "Domain.OriginType", 1 - job_corner(loader));
    json_set_path(root, "Domain.Frame",
                  nii_frame_is_given(&job->frame) ? job_new_frame(&job->frame) : nullptr);
    /* A list of shapes is easier to read and to change than its voxels, if it is all there is. */
    if (!cJSON_IsArray(loader->given.shapes.tree) || loader->given.more_shapes.given)
        json_set_path(root, "Shapes", nullptr);
}

static void settle_mesh(cJSON *root, const lf_scene_def *scene)
{
    double step = scene->mesh.grid_step;
    json_set_path(root, "Mesh", nullptr);
    json_set_path(root, "Domain.MeshID", nullptr);
    json_set_path(root, "Domain.Step", cJSON_CreateDoubleArray((double[]){step, step, step}, 3));
    set_number(root, "Forward.N0", as_typed(scene->media[0].n));
    set_number(root, "Mesh.InitElem", -1); /* MMC needs the key, and then searches. */
}

lf_status job_settle(job_loader *loader, lf_error *err)
{
    photon_job *job = loader->job;
    cJSON *root = job->settled = cJSON_CreateObject();
    if (!root) return FAIL(err, LF_ERR_MEMORY, "no memory for the settings");
    json_set_path(root, "Session.ID", cJSON_CreateString(job->id));
    for (const option *row = settings_table.rows; row < settings_table.rows + settings_table.count;
         row++) {
        if (!row->key || !row->offset || !option_applies(row, 1U << job->dialect)) continue;
        cJSON *item =
            new_setting(row, (const option_value *)((const char *)&loader->given + row->offset));
        if (item) json_set_path(root, row->key, item);
    }
    set_number(root, "Session.Photons", (double)job->run.photons);
    set_number(root, "Session.RNGSeed", (double)job->run.seed);
    /* -D T saves no detected photon, but still takes the readings. */
    bool only_paths =
        job->dialect == DIALECT_MCX && (int)loader->given.debug.number & DEBUG_MCX_ONLY_PATHS;
    if (!job->run.stop_when_full)
        set_number(root, "Session.DoPartialPath",
                   only_paths ? job->run.detect : job->save_detected);
    set_number(root, "Forward.Dt", job->scene.gate_width_s);
    set_number(root, "Domain.LengthUnit", job->scene.unit_mm);
    settle_media(root, &job->scene);
    settle_detectors(root);
    settle_pattern(root, &job->scene.source);
    settle_replay(root, job);
    if (job->dialect == DIALECT_MMC)
        settle_mesh(root, &job->scene);
    else
        settle_volume(root, loader);
    return LF_OK;
}

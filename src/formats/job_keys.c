/* Matching a document's keys to the table of settings, and judging those that match nothing. */
#include "formats/job_loader.h"
#include "formats/json_array.h"

#include <string.h>
#include <strings.h>

enum { MAX_PATH = 128 };

typedef struct key_walk {
    photon_job *job;
    const char *origin;
    option_value *slots;
    bool seen[SETTINGS_MAX_ROWS];
} key_walk;

/* What follows `prefix` in the key of a row that serves this dialect, or nullptr. */
static const char *key_after(const key_walk *walk, size_t index, const char *prefix)
{
    const option *row = &settings_table.rows[index];
    if (!row->key || !option_applies(row, 1U << walk->job->dialect)) return nullptr;
    return strncasecmp(row->key, prefix, strlen(prefix)) == 0 ? row->key + strlen(prefix) : nullptr;
}

/* JSON has no comments, so people disable a key by putting _ or # before it. */
static bool is_misspelling(const char *key, const char *known)
{
    return key[0] != '_' && key[0] != '#' && key[0] != '/' && option_resembles(key, known);
}

static lf_status refuse_misspelling(const char *key, const char *known, lf_error *err)
{
    return FAIL(err, LF_ERR_INPUT, "unknown key \"%s\"; did you mean \"%s\"?", key, known);
}

/* MATLAB writes [] and "" for what is unset, and so does MCX's --dumpjson. */
static bool is_unset(const cJSON *node)
{
    if (cJSON_IsString(node)) return !node->valuestring[0];
    return cJSON_IsNull(node) || ((cJSON_IsArray(node) || cJSON_IsObject(node)) && !node->child);
}

static void store(key_walk *walk, size_t index, const cJSON *node)
{
    if (walk->seen[index]) {
        job_note(walk->job, "%s is given twice; the first counts", settings_table.rows[index].key);
        return;
    }
    walk->seen[index] = true;
    walk->slots[index] = (option_value){
        .given = !is_unset(node),
        .number = cJSON_IsBool(node) ? cJSON_IsTrue(node) : cJSON_GetNumberValue(node),
        .text = cJSON_GetStringValue(node),
        .tree = node,
        .origin = walk->origin,
    };
}

static lf_status judge_stranger(key_walk *walk, const char *section, const char *key, lf_error *err)
{
    for (size_t i = 0; i < settings_table.count; i++) {
        const char *rest = key_after(walk, i, section);
        if (!rest) continue;
        char known[MAX_PATH];
        snprintf(known, sizeof known, "%.*s", (int)strcspn(rest, "."), rest);
        if (!is_misspelling(key, known)) continue;
        lf_status status = refuse_misspelling(key, known, err);
        if (section[0]) error_prefix(err, "%.*s", (int)strlen(section) - 1, section);
        return status;
    }
    job_note(walk->job, "ignored the unknown key %s%.80s", section, key);
    return LF_OK;
}

static lf_status gather_section(key_walk *walk, const cJSON *object, const char *section,
                                lf_error *err);

static bool gives_voxels(const char *path, const cJSON *member)
{
    if (strcasecmp(path, "Domain.VolumeFile") == 0)
        return cJSON_IsString(member) && member->valuestring[0];
    return strcasecmp(path, "Shapes") == 0 &&
           (json_is_jdata(member) || (cJSON_IsArray(member) && member->child));
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the table's keys. */
static lf_status gather_member(key_walk *walk, const cJSON *member, const char *section,
                               lf_error *err)
{
    const char *key = member->string;
    const bool mesh = walk->job->dialect == DIALECT_MMC;
    char path[MAX_PATH];
    snprintf(path, sizeof path, "%s%s", section, key);
    if (mesh && gives_voxels(path, member))
        return FAIL(err, LF_ERR_INPUT, "%s: gives voxels, but the job has a mesh", path);
    if (mesh && strcasecmp(path, "Shapes") == 0) {
        key = "Mesh";
        snprintf(path, sizeof path, "%s", key);
    }
    for (size_t i = 0; i < settings_table.count; i++) {
        const char *rest = key_after(walk, i, path);
        if (rest && !rest[0]) {
            store(walk, i, member);
            return LF_OK;
        }
        if (!rest || rest[0] != '.') continue;
        if (is_unset(member)) return LF_OK;
        if (!cJSON_IsObject(member))
            return FAIL(err, LF_ERR_INPUT, "%s%s: must be one object, in { and }", section,
                        member->string);
        snprintf(path, sizeof path, "%s%s.", section, key);
        return gather_section(walk, member, path, err);
    }
    return judge_stranger(walk, section, key, err);
}

/* `section` is empty or ends with a dot. */
/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static lf_status gather_section(key_walk *walk, const cJSON *object, const char *section,
                                lf_error *err)
{
    lf_status first = LF_OK;
    for (const cJSON *member = object->child; member; member = member->next) {
        lf_status status = gather_member(walk, member, section, first ? nullptr : err);
        if (!first) first = status;
    }
    return first;
}

lf_status job_gather_keys(photon_job *job, const job_document *document, option_value *slots,
                          lf_error *err)
{
    key_walk walk = {.job = job, .origin = document->origin, .slots = slots};
    lf_status status = gather_section(&walk, document->root, "", err);
    if (status) error_prefix(err, "%s", document->origin);
    return status;
}

lf_status job_check_members(photon_job *job, const cJSON *object, const char *place,
                            const char *const *known, lf_error *err)
{
    if (!cJSON_IsObject(object)) return FAIL(err, LF_ERR_INPUT, "must be an object, in { and }");
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *const *name = known;
        while (*name && strcasecmp(*name, member->string) != 0)
            name++;
        if (*name) continue;
        for (name = known; *name; name++)
            if (is_misspelling(member->string, *name))
                return refuse_misspelling(member->string, *name, err);
        job_note(job, "ignored the unknown key %s.%.80s", place, member->string);
    }
    return LF_OK;
}

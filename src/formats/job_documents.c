/* Finding and parsing the JSON that describes a job. */
#include "base/file.h"
#include "formats/inp_read.h"
#include "formats/job_loader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The string that follows `"key":` in text that cannot be parsed whole, or nullptr. */
static cJSON *find_string(const char *text, const char *key)
{
    char quoted[32];
    int length = snprintf(quoted, sizeof quoted, "\"%s\"", key);
    for (const char *at = text; (at = strcasestr(at, quoted));) {
        at += length;
        at += strspn(at, ": \t\r\n");
        if (*at == '"') return cJSON_ParseWithOpts(at, nullptr, false);
    }
    return nullptr;
}

/* A document of just the keys that name the outputs and the dialect. */
static cJSON *salvage(const char *text)
{
    static const char *const keys[] = {"ID", "RootPath", "OutputFormat"};
    cJSON *root = cJSON_CreateObject(), *session = cJSON_AddObjectToObject(root, "Session");
    for (size_t i = 0; i < COUNT(keys) && session; i++)
        cJSON_AddItemToObjectCS(session, keys[i], find_string(text, keys[i]));
    if (strcasestr(text, "\"Mesh"))
        cJSON_AddNullToObject(cJSON_AddObjectToObject(root, "Mesh"), "MeshID");
    return root;
}

static lf_status parse_object(const char *text, size_t size, const char *origin, cJSON **root,
                              lf_error *err)
{
    lf_status status = json_parse(text, size, root, err);
    if (!status && !cJSON_IsObject(*root)) {
        cJSON_Delete(*root);
        *root = nullptr;
        status = FAIL(err, LF_ERR_INPUT, "must be a JSON object, in { and }");
    }
    if (status) error_prefix(err, "%s", origin);
    return status;
}

lf_status job_parse_file(const char *path, cJSON **root, lf_error *err)
{
    char *text;
    size_t size;
    lf_status status = file_read(path, &text, &size, err);
    if (status) return status;
    status = parse_object(text, size, path, root, err);
    free(text);
    return status;
}

static lf_status add_document(job_loader *loader, const char *text, size_t size, const char *origin,
                              lf_error *err)
{
    cJSON *root;
    lf_status status = parse_object(text, size, origin, &root, err);
    if (status) root = salvage(text);
    if (root) loader->documents[loader->document_count++] = (job_document){root, origin};
    return status;
}

static lf_status add_benchmark(job_loader *loader, lf_error *err)
{
    const option_value *bench = &loader->given.bench;
    const char *const *layers = nullptr;
    lf_status status = option_blame(bench, benchmark_layers(bench->text, &layers, err), err);
    for (; !status && *layers; layers++)
        status = add_document(loader, *layers, strlen(*layers), loader->job->origin, err);
    return status;
}

static lf_status add_legacy(job_loader *loader, const char *path, lf_error *err)
{
    cJSON *root;
    lf_status status = inp_read(path, &root, err);
    if (root)
        loader->documents[loader->document_count++] = (job_document){root, loader->job->origin};
    return status;
}

static lf_status add_file(job_loader *loader, const char *path, lf_error *err)
{
    const char *origin = loader->job->origin;
    if (!job_add_input(loader->job, path)) return FAIL(err, LF_ERR_MEMORY, "no memory");
    char *text;
    size_t size;
    lf_status status = file_read(path, &text, &size, err);
    if (status) return status;
    status = inp_is_file(path, text) ? add_legacy(loader, path, err)
                                     : add_document(loader, text, size, origin, err);
    free(text);
    return status;
}

static lf_status add_input(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    const char *input = given->input.text, *origin = input;
    if (!input == !given->bench.given)
        return FAIL(err, LF_ERR_INPUT, "give one input: either -f FILE or --bench NAME");
    bool piped = input && strcmp(input, "-") == 0, written_out = input && json_is_inline(input);
    if (!input) origin = given->bench.text;
    if (piped) origin = "standard input";
    if (written_out) origin = "-f";
    loader->job->origin = strdup(origin);
    if (!loader->job->origin) return FAIL(err, LF_ERR_MEMORY, "no memory");

    if (!input) return add_benchmark(loader, err);
    if (written_out) return add_document(loader, input, strlen(input), origin, err);
    if (!piped) loader->json_path = input;
    return add_file(loader, piped ? "/dev/stdin" : input, err);
}

static lf_status add_lent(job_loader *loader, lf_error *err)
{
    static const char origin[] = "arguments";
    photon_job *job = loader->job;
    if (!job->origin) job->origin = strdup(origin);
    for (const cJSON *each = loader->lent->child; each; each = each->next) {
        cJSON *root = job->origin ? cJSON_CreateObjectReference(each->child) : nullptr;
        if (!root) return FAIL(err, LF_ERR_MEMORY, "no memory");
        loader->documents[loader->document_count++] = (job_document){root, origin};
    }
    return LF_OK;
}

static bool describes_mesh(const cJSON *root)
{
    /* MMC's --dumpjson calls the mesh Shapes, and its oldest files put it in Domain. */
    static const char *const sections[] = {"Shapes", "Domain"};
    static const char *const keys[] = {"MeshID", "MeshNode", "MeshFile"};
    for (size_t i = 0; i < COUNT(sections); i++) {
        const cJSON *section = cJSON_GetObjectItem(root, sections[i]);
        for (size_t k = 0; k < COUNT(keys); k++)
            if (cJSON_IsObject(section) && cJSON_HasObjectItem(section, keys[k])) return true;
    }
    for (const cJSON *member = root->child; member; member = member->next)
        if (strncasecmp(member->string, "Mesh.", strlen("Mesh.")) == 0) return true;
    return cJSON_GetArraySize(cJSON_GetObjectItem(root, "Mesh")) > 0;
}

lf_status job_read_documents(job_loader *loader, lf_error *err)
{
    bool lent_alone = loader->lent && !loader->given.input.given && !loader->given.bench.given;
    lf_status first = lent_alone ? LF_OK : add_input(loader, err);
    if (loader->lent && !first) first = add_lent(loader, err);
    const char *overrides = loader->given.overrides.text;
    if (overrides) {
        lf_status status =
            add_document(loader, overrides, strlen(overrides), "-j", first ? nullptr : err);
        if (!first) first = status;
    }
    bool mesh = loader->given.mesh_file.given;
    for (size_t i = 0; i < loader->document_count; i++)
        mesh |= describes_mesh(loader->documents[i].root);
    loader->job->dialect = mesh ? DIALECT_MMC : DIALECT_MCX;
    return first;
}

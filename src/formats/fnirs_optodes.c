/* BIDS optodes.tsv with its coordsystem.json, or a CSV with the same columns. */
#include "base/file.h"
#include "formats/fnirs_job.h"
#include "formats/json_read.h"
#include "formats/table_read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct length_unit {
    const char *name;
    double mm;
} units[] = {{"mm", 1}, {"cm", 10}, {"m", 1000}};

static const struct length_unit *unit_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT(units); i++)
        if (!strcasecmp(name, units[i].name)) return &units[i];
    return nullptr;
}

static lf_status parse_sidecar(fnirs_job *job, const char *text, size_t size, lf_error *err)
{
    cJSON *root;
    lf_status status = json_parse(text, size, &root, err);
    if (status) return status;
    const char *system = cJSON_GetStringValue(cJSON_GetObjectItem(root, "NIRSCoordinateSystem"));
    const struct length_unit *unit =
        unit_named(cJSON_GetStringValue(cJSON_GetObjectItem(root, "NIRSCoordinateUnits")));
    snprintf(job->system, sizeof job->system, "%s", system ? system : "");
    cJSON_Delete(root);
    if (!unit)
        return FAIL(err, LF_ERR_INPUT, "NIRSCoordinateUnits: must be mm, cm or m; or give --units");
    job->unit = unit->name;
    return LF_OK;
}

/* That of sub-01_optodes.tsv is sub-01_coordsystem.json. */
static lf_status read_sidecar(fnirs_job *job, const char *path, lf_error *err)
{
    const char *dot = strrchr(path, '.');
    int stem = dot ? (int)(dot - path) - (int)strlen("optodes") : -1;
    if (stem < 0 || strncasecmp(path + stem, "optodes", strlen("optodes")) != 0) return LF_OK;
    char *sidecar, *text;
    if (asprintf(&sidecar, "%.*scoordsystem.json", stem, path) < 0)
        return FAIL(err, LF_ERR_MEMORY, "%s: out of memory", path);
    if (!file_is_regular(sidecar)) {
        free(sidecar);
        return LF_OK;
    }
    job->sidecar_path = sidecar;
    size_t size;
    lf_status status = file_read(sidecar, &text, &size, err);
    if (status) return status;
    status = parse_sidecar(job, text, size, err);
    if (status) error_prefix(err, "%s", sidecar);
    free(text);
    return status;
}

enum { NAME, TYPE, X, TEMPLATE_X = X + 3 };

static unsigned read_roles(table *t)
{
    span type = t->cells[TYPE];
    if (span_among(type, "source src s emitter transmitter")) return AS_SOURCE;
    if (span_among(type, "detector det d receiver")) return AS_DETECTOR;
    if (table_has(t, TYPE))
        table_fail(t, "type: must be source, detector or n/a, not \"%s\"", span_show(type).text);
    return AS_SOURCE | AS_DETECTOR;
}

static bool has_position(const table *t, size_t x)
{
    return table_has(t, x) && table_has(t, x + 1) && table_has(t, x + 2);
}

static void read_optode(fnirs_job *job, table *t, double unit_mm)
{
    listed_optode *o = &job->listed[job->optode_count];
    table_copy(t, NAME, o->name, sizeof o->name);
    o->roles = read_roles(t);
    /* With z alone left out, x and y are a flat drawing of the probe. */
    o->by_template = !table_has(t, X + 2) && has_position(t, TEMPLATE_X);
    size_t x = o->by_template ? TEMPLATE_X : X;
    for (size_t axis = 0; axis < 3; axis++)
        o->given[axis] = table_has(t, x + 2) ? unit_mm * table_number(t, x + axis) : NAN;
    for (const listed_optode *other = job->listed; other < o; other++)
        if (other->roles & o->roles && !strcasecmp(other->name, o->name))
            table_fail(t, "a second optode is named %s", o->name);
    job->optodes[job->optode_count++].name = o->name;
}

lf_status fnirs_read_optodes(fnirs_job *job, const char *path, const char *unit, lf_error *err)
{
    job->optodes_path = path;
    job->unit = unit ? unit : "mm";
    lf_status status = unit ? LF_OK : read_sidecar(job, path, err);
    if (status) return status;
    job->listed = calloc(MOST_OPTODES, sizeof *job->listed);
    job->optodes = calloc(MOST_OPTODES, sizeof *job->optodes);
    if (!job->listed || !job->optodes) return FAIL(err, LF_ERR_MEMORY, "%s: out of memory", path);
    unit = job->unit;
    bool mm = unit_named(unit) == units;
    const table_column columns[] = {
        {"name", "label optode", nullptr, true}, {"type", "", nullptr, true},
        {"x", mm ? "xmm" : "", unit, true},      {"y", mm ? "ymm" : "", unit, true},
        {"z", mm ? "zmm" : "", unit, true},      {"template_x", "", unit, false},
        {"template_y", "", unit, false},         {"template_z", "", unit, false},
    };
    table t;
    table_open(&t, path, columns, COUNT(columns));
    while (table_next(&t)) {
        if (job->optode_count < MOST_OPTODES)
            read_optode(job, &t, unit_named(unit)->mm);
        else
            table_fail(&t, "there are more than %d optodes", MOST_OPTODES);
    }
    if (!job->optode_count) table_fail(&t, "has no rows of optodes");
    return table_close(&t, err);
}

const char *fnirs_unit_hint(const fnirs_job *job)
{
    double widest = 0, least_gap = INFINITY;
    for (const listed_optode *a = job->listed; a < job->listed + job->optode_count; a++) {
        for (const listed_optode *b = job->listed; b < a; b++) {
            double gap = lf_head_distance_mm(job->head, a->given, b->given);
            widest = fmax(widest, gap);
            if (a->roles != b->roles) least_gap = fmin(least_gap, gap);
        }
    }
    /* A channel is 8 to 50 mm long, and no probe is wider than a head. */
    double unit_mm = unit_named(job->unit)->mm;
    if (widest >= 25 && widest <= 400) return "";
    if (widest > 0 && widest / unit_mm < 0.4 && unit_mm != 1000)
        return "; the positions look like metres, so try --units m";
    if (widest > 0 && widest / unit_mm < 25 && least_gap / unit_mm < 5 && unit_mm != 10)
        return "; the positions look like centimetres, so try --units cm";
    return widest > 400 && unit_mm != 1 ? "; the positions look like millimetres, so try --units mm"
                                        : "";
}

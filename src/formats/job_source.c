/* The sources' type, places and parameters. */
#include "formats/job_loader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static lf_status read_type(const char *name, lf_source_type *type, lf_error *err)
{
    char names[400] = "";
    for (lf_source_type each = 0; each < LF_SOURCE_TYPES; each++) {
        *type = each;
        if (strcasecmp(name, lf_source_name(each)) == 0) return LF_OK;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", lf_source_name(each));
    }
    return FAIL(err, LF_ERR_INPUT, "must be one of %s, not \"%.80s\"", names, name);
}

enum { POSITIONS, DIRECTIONS, PARAMS1, PARAMS2, TABLES };

/* Reads rows of `least` to four numbers. If `least` is above 1 they are required. */
static lf_status read_rows(const option_value *value, size_t least, size_t sources,
                           json_array *rows, lf_error *err)
{
    if (!value->given) return least > 1 ? FAIL(err, LF_ERR_INPUT, "is missing") : LF_OK;
    lf_status status = json_table_read(value->tree, (size_t)4 * LF_MAX_SOURCES, rows, err);
    if (status) return status;
    bool one_for_each = least == 1 && rows->size[0] == sources;
    if (rows->size[1] == 1 && one_for_each && sources > 1 && sources <= 4)
        return FAIL(err, LF_ERR_INPUT,
                    "a column of %zu numbers may be one row for all sources, or a row for each; "
                    "write [a, b] for the first, or [[a, 0], [b, 0]] for the second",
                    sources);
    if (rows->size[1] == 1 && !one_for_each) { /* MATLAB's column vector. */
        rows->size[1] = rows->size[0];
        rows->size[0] = 1;
    }
    if (rows->size[1] < least || rows->size[1] > 4)
        return FAIL(err, LF_ERR_INPUT, "needs %zu to 4 numbers, not %zu", least, rows->size[1]);
    if (rows->size[0] <= LF_MAX_SOURCES) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "has %zu rows, and the limit is %d", rows->size[0],
                LF_MAX_SOURCES);
}

static lf_status read_tables(const settings *given, json_array tables[TABLES], lf_error *err)
{
    const option_value *values[] = {&given->position, &given->direction, &given->param1,
                                    &given->param2};
    for (size_t i = 0; i < TABLES; i++) {
        size_t sources = tables[POSITIONS].size[0];
        lf_status status = read_rows(values[i], i < PARAMS1 ? 3 : 1, sources, &tables[i], err);
        size_t rows = tables[i].size[0];
        if (!status && i != POSITIONS && rows > 1 && rows != sources)
            status = FAIL(err, LF_ERR_INPUT, "has %zu rows, but Pos has %zu", rows, sources);
        if (status) return option_blame(values[i], status, err);
    }
    return LF_OK;
}

/* A single row serves every source. */
static void copy_row(const json_array *rows, size_t row, double numbers[4])
{
    size_t first = rows->size[0] > 1 ? row * rows->size[1] : 0;
    for (size_t i = 0; i < 4; i++)
        numbers[i] = i < rows->size[1] ? json_array_at(rows, first + i) : 0;
}

static void convert_from_mmc(photon_job *job, lf_source *source)
{
    /* MMC gives the radius at 1/e of the peak, and MCX at 1/e^2. */
    if (source->type == LF_SOURCE_GAUSSIAN) source->param1[0] *= M_SQRT2;
    if (source->type == LF_SOURCE_SLIT && (source->param2[0] != 0 || source->param2[1] != 0)) {
        source->param2[0] = source->param2[1] = 0;
        job_note(job, "ignored Optode.Source.Param2: in MMC a slit has no angular spread");
    }
}

static lf_source make_source(job_loader *loader, lf_source_type type,
                             const json_array tables[TABLES], size_t row)
{
    lf_source source = {.type = type};
    double position[4], direction[4];
    copy_row(&tables[POSITIONS], row, position);
    copy_row(&tables[DIRECTIONS], row, direction);
    copy_row(&tables[PARAMS1], row, source.param1);
    copy_row(&tables[PARAMS2], row, source.param2);
    for (int axis = 0; axis < 3; axis++) {
        source.position[axis] = position[axis] - job_corner(loader);
        source.direction[axis] = direction[axis];
    }
    source.focus = direction[3];
    source.weight = position[3] != 0 ? position[3] : 1;
    if (row == 0 && loader->given.weight.given) source.weight = loader->given.weight.number;
    if (loader->job->dialect == DIALECT_MMC) convert_from_mmc(loader->job, &source);
    return source;
}

static lf_status add_source(photon_job *job, lf_source source, lf_error *err)
{
    lf_scene_def *scene = &job->scene;
    size_t count = scene->more_source_count;
    lf_source *old = (lf_source *)scene->more_sources;
    lf_source *sources = count & (count + 1) ? old : realloc(old, (2 * count + 1) * sizeof *old);
    if (!sources) return FAIL(err, LF_ERR_MEMORY, "no memory for the sources");
    sources[scene->more_source_count++] = source;
    scene->more_sources = sources;
    return LF_OK;
}

static lf_status choose_sources(job_loader *loader, lf_source_type type,
                                const json_array tables[TABLES], lf_error *err)
{
    const option_value *id = &loader->given.source_id;
    photon_job *job = loader->job;
    size_t rows = tables[POSITIONS].size[0];
    if (id->number > (double)rows) {
        error_set(err, "is %g, but Optode.Source.Pos has %zu row%s", id->number, rows,
                  rows > 1 ? "s" : "");
        return option_blame(id, LF_ERR_INPUT, err);
    }
    if (id->number > 0) job->first_source = (size_t)id->number - 1;
    job->scene.source = make_source(loader, type, tables, job->first_source);
    lf_status status = LF_OK;
    for (size_t row = 1; row < rows && id->number <= 0 && !status; row++)
        status = add_source(job, make_source(loader, type, tables, row), err);
    job->run.separate_sources = id->number < SOURCES_SUMMED && job_source_count(job) > 1;
    return status;
}

lf_status job_read_source(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    lf_source_type type;
    lf_status status = read_type(given->source_type.text, &type, err);
    if (status) return option_blame(&given->source_type, status, err);
    json_array tables[TABLES] = {};
    status = read_tables(given, tables, err);
    if (!status) status = choose_sources(loader, type, tables, err);
    for (size_t i = 0; i < TABLES; i++)
        free(tables[i].data);
    return status;
}

bool job_lights_detectors(const job_loader *loader)
{
    return loader->job->product_count || loader->given.source_id.number == SOURCES_AND_DETECTORS;
}

lf_status job_light_detector(photon_job *job, const lf_detector *detector, double focus,
                             lf_error *err)
{
    lf_source disk = {LF_SOURCE_DISK, .focus = focus, .weight = 1, .param1 = {detector->radius}};
    memcpy(disk.position, detector->position, sizeof disk.position);
    memcpy(disk.direction, detector->direction, sizeof disk.direction);
    job->detector_sources++;
    job->run.separate_sources = true;
    return add_source(job, disk, err);
}

/* The source's type, place and parameters. */
#include "formats/job_loader.h"
#include "formats/json_array.h"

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

/* Reads one row of `least` to four numbers. If `least` is above 1 the row is required. */
static lf_status read_row(const option_value *value, size_t least, double row[4], lf_error *err)
{
    if (!value->given)
        return option_blame(value, least > 1 ? FAIL(err, LF_ERR_INPUT, "is missing") : LF_OK, err);
    json_array rows;
    lf_status status = json_table_read(value->tree, &rows, err);
    if (!status && rows.size[0] > 1 && rows.size[1] > 1)
        status = FAIL(err, LF_ERR_UNSUPPORTED, "not supported: several sources");
    free(rows.data);
    if (!status) status = json_vector_read(value->tree, row, least, 4, err);
    return option_blame(value, status, err);
}

static void convert_from_mmc(photon_job *job)
{
    lf_source *source = &job->scene.source;
    /* MMC gives the radius at 1/e of the peak, and MCX at 1/e^2. */
    if (source->type == LF_SOURCE_GAUSSIAN) source->param1[0] *= M_SQRT2;
    if (source->type == LF_SOURCE_SLIT && (source->param2[0] != 0 || source->param2[1] != 0)) {
        source->param2[0] = source->param2[1] = 0;
        job_note(job, "ignored Optode.Source.Param2: in MMC a slit has no angular spread");
    }
}

lf_status job_read_source(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    lf_source *source = &loader->job->scene.source;
    double position[4] = {0}, direction[4] = {0};
    lf_status status = read_type(given->source_type.text, &source->type, err);
    if (status) return option_blame(&given->source_type, status, err);
    status = read_row(&given->position, 3, position, err);
    if (!status) status = read_row(&given->direction, 3, direction, err);
    if (!status) status = read_row(&given->param1, 1, source->param1, err);
    if (!status) status = read_row(&given->param2, 1, source->param2, err);
    if (status) return status;

    for (int axis = 0; axis < 3; axis++) {
        source->position[axis] = position[axis] - job_corner(loader);
        source->direction[axis] = direction[axis];
    }
    source->focus = direction[3];
    if (position[3] != 0) source->weight = position[3];
    if (given->weight.given) source->weight = given->weight.number;
    if (loader->job->dialect == DIALECT_MMC) convert_from_mmc(loader->job);
    return LF_OK;
}

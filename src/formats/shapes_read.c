/* MCX's shape commands. Which of them obey the shape origin, and Subgrid's extra voxel, are quirks
 * of MCX that existing files rely on. */
#include "formats/job_loader.h"
#include "formats/json_array.h"
#include "formats/shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct shape_reader {
    shape_list *list;
    photon_job *job;
    double origin[3];
    const cJSON *body; /* Of the command at hand. */
    int axis;          /* Of its layers or slabs. */
    shape solid;       /* Starts unbounded, with the command's Tag. */
} shape_reader;

static lf_status add_solid(shape_reader *reader, lf_error *err)
{
    shape_list *list = reader->list;
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        shape *shapes = realloc(list->shapes, capacity * sizeof *shapes);
        if (!shapes) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu shapes", capacity);
        list->shapes = shapes;
        list->capacity = capacity;
    }
    list->shapes[list->count++] = reader->solid;
    return LF_OK;
}

static lf_status set_label(shape_reader *reader, double tag, lf_error *err)
{
    if (!(tag >= 0 && tag < LF_MAX_MEDIA) || tag != floor(tag))
        return FAIL(err, LF_ERR_INPUT, "a tag must be a whole number from 0 to %d, not %g",
                    LF_MAX_MEDIA - 1, tag);
    reader->solid.label = (uint32_t)tag;
    return LF_OK;
}

static lf_status read_radius(shape_reader *reader, lf_error *err)
{
    lf_status status = json_member_numbers(reader->body, "R", &reader->solid.reach, 1, err);
    if (!status && reader->solid.reach < 0) return FAIL(err, LF_ERR_INPUT, "R cannot be negative");
    return status;
}

static void note_unshifted(const shape_reader *reader, const char *name)
{
    if (reader->origin[0] != 0 || reader->origin[1] != 0 || reader->origin[2] != 0)
        job_note(reader->job, "%s ignores the shape origin (%g, %g, %g), as in MCX", name,
                 reader->origin[0], reader->origin[1], reader->origin[2]);
}

static lf_status read_origin(shape_reader *reader, lf_error *err)
{
    return json_vector_read(reader->body, reader->origin, 3, 3, err);
}

static lf_status read_grid(shape_reader *reader, lf_error *err)
{
    double *size = reader->list->grid_size;
    lf_status status = json_member_numbers(reader->body, "Size", size, 3, err);
    if (status) return status;
    if (size[0] < 1 || size[1] < 1 || size[2] < 1)
        return FAIL(err, LF_ERR_INPUT, "Size must be at least 1 along each axis");
    reader->list->count = 0;
    return add_solid(reader, err);
}

static lf_status read_sphere(shape_reader *reader, lf_error *err)
{
    shape *solid = &reader->solid;
    lf_status status = json_member_numbers(reader->body, "O", solid->point, 3, err);
    if (!status) status = read_radius(reader, err);
    if (status) return status;
    solid->kind = SHAPE_SPHERE;
    for (int axis = 0; axis < 3; axis++) {
        solid->low[axis] = solid->point[axis] - solid->reach;
        solid->high[axis] = solid->point[axis] + solid->reach;
    }
    note_unshifted(reader, "Sphere");
    return add_solid(reader, err);
}

static lf_status read_shifted_box(shape_reader *reader, double shift, lf_error *err)
{
    shape *solid = &reader->solid;
    double size[3];
    lf_status status = json_member_numbers(reader->body, "O", solid->low, 3, err);
    if (!status) status = json_member_numbers(reader->body, "Size", size, 3, err);
    if (status) return status;
    for (int axis = 0; axis < 3; axis++) {
        if (size[axis] < 0) return FAIL(err, LF_ERR_INPUT, "Size cannot be negative");
        solid->low[axis] += shift - reader->origin[axis];
        solid->high[axis] = solid->low[axis] + size[axis];
    }
    return add_solid(reader, err);
}

static lf_status read_box(shape_reader *reader, lf_error *err)
{
    return read_shifted_box(reader, 0, err);
}

static lf_status read_subgrid(shape_reader *reader, lf_error *err)
{
    job_note(reader->job, "Subgrid covers Size + 1 voxels along each axis, as in MCX");
    /* The centre of voxel O, counted from 1. */
    return read_shifted_box(reader, -0.5, err);
}

static lf_status read_cylinder(shape_reader *reader, lf_error *err)
{
    shape *solid = &reader->solid;
    lf_status status = json_member_numbers(reader->body, "C0", solid->point, 3, err);
    if (!status) status = json_member_numbers(reader->body, "C1", solid->axis, 3, err);
    if (!status) status = read_radius(reader, err);
    if (status) return status;
    solid->kind = SHAPE_CYLINDER;
    for (int axis = 0; axis < 3; axis++) {
        solid->axis[axis] -= solid->point[axis];
        solid->point[axis] -= reader->origin[axis];
        solid->low[axis] = solid->point[axis] + fmin(solid->axis[axis], 0) - solid->reach;
        solid->high[axis] = solid->point[axis] + fmax(solid->axis[axis], 0) + solid->reach;
    }
    if (solid->axis[0] == 0 && solid->axis[1] == 0 && solid->axis[2] == 0)
        return FAIL(err, LF_ERR_INPUT, "C0 and C1 are the same point");
    return add_solid(reader, err);
}

static lf_status read_half_space(shape_reader *reader, lf_error *err)
{
    double plane[4];
    lf_status status = json_member_numbers(reader->body, "Coef", plane, 4, err);
    if (status) return status;
    reader->solid.kind = SHAPE_HALF_SPACE;
    memcpy(reader->solid.axis, plane, sizeof reader->solid.axis);
    reader->solid.reach = plane[3];
    note_unshifted(reader, "UpperSpace");
    return add_solid(reader, err);
}

/* Rows of two bounds along one axis, counted from 1 with both ends included, and maybe a tag. */
static lf_status read_ranges(shape_reader *reader, const cJSON *json, size_t width, lf_error *err)
{
    json_array rows;
    lf_status status = json_table_read(json, width * LF_MAX_SIDE, &rows, err);
    if (!status && rows.size[1] != width)
        status = FAIL(err, LF_ERR_INPUT, "needs rows of %zu numbers, not %zu", width, rows.size[1]);
    for (size_t at = 0; !status && at < rows.count; at += width) {
        double from = json_array_at(&rows, at), to = json_array_at(&rows, at + 1);
        reader->solid.low[reader->axis] = width == 3 ? trunc(from) - 1 : floor(from - 0.5);
        reader->solid.high[reader->axis] = floor(to);
        if (!(from <= to))
            status = FAIL(err, LF_ERR_INPUT, "the range from %g to %g runs backwards", from, to);
        if (!status && width == 3) status = set_label(reader, json_array_at(&rows, at + 2), err);
        if (!status) status = add_solid(reader, err);
    }
    free(rows.data);
    return status;
}

static lf_status read_layers(shape_reader *reader, lf_error *err)
{
    return read_ranges(reader, reader->body, 3, err);
}

static lf_status read_slabs(shape_reader *reader, lf_error *err)
{
    const cJSON *bounds = cJSON_GetObjectItem(reader->body, "Bound");
    if (!bounds) return FAIL(err, LF_ERR_INPUT, "Bound is missing");
    return read_ranges(reader, bounds, 2, err);
}

typedef struct shape_command {
    const char *name;
    lf_status (*read)(shape_reader *reader, lf_error *err);
    int axis;
    const char *members[5]; /* None if the body is not an object. */
} shape_command;

static const shape_command commands[] = {
    {"Name", nullptr, 0, {nullptr}},
    {"Origin", read_origin, 0, {nullptr}},
    {"Grid", read_grid, 0, {"Tag", "Size"}},
    {"Sphere", read_sphere, 0, {"Tag", "O", "R"}},
    {"Box", read_box, 0, {"Tag", "O", "Size"}},
    {"Subgrid", read_subgrid, 0, {"Tag", "O", "Size"}},
    {"Cylinder", read_cylinder, 0, {"Tag", "C0", "C1", "R"}},
    {"UpperSpace", read_half_space, 0, {"Tag", "Coef", "Equ"}},
    {"XLayers", read_layers, 0, {nullptr}},
    {"YLayers", read_layers, 1, {nullptr}},
    {"ZLayers", read_layers, 2, {nullptr}},
    {"XSlabs", read_slabs, 0, {"Tag", "Bound"}},
    {"YSlabs", read_slabs, 1, {"Tag", "Bound"}},
    {"ZSlabs", read_slabs, 2, {"Tag", "Bound"}},
};

static lf_status run_command(shape_reader *reader, const shape_command *command, lf_error *err)
{
    reader->axis = command->axis;
    reader->solid = (shape){.high = {INFINITY, INFINITY, INFINITY}};
    if (command->members[0]) {
        double tag = 0;
        lf_status status =
            job_check_members(reader->job, reader->body, command->name, command->members, err);
        if (!status && cJSON_HasObjectItem(reader->body, "Tag"))
            status = json_member_numbers(reader->body, "Tag", &tag, 1, err);
        if (!status) status = set_label(reader, tag, err);
        if (status) return status;
    }
    return command->read ? command->read(reader, err) : LF_OK;
}

static lf_status read_command(shape_reader *reader, lf_error *err)
{
    const char *name = reader->body->string;
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcasecmp(name, commands[i].name) == 0) return run_command(reader, &commands[i], err);
    for (size_t i = 0; i < COUNT(commands); i++)
        if (option_resembles(name, commands[i].name))
            return FAIL(err, LF_ERR_INPUT, "unknown shape; did you mean \"%s\"?", commands[i].name);
    return FAIL(err, LF_ERR_INPUT, "unknown shape");
}

lf_status shapes_read(const cJSON *json, double origin, shape_list *list, photon_job *job,
                      lf_error *err)
{
    shape_reader reader = {.list = list, .job = job, .origin = {origin, origin, origin}};
    if (!cJSON_IsArray(json) && !cJSON_IsObject(json))
        return FAIL(err, LF_ERR_INPUT, "Shapes: must be a list of shapes");
    /* MATLAB writes a list of one as the entry alone. */
    bool listed = cJSON_IsArray(json);
    const cJSON *entry = listed ? json->child : json;
    for (size_t i = 0; entry; i++, entry = listed ? entry->next : nullptr) {
        if (!cJSON_IsObject(entry))
            return FAIL(err, LF_ERR_INPUT, "Shapes[%zu]: must be an object, in { and }", i);
        for (reader.body = entry->child; reader.body; reader.body = reader.body->next) {
            lf_status status = read_command(&reader, err);
            if (status == LF_OK) continue;
            error_prefix(err, "Shapes[%zu].%.80s", i, reader.body->string);
            return status;
        }
    }
    return LF_OK;
}

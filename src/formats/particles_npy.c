/* NPY: an array of particles by columns, or one of named fields, with frames as a first axis. */
#include "formats/particles_reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes every field a double, so that a structure reads like a row. */
static lf_status flatten(npy_array *array, unsigned threads, lf_error *err)
{
    if (npy_is_plain(array)) return npy_convert(array, LF_FLOAT64, threads, err);
    size_t count = array->field_count, sources[MOST_COLUMNS];
    lf_field *fields = calloc(count, sizeof *fields);
    if (!fields) return FAIL(err, LF_ERR_MEMORY, "no memory to read \"%s\"", array->name);
    for (size_t i = 0; i < count; i++) {
        fields[i] = (lf_field){.scalar = LF_FLOAT64, .offset = i * sizeof(double)};
        memcpy(fields[i].path, array->fields[i].path, sizeof fields[i].path);
        sources[i] = i;
    }
    lf_type row = {"row", count * sizeof(double), fields, count};
    lf_status status = npy_convert_fields(array, &row, sources, threads, err);
    free(fields);
    return status;
}

static void name_columns(particle_file *file, size_t width)
{
    const npy_array *array = &file->array;
    const char *names = file->options.columns;
    if (!names && npy_is_plain(array)) names = columns_usual(width);
    file->columns = columns_begin(file->options.colour_by);
    if (names) columns_add_list(&file->columns, names);
    for (size_t i = 0; !names && !npy_is_plain(array) && i < width; i++)
        columns_add(&file->columns, span_of(array->fields[i].path + 1));
    if ((size_t)file->columns.count != width || !width)
        reader_fail(file, nullptr, "an array of shape %s has %zu columns; %s",
                    npy_describe_shape(&array->shape).text, width,
                    names ? "--columns must name as many"
                          : "give 3, 4, 6 or 7 in its last axis, or name them with --columns");
    columns_check(file, nullptr);
}

static void open_array(particle_file *file)
{
    npy_array *array = &file->array;
    file->status =
        npy_parse(file->path, (void *)file->text.at, span_length(file->text), array, &file->err);
    if (file->status) return;
    size_t rank = array->shape.rank, plain = npy_is_plain(array);
    if (!array->field_count || rank < 1 + plain || rank > 2 + plain || !array->count) {
        reader_fail(file, nullptr,
                    "expected numbers in the shape (particles, columns) or (frames, "
                    "particles, columns), but found %.200s in the shape %s",
                    array->descr, npy_describe_shape(&array->shape).text);
        return;
    }
    name_columns(file, plain ? array->shape.size[rank - 1] : array->field_count);
    file->array_rows = array->shape.size[rank - 1 - plain];
    file->array_frames = rank == 2 + plain ? array->shape.size[0] : 1;
    if (!file->status) file->status = flatten(array, file->options.threads, &file->err);
}

/* Its frames need no finding, so each counts as starting where the file does. */
static void locate(particle_file *file)
{
    if (!file->array.data) open_array(file);
    if (file->located + 1 >= file->array_frames) file->rest.at = file->rest.end;
}

static void read_row(particle_file *file, const double *row, particle_frame *frame, size_t index)
{
    for (column_role role = 0; role < ROLE_COLOUR; role++) {
        if (file->columns.of[role] == NO_COLUMN) continue;
        double value = row[file->columns.of[role]];
        if (role >= ROLE_NAMES) {
            char text[32];
            snprintf(text, sizeof text, "%.15g", value);
            frame->names[role - ROLE_NAMES][index] = label_of(span_of(text));
            continue;
        }
        const char *expected = store_number(&file->columns, role, value, frame, index);
        if (expected)
            reader_fail(file, nullptr, "frame %zu, row %zu: expected %s, but found %g",
                        file->located, index, expected, value);
    }
}

static void read_frame(particle_file *file, particle_frame *frame)
{
    size_t count = file->array_rows, width = (size_t)file->columns.count;
    const double *rows = (const double *)file->array.data + file->located * count * width;
    file->columns.of[ROLE_COLOUR] = NO_COLUMN;
    reader_allocate(file, count, frame);
    for (size_t i = 0; !file->status && i < count; i++)
        read_row(file, rows + i * width, frame, i);
}

const particle_format npy_format = {"NPY", locate, read_frame};

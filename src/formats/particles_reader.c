/* Lines, messages and memory for the readers. */
#include "formats/particles_reader.h"

#include "base/system.h"

#include <lightfast/spheres.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void reader_fail(particle_file *file, const char *at, const char *format, ...)
{
    file->rest.at = file->rest.end;
    if (file->status) return;
    file->status = LF_ERR_INPUT;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(file->err.message, sizeof file->err.message, format, arguments);
    va_end(arguments);
    size_t line = 1;
    for (const char *c = file->text.at; at && c < at && c + 1 < file->text.end; c++)
        line += *c == file->newline;
    error_prefix(&file->err, at ? "%s:%zu" : "%s", file->path, line);
}

void reader_expected(particle_file *file, const char *what, span found)
{
    span_shown shown = span_show(found);
    bool foreign = strchr(shown.text, '?') && !memchr(found.at, '?', span_length(found));
    if (span_length(found))
        reader_fail(file, found.at, "expected %s, but found \"%s\"%s", what, shown.text,
                    foreign ? ", where ? is not plain ASCII" : "");
    else
        reader_fail(file, found.at, "expected %s, but %s", what,
                    found.at == file->text.end ? "the file ends" : "found nothing");
}

void reader_unknown_format(particle_file *file)
{
    reader_fail(file, nullptr,
                "it is not XYZ, PDB, mmCIF, NPY, a LAMMPS text dump or a table of x, y and z; "
                "convert it to one");
}

span reader_line(particle_file *file)
{
    return span_cut(&file->rest, file->newline);
}

span reader_filled_line(particle_file *file)
{
    span line;
    do
        line = span_trim(reader_line(file));
    while (!span_length(line) && file->rest.at < file->rest.end);
    return span_length(line) ? line : file->rest;
}

void reader_add(particle_file *file, place_list *list, const char *place)
{
    if (list->count == list->capacity) {
        size_t capacity = 4 * list->capacity + 1024;
        const char **grown = realloc(list->places, capacity * sizeof *grown);
        if (!grown) {
            reader_fail(file, nullptr, "no memory for %zu rows", list->count);
            return;
        }
        *list = (place_list){grown, list->count, capacity};
    }
    list->places[list->count++] = place;
}

void reader_take_rows(particle_file *file, size_t count, const char *promise)
{
    if (count > LF_MAX_SPHERES)
        reader_fail(file, promise, "%zu atoms are past the limit of %d", count, LF_MAX_SPHERES);
    while (!file->status && file->rows.count < count) {
        span row = reader_filled_line(file);
        if (span_length(row))
            reader_add(file, &file->rows, row.at);
        else
            reader_fail(file, promise, "this line gives %zu atoms, but the file ends after %zu",
                        count, file->rows.count);
    }
}

bool is_first_conformer(conformer *chosen, span site, char letter)
{
    if (!chosen->letter || !span_equals(site, chosen->site)) *chosen = (conformer){site, letter};
    return letter == chosen->letter;
}

static bool has_number(const column_map *columns, particle_number n)
{
    bool worded = n >= PARTICLE_RED && n <= PARTICLE_BLUE && columns->of[ROLE_COLOUR] != NO_COLUMN;
    return worded || columns->of[ROLE_NUMBERS + n] != NO_COLUMN;
}

/* There is room for every array, but pages cost nothing until they are written. */
lf_status frame_allocate(particle_frame *frame, size_t count, const column_map *columns,
                         lf_error *err)
{
    if (count > LF_MAX_SPHERES)
        return FAIL(err, LF_ERR_INPUT, "%zu particles are past the limit of %d", count,
                    LF_MAX_SPHERES);
    size_t each = 3 * sizeof(double) + PARTICLE_NAMES * sizeof(particle_label) +
                  (PARTICLE_NUMBERS + 1) * sizeof(float) + 3;
    *frame = (particle_frame){count, pages_new(count * each + 1), .bytes = count * each + 1};
    if (!frame->positions) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu particles", count);
    pages_expect_dense(frame->positions, frame->bytes);
    particle_label *name = (particle_label *)(frame->positions + 3 * count);
    for (int n = 0; n < PARTICLE_NAMES; n++)
        if (columns->of[ROLE_NAMES + n] != NO_COLUMN) name = (frame->names[n] = name) + count;
    float *number = (float *)name;
    for (particle_number n = 0; n < PARTICLE_NUMBERS; n++)
        if (has_number(columns, n)) number = (frame->numbers[n] = number) + count;
    frame->radii = number;
    frame->colours = (uint8_t *)(number + count);
    return LF_OK;
}

void reader_allocate(particle_file *file, size_t count, particle_frame *frame)
{
    if (file->status) return;
    file->status = frame_allocate(frame, count, &file->columns, &file->err);
    if (file->status) error_prefix(&file->err, "%s", file->path);
}

void particles_free(particle_frame *frame)
{
    pages_free(frame->positions, frame->bytes);
    *frame = (particle_frame){};
}

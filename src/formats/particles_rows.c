/* Reads the rows of a frame of text. */
#include "formats/particles_reader.h"

#include "base/parallel.h"
#include "formats/colour_read.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { CHUNK_ROWS = 1 << 13, VALUE = ROLE_NUMBERS + PARTICLE_VALUE };

typedef struct reading {
    particle_file *file;
    particle_frame *frame;
    column_role roles[ROLES]; /* Those that have a column. */
    int role_count;
    atomic_size_t first_bad;
} reading;

particle_label label_of(span text)
{
    particle_label label = 0;
    for (size_t i = 0; i < span_length(text); i++) {
        particle_label c = (unsigned char)text.at[i];
        label = i < sizeof label ? label | c << 8 * i
                                 : (label ^ c) * 0x9e3779b97f4a7c15 + (label >> 32);
    }
    return label;
}

span label_text(const particle_label *label)
{
    const char *text = (const char *)label;
    return (span){text, text + strnlen(text, sizeof *label)};
}

const char *store_number(const column_map *columns, column_role role, double value,
                         particle_frame *frame, size_t index)
{
    static const char *const coordinates[] = {"a number for x", "a number for y", "a number for z"};
    if (role < ROLE_NUMBERS) {
        frame->positions[3 * index + role] = value;
        return fabs(value) <= 1e30 ? nullptr : coordinates[role];
    }
    particle_number n = (particle_number)(role - ROLE_NUMBERS);
    if (n == PARTICLE_RADIUS && columns->diameters) value /= 2;
    frame->numbers[n][index] = fabs(value) <= 1e38 ? (float)value : NAN;
    if (n == PARTICLE_VALUE) return nullptr;
    if (n == PARTICLE_RADIUS)
        return value >= 0 && value <= 1e30 ? nullptr : "a radius of 0 or more";
    return value >= 0 && value <= 255 ? nullptr : "a colour from 0 to 1, or to 255";
}

static bool is_missing(span field)
{
    return !span_length(field) || span_among(field, "NA N/A #N/A null . ?");
}

static const char *store_field(const reading *r, column_role role, span field, size_t index)
{
    if (role < ROLE_NAMES) {
        double value;
        if (!span_number(field, &value)) {
            if (role == (column_role)VALUE && !is_missing(field)) return "a number to colour by";
            value = NAN;
        }
        return store_number(&r->file->columns, role, value, r->frame, index);
    }
    if (role < ROLE_COLOUR) {
        r->frame->names[role - ROLE_NAMES][index] = label_of(field);
        return nullptr;
    }
    colour paint;
    if (!colour_read(field, &paint)) return "a colour such as #ff8000 (or else use --color-by)";
    r->frame->numbers[PARTICLE_RED][index] = (float)paint.red / 255;
    r->frame->numbers[PARTICLE_GREEN][index] = (float)paint.green / 255;
    r->frame->numbers[PARTICLE_BLUE][index] = (float)paint.blue / 255;
    return nullptr;
}

/* Says how many fields it has, less any empty ones past the last column. */
static size_t split_row(const particle_file *file, size_t index, span *row, span *fields)
{
    span rest = {file->rows.places[index], file->text.end};
    *row = span_cut(&rest, file->newline);
    size_t columns = (size_t)file->columns.count;
    size_t count = file->form.split(*row, file->form.separator, fields,
                                    file->form.open_ended ? columns : MOST_COLUMNS);
    while (count > columns && !span_length(fields[count - 1]))
        count--;
    return count;
}

/* Only one thread at a time may `complain`. */
static bool read_row(const reading *r, size_t index, bool complain)
{
    const column_map *columns = &r->file->columns;
    span row, fields[MOST_COLUMNS];
    size_t count = split_row(r->file, index, &row, fields);
    if (count != (size_t)columns->count) {
        if (complain)
            reader_fail(r->file, row.at, "expected %d values (%s), but found %zu in \"%s\"",
                        columns->count, columns->names, count, span_show(span_trim(row)).text);
        return false;
    }
    for (int i = 0; i < r->role_count; i++) {
        span field = fields[columns->of[r->roles[i]]];
        const char *expected = store_field(r, r->roles[i], field, index);
        if (expected && complain) reader_expected(r->file, expected, field);
        if (expected) return false;
    }
    return true;
}

static void read_chunk(void *shared, size_t first, size_t end)
{
    reading *r = shared;
    size_t bad = r->first_bad;
    for (size_t i = first; i < end && i < bad; i++) {
        if (read_row(r, i, false)) continue;
        parallel_keep_least(&r->first_bad, i);
        return;
    }
}

/* A column of words sorts particles into classes, whatever it is called. */
static void settle_colour_column(particle_file *file)
{
    int *of = file->columns.of;
    span row, fields[MOST_COLUMNS];
    double number;
    if (of[VALUE] == NO_COLUMN || !file->rows.count) return;
    if (split_row(file, 0, &row, fields) <= (size_t)of[VALUE]) return;
    if (span_number(fields[of[VALUE]], &number) || is_missing(fields[of[VALUE]])) return;
    of[ROLE_NAMES + PARTICLE_CLASS] = of[VALUE];
    of[VALUE] = NO_COLUMN;
}

void rows_read(particle_file *file, particle_frame *frame)
{
    size_t count = file->rows.count;
    settle_colour_column(file);
    reader_allocate(file, count, frame);
    if (file->status) return;
    reading r = {.file = file, .frame = frame, .first_bad = count};
    for (column_role role = 0; role <= ROLE_COLOUR; role++)
        if (file->columns.of[role] != NO_COLUMN) r.roles[r.role_count++] = role;
    parallel_ranges(count, CHUNK_ROWS, file->options.threads, read_chunk, &r);
    if (r.first_bad < count) read_row(&r, r.first_bad, true);
}

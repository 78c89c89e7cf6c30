/* LAMMPS's text dumps, in the styles atom and custom. */
#include "formats/particles_reader.h"

#include <math.h>
#include <string.h>

enum { CORNER = 3 };

static void read_numbers(particle_file *file, size_t count, double *numbers)
{
    span line = reader_filled_line(file), fields[4];
    bool good = span_split(line, ' ', fields, count) == count;
    for (size_t i = 0; good && i < count; i++)
        good = span_number(fields[i], &numbers[i]) && isfinite(numbers[i]);
    if (!good) reader_expected(file, "the numbers of one side of the box", line);
}

/* A tilted box is given by the upright one about it and its tilts, or by its edges and corner. */
static void read_box(particle_file *file, span kind)
{
    bool edges = span_starts(kind, "abc"), tilted = span_starts(kind, "xy");
    double rows[3][4] = {{0}}, (*cell)[3] = file->cell;
    for (int a = 0; a < 3; a++)
        read_numbers(file, edges ? 4 : tilted ? 3 : 2, rows[a]);
    double xy = rows[0][2], xz = rows[1][2], yz = rows[2][2];
    double under[3] = {fmin(xy, 0) + fmin(xz, 0), fmin(yz, 0), 0};
    double lean[3] = {fabs(xy) + fabs(xz), fabs(yz), 0};
    memcpy(cell, (double[3][3]){{0}, {xy}, {xz, yz}}, sizeof(double[3][3]));
    for (int a = 0; a < 3; a++) {
        cell[a][a] = rows[a][1] - rows[a][0] - lean[a];
        cell[CORNER][a] = edges ? rows[a][3] : rows[a][0] - under[a];
        if (edges) memcpy(cell[a], rows[a], sizeof cell[a]);
    }
}

/* Takes the first of these that is there: plain, unwrapped, scaled, both. */
static void find_position(particle_file *file, const span *names, size_t count)
{
    static const char *const styles[][3] = {
        {"x", "y", "z"}, {"xu", "yu", "zu"}, {"xs", "ys", "zs"}, {"xsu", "ysu", "zsu"}};
    int *of = file->columns.of;
    file->scaled = false;
    for (size_t style = 0; style < COUNT(styles) && of[ROLE_X] == NO_COLUMN; style++) {
        file->scaled = style >= 2;
        for (size_t i = 0; i < count; i++)
            for (int a = 0; a < 3; a++)
                if (span_among(names[i], styles[style][a])) of[a] = (int)i;
    }
}

static void read_names(particle_file *file, span line)
{
    span names[MOST_COLUMNS];
    /* Before 2008 the style atom gave no names. */
    size_t count = span_split(span_length(line) ? line : span_of("id type xs ys zs"), ' ', names,
                              MOST_COLUMNS);
    file->form = (row_form){' ', !span_length(line), span_split};
    file->columns = columns_begin(file->options.colour_by);
    for (size_t i = 0; i < count; i++)
        columns_add(&file->columns, names[i]);
    find_position(file, names, count);
    columns_check(file, line.at);
}

/* Passes `words` if the line goes on with them. */
static bool take(span *line, const char *words)
{
    if (!span_starts(*line, words)) return false;
    *line = span_trim((span){line->at + strlen(words), line->end});
    return true;
}

static void locate(particle_file *file)
{
    size_t count = 0;
    span promise = {};
    bool boxed = false;
    while (!file->status) {
        span line = reader_filled_line(file);
        if (!take(&line, "ITEM:")) {
            reader_expected(file, "a line that starts with ITEM:", line);
        } else if (take(&line, "NUMBER OF ATOMS")) {
            promise = reader_filled_line(file);
            if (!span_count(promise, &count)) reader_expected(file, "the number of atoms", promise);
        } else if (take(&line, "BOX BOUNDS")) {
            read_box(file, line);
            boxed = true;
        } else if (take(&line, "ATOMS")) {
            read_names(file, line);
            if (!promise.at || (file->scaled && !boxed))
                reader_fail(file, line.at, "ITEM: %s must come before the atoms",
                            promise.at ? "BOX BOUNDS" : "NUMBER OF ATOMS");
            reader_take_rows(file, count, promise.at);
            return;
        } else if (span_among(line, "TIMESTEP TIME UNITS")) {
            reader_filled_line(file);
        } else {
            reader_expected(file, "an item of a dump of atoms", line);
        }
    }
}

static void read_frame(particle_file *file, particle_frame *frame)
{
    rows_read(file, frame);
    for (size_t i = 0; !file->status && file->scaled && i < frame->count; i++) {
        double *at = frame->positions + 3 * i, u = at[0], v = at[1], w = at[2];
        for (int a = 0; a < 3; a++)
            at[a] = file->cell[CORNER][a] + u * file->cell[0][a] + v * file->cell[1][a] +
                    w * file->cell[2][a];
    }
}

const particle_format dump_format = {"LAMMPS dump", locate, read_frame};

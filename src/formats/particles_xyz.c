/* XYZ: a count, a comment and a row for each atom. In extended XYZ the comment names the columns,
 * as in Properties=species:S:1:pos:R:3. */
#include "formats/particles_reader.h"

#include <string.h>

/* Zeros if the comment has none. */
static span find_properties(span comment)
{
    for (const char *c = comment.at; c < comment.end; c++) {
        if ((c > comment.at && !is_gap(c[-1])) ||
            !span_starts((span){c, comment.end}, "Properties"))
            continue;
        span rest = span_trim((span){c + strlen("Properties"), comment.end}), value;
        if (span_starts(rest, "=") && span_split((span){rest.at + 1, rest.end}, ' ', &value, 1))
            return value;
    }
    return (span){};
}

static void add_property(column_map *columns, span name, size_t width)
{
    if (width == 3 && span_among(name, "pos positions")) {
        columns_add_list(columns, "x,y,z");
    } else if (width == 1) {
        columns_add(columns, span_among(name, "Z")         ? span_of("atomic_number")
                             : span_among(name, "species") ? span_of("element")
                                                           : name);
    } else {
        for (size_t i = 0; i < width && columns->count < MOST_COLUMNS; i++) {
            char part[80];
            snprintf(part, sizeof part, "%s[%zu]", span_show(name).text, i);
            columns_add(columns, span_of(part));
        }
    }
}

static void add_properties(particle_file *file, span list)
{
    for (span rest = list; rest.at < rest.end;) {
        span name = span_cut(&rest, ':'), type = span_cut(&rest, ':');
        size_t width;
        if (!span_count(span_cut(&rest, ':'), &width) || !span_among(type, "S R I L")) {
            reader_expected(file, "properties such as pos:R:3", (span){name.at, list.end});
            return;
        }
        add_property(&file->columns, name, width);
    }
}

static void locate(particle_file *file)
{
    span first = reader_filled_line(file);
    size_t count = 0;
    if (!span_count(first, &count))
        reader_expected(file,
                        file->located ? "the end, or the number of atoms in another frame"
                                      : "the number of atoms, which XYZ starts with",
                        first);
    span comment = span_trim(reader_line(file)), properties = find_properties(comment);
    file->columns = columns_begin(file->options.colour_by);
    file->form = (row_form){' ', !properties.at, span_split};
    if (file->options.columns)
        columns_add_list(&file->columns, file->options.columns);
    else if (properties.at)
        add_properties(file, properties);
    else /* LAMMPS's numbers are not atomic numbers. */
        columns_add_list(&file->columns,
                         span_starts(comment, "Atoms. Timestep") ? "type,x,y,z" : "element,x,y,z");
    columns_check(file, comment.at);
    reader_take_rows(file, count, first.at);
}

const particle_format xyz_format = {"XYZ", locate, rows_read};

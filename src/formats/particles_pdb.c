/* The Protein Data Bank's format, whose fields lie in fixed columns. A model is a frame. */
#include "formats/particles_reader.h"

#include "formats/elements.h"

#include <ctype.h>

enum { ELEMENT, NAME, RESIDUE };
enum { ALTERNATIVE = 16, LEAST_LENGTH = 54 };

/* Columns count from 1, as in the format's description. */
static const struct {
    const char *name;
    size_t first, last;
} layout[] = {{"element", 77, 78},   {"name", 13, 16},    {"residue", 18, 21}, {"chain", 22, 22},
              {"resid", 23, 26},     {"x", 31, 38},       {"y", 39, 46},       {"z", 47, 54},
              {"occupancy", 55, 60}, {"bfactor", 61, 66}, {"segment", 73, 76}};

static span part(span row, size_t first, size_t last)
{
    size_t length = span_length(row);
    return span_trim((span){row.at + (first <= length ? first - 1 : length),
                            row.at + (last <= length ? last : length)});
}

/* Simulation programs leave the element out. The standard puts its symbol in the name's first two
 * columns, but they do not keep to that, so it is believed only outside the polymer. */
static span element_from_name(span row, span name, span residue)
{
    if (span_equals(name, residue) && element_named(name)) return name;
    span symbol = part(row, 13, 14);
    bool hydrogen = span_length(name) == 4 && span_starts(name, "H");
    if (span_starts(row, "HETATM") && !hydrogen && element_named(symbol)) return symbol;
    while (name.at < name.end && isdigit((unsigned char)*name.at))
        name.at++;
    return element_of_atom(name) == element_named(part(name, 1, 1)) ? part(name, 1, 1) : name;
}

static size_t split(span row, char, span *fields, size_t)
{
    for (size_t i = 0; i < COUNT(layout); i++)
        fields[i] = part(row, layout[i].first, layout[i].last);
    if (!element_named(fields[ELEMENT]))
        fields[ELEMENT] = element_from_name(row, fields[NAME], fields[RESIDUE]);
    return COUNT(layout);
}

static bool is_drawn(span row, conformer *chosen)
{
    char letter = row.at[ALTERNATIVE];
    return letter == ' ' || is_first_conformer(chosen, part(row, 22, 27), letter);
}

/* A frame ends where a break is followed by more atoms. */
static void locate(particle_file *file)
{
    conformer chosen = {};
    bool ended = false;
    while (file->rest.at < file->rest.end) {
        span row = span_trim(reader_line(file));
        if (!span_starts(row, "ATOM") && !span_starts(row, "HETATM")) {
            ended |= file->rows.count && (span_starts(row, "END") || span_starts(row, "MODEL"));
        } else if (ended) {
            file->rest.at = row.at;
            break;
        } else if (span_length(row) < LEAST_LENGTH) {
            reader_fail(file, row.at,
                        "an atom's record needs x, y and z in columns 31 to %d, but "
                        "this one ends at %zu",
                        LEAST_LENGTH, span_length(row));
        } else if (is_drawn(row, &chosen)) {
            reader_add(file, &file->rows, row.at);
        }
    }
    if (!file->rows.count) reader_fail(file, nullptr, "there is no ATOM or HETATM record");
    file->form = (row_form){.split = split};
    file->columns = columns_begin(file->options.colour_by);
    for (size_t i = 0; i < COUNT(layout); i++)
        columns_add(&file->columns, span_of(layout[i].name));
    columns_check(file, nullptr);
}

const particle_format pdb_format = {"PDB", locate, rows_read};

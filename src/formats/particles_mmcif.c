/* The table of atoms in PDBx/mmCIF, the only form in which the Protein Data Bank has its large
 * structures. A model is a frame. */
#include "formats/particles_reader.h"

#include <string.h>

static const char prefix[] = "_atom_site.";

/* Items under the names that they have in a PDB file. */
static const char *const renamed[][2] = {{"type_symbol", "element"},
                                         {"label_atom_id", "name"},
                                         {"label_comp_id", "residue"},
                                         {"auth_asym_id", "chain"},
                                         {"auth_seq_id", "resid"},
                                         {"label_entity_id", "entity"},
                                         {"Cartn_x", "x"},
                                         {"Cartn_y", "y"},
                                         {"Cartn_z", "z"},
                                         {"label_alt_id", "altloc"},
                                         {"B_iso_or_equiv", "bfactor"},
                                         {"pdbx_PDB_model_num", "frame"}};

static void add_item(particle_file *file, span item)
{
    for (size_t i = 0; i < COUNT(renamed); i++)
        if (span_among(item, renamed[i][0])) item = span_of(renamed[i][1]);
    columns_add(&file->columns, item);
}

/* Leaves `rest` at the first row. */
static void read_items(particle_file *file)
{
    span line;
    do
        line = reader_filled_line(file);
    while (span_length(line) && !span_starts(line, prefix));
    if (!span_length(line))
        reader_fail(file, nullptr, "it has no mmCIF table of atoms; save a crystal's CIF as XYZ");
    const char *first = line.at;
    file->form = (row_form){' ', false, span_split};
    file->columns = columns_begin(file->options.colour_by);
    for (; span_starts(line, prefix); line = reader_filled_line(file))
        add_item(file, (span){line.at + strlen(prefix), line.end});
    file->rest.at = line.at;
    columns_check(file, first);
}

static span field_of(const particle_file *file, const span *fields, size_t count, column_role role)
{
    size_t column = (size_t)file->columns.of[role];
    return column < count ? fields[column] : span_of(".");
}

static bool ends_table(span row)
{
    return !span_length(row) || *row.at == '#' || *row.at == '_' || span_starts(row, "loop_") ||
           span_starts(row, "data_");
}

static void locate(particle_file *file)
{
    if (!file->located) read_items(file);
    conformer chosen = {};
    span model = {}, fields[MOST_COLUMNS];
    for (span row; !ends_table(row = reader_filled_line(file));) {
        size_t count = span_split(row, ' ', fields, MOST_COLUMNS);
        span own_model = field_of(file, fields, count, ROLE_FRAME);
        span letter = field_of(file, fields, count, ROLE_ALTERNATIVE);
        if (!model.at) model = own_model;
        if (count == (size_t)file->columns.count && !span_equals(model, own_model)) {
            file->rest.at = row.at;
            return;
        }
        if (span_among(letter, ". ?") ||
            is_first_conformer(&chosen, field_of(file, fields, count, ROLE_SITE), *letter.at))
            reader_add(file, &file->rows, row.at);
    }
    file->rest.at = file->rest.end;
}

const particle_format mmcif_format = {"mmCIF", locate, rows_read};

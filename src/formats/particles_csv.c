/* Tables of text, with or without a header. Rows that agree in a column "frame" make one frame. */
#include "formats/particles_reader.h"

#include "formats/colour_read.h"

#include <string.h>

enum { MOST_TITLE_LINES = 200 };

/* A comma comes late because it may be a decimal point. */
static const char separators[] = ";\t,| ";

static const char totals[] = "total totals sum";
static const char statistics[] = "subtotal mean average avg median min max count std stdev";

static column_map columns_of(const particle_file *file, span line, char separator)
{
    span names[MOST_COLUMNS];
    size_t count = span_split(line, separator, names, MOST_COLUMNS);
    while (count && !span_length(names[count - 1]))
        count--;
    column_map columns = columns_begin(file->options.colour_by);
    for (size_t i = 0; i < count; i++)
        columns_add(&columns, names[i]);
    return columns;
}

/* NumPy writes its header as a comment. */
static span uncommented(span line)
{
    while (line.at < line.end && (*line.at == '#' || *line.at == '%'))
        line.at++;
    return line;
}

/* A colour starts with '#' too, and so does a spreadsheet's error, such as #N/A or #DIV/0!. */
static bool is_comment(span line)
{
    if (*line.at != '#') return *line.at == '%';
    span word = {line.at, line.at};
    colour paint;
    while (word.end < line.end && !is_gap(*word.end) && !strchr(",;|\"", *word.end))
        word.end++;
    return !colour_read(word, &paint) &&
           !span_among(word, "#N/A #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL!");
}

/* Spreadsheets save an empty row as its separators. */
static bool is_ignored(span line)
{
    while (line.at < line.end && (is_gap(*line.at) || strchr(",;|\"", *line.at)))
        line.at++;
    return line.at == line.end || is_comment(line);
}

static bool is_data(span line, char separator)
{
    span fields[MOST_COLUMNS];
    size_t count = span_split(line, separator, fields, MOST_COLUMNS), numbers = 0;
    double number;
    for (size_t i = 0; i < count; i++)
        numbers += span_number(fields[i], &number);
    /* A title has spaces, and may have a few numbers too. */
    return numbers >= 2 + (count > 2) && (separator != ' ' || 2 * numbers > count);
}

/* The separator under which a line is data, or 0. */
static char data_separator(span line)
{
    const char *separator = separators;
    while (*separator && !is_data(line, *separator))
        separator++;
    return *separator;
}

static void name_columns(particle_file *file, const span *titles, size_t title_count, span row)
{
    char separator = file->form.separator;
    int width = columns_of(file, row, separator).count;
    file->columns = columns_begin(file->options.colour_by);
    if (file->options.columns) {
        columns_add_list(&file->columns, file->options.columns);
        columns_check(file, row.at);
        return;
    }
    for (size_t i = title_count; i-- > 0;) {
        column_map named = columns_of(file, uncommented(titles[i]), separator);
        /* Names that we do not know still show that the usual order would be a guess. */
        if (!columns_have_position(&named) && (named.count != width || is_ignored(titles[i])))
            continue;
        file->columns = named;
        columns_check(file, titles[i].at);
        return;
    }
    const char *usual = columns_usual((size_t)width);
    if (!usual)
        reader_fail(file, row.at, "a table of %d columns needs a header, or --columns", width);
    columns_add_list(&file->columns, usual ? usual : "");
    columns_check(file, row.at);
}

/* A header that names the position settles the separator, so that a bad first row is reported. */
static char header_separator(const particle_file *file, span line)
{
    const char *separator = separators;
    for (; *separator; separator++) {
        column_map named = columns_of(file, line, *separator);
        if (columns_have_position(&named)) break;
    }
    return *separator;
}

/* The cell that labels a row as a spreadsheet's summary of the others, or an empty span. */
static span summary_label(span row, char separator)
{
    span fields[MOST_COLUMNS];
    size_t count = span_split(row, separator, fields, MOST_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        span label = fields[i];
        label.end -= span_length(label) && label.end[-1] == ':';
        if (span_among(label, totals) || span_among(label, statistics) ||
            span_equals(label, span_of("grand total")))
            return label;
    }
    return span_of("");
}

/* Ends the text before a last row of totals. Any other summary may be a particle of that name, or
 * the last of several. */
static void drop_totals(particle_file *file, span first_row)
{
    for (const char *end = file->text.end; end > first_row.end;) {
        const char *cut = memrchr(first_row.end, file->newline, (size_t)(end - first_row.end));
        span row = {cut + 1, end};
        end = cut;
        if (is_ignored(row)) continue;
        span label = summary_label(row, file->form.separator);
        if (!span_length(label)) return;
        if (!span_among(label, totals) ||
            memmem(first_row.at, (size_t)(row.at - first_row.at), label.at, span_length(label))) {
            reader_fail(file, row.at,
                        "\"%s\" may be a summary of other rows, or a particle; delete such rows, "
                        "or give them another name",
                        span_show(label).text);
            return;
        }
        file->text.end = file->rest.end = row.at;
    }
}

/* Leaves `rest` at the first row. */
static void read_top(particle_file *file)
{
    span titles[MOST_TITLE_LINES];
    char settled = 0;
    for (size_t count = 0; count < MOST_TITLE_LINES && file->rest.at < file->rest.end; count++) {
        span line = titles[count] = reader_line(file);
        if (is_ignored(line)) continue;
        char named = header_separator(file, line), separator = settled;
        if (named && (named != ' ' || !settled)) {
            settled = named;
            continue;
        }
        if (!separator || separator == ' ') separator = data_separator(line);
        if (!separator && settled) separator = settled;
        if (!separator) continue;
        file->form = (row_form){separator, false, span_split};
        file->rest.at = line.at;
        name_columns(file, titles, count, line);
        if (!file->status) drop_totals(file, line);
        return;
    }
    if (settled) reader_fail(file, nullptr, "the table has a header but no rows");
    reader_unknown_format(file);
}

static bool same_frame(particle_file *file, span row, span *frame)
{
    int column = file->columns.of[ROLE_FRAME];
    span fields[MOST_COLUMNS];
    if (column == NO_COLUMN ||
        span_split(row, file->form.separator, fields, (size_t)column + 1) <= (size_t)column)
        return true;
    if (!frame->at) *frame = fields[column];
    double before, now;
    if (span_number(*frame, &before) && span_number(fields[column], &now) && now < before)
        reader_fail(file, row.at, "frame %g comes after frame %g; sort the rows by frame", now,
                    before);
    return span_equals(*frame, fields[column]);
}

static void locate(particle_file *file)
{
    if (!file->located) read_top(file);
    span frame = {};
    while (file->rest.at < file->rest.end) {
        span row = reader_line(file);
        if (is_ignored(row)) continue;
        if (!same_frame(file, row, &frame)) {
            file->rest.at = row.at;
            return;
        }
        reader_add(file, &file->rows, row.at);
    }
}

const particle_format csv_format = {"CSV", locate, rows_read};

#include "formats/table_read.h"

#include "base/file.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 256, MOST_TITLE_LINES = 200, MOST_HEADING = 64 };

void table_fail(table *t, const char *format, ...)
{
    if (t->status) return;
    t->status = LF_ERR_INPUT;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->err.message, sizeof t->err.message, format, arguments);
    va_end(arguments);
    error_prefix(&t->err, t->line ? "%s:%zu" : "%s", t->path, t->line);
}

/* Copies what comes before any of `ends`, less what is mere spelling, and steps past it. */
static span squeeze(span *text, const char *ends, char word[MOST_HEADING])
{
    size_t length = 0;
    for (; text->at < text->end && !strchr(ends, *text->at); text->at++)
        if (length < MOST_HEADING && !strchr(" _-^#", *text->at)) word[length++] = *text->at;
    text->at += text->at < text->end;
    return (span){word, word + length};
}

static bool is_heading_of(span heading, const table_column *column)
{
    char word[MOST_HEADING], title[MOST_HEADING];
    span name = squeeze(&heading, "([", word), own = span_of(column->title);
    return span_equals(name, squeeze(&own, "", title)) || span_among(name, column->names);
}

/* Gives the first required column that these headings lack, or nullptr, and counts those they have.
 */
static const table_column *find_columns(table *t, const span *headings, size_t *found)
{
    const table_column *missing = nullptr;
    *found = 0;
    for (size_t c = t->column_count; c--;) {
        t->places[c] = -1;
        for (size_t i = t->width; i--;)
            if (is_heading_of(headings[i], &t->columns[c])) t->places[c] = (int)i;
        *found += t->places[c] >= 0;
        if (t->places[c] < 0 && t->columns[c].required) missing = &t->columns[c];
    }
    return missing;
}

static void check_headings(table *t, const span *headings)
{
    for (size_t c = 0; c < t->column_count; c++) {
        const table_column *column = &t->columns[c];
        for (size_t i = 0; i < t->width; i++) {
            if (!is_heading_of(headings[i], column)) continue;
            if ((int)i != t->places[c])
                table_fail(t, "the columns \"%s\" and \"%s\" both give the %s; remove one",
                           span_show(headings[t->places[c]]).text, span_show(headings[i]).text,
                           column->title);
            char word[MOST_HEADING];
            span rest = headings[i], units = span_of(column->units ? column->units : "");
            squeeze(&rest, "([", word);
            span unit = squeeze(&rest, ")]", word);
            if (column->units && span_length(unit) && !span_among(unit, column->units))
                table_fail(t, "the column \"%s\" must be in %s", span_show(headings[i]).text,
                           span_show(span_cut(&units, ' ')).text);
        }
    }
}

static span next_line(table *t)
{
    t->line++;
    return span_cut(&t->rest, t->newline);
}

static void find_header(table *t)
{
    const table_column *lacking = t->columns;
    size_t most_found = 0, likeliest_line = 0;
    while (t->rest.at < t->rest.end && t->line < MOST_TITLE_LINES) {
        span line = next_line(t), headings[MOST_FIELDS];
        /* A comma comes late because it may be a decimal point. */
        for (const char *separator = "\t;,| "; *separator; separator++) {
            size_t found;
            t->separator = *separator;
            t->width = span_split(line, *separator, headings, MOST_FIELDS);
            while (t->width && !span_length(headings[t->width - 1]))
                t->width--;
            const table_column *missing = find_columns(t, headings, &found);
            if (!missing) {
                check_headings(t, headings);
                return;
            }
            if (found <= most_found) continue;
            most_found = found;
            lacking = missing;
            likeliest_line = t->line;
        }
    }
    t->line = likeliest_line;
    table_fail(t, "needs a header with a column \"%s\"", lacking->title);
}

void table_open(table *t, const char *path, const table_column *columns, size_t count)
{
    size_t size;
    *t = (table){.path = path, .columns = columns, .column_count = count};
    t->status = file_read(path, &t->text, &size, &t->err);
    if (t->status) return;
    t->rest = (span){t->text, t->text + size};
    if (span_starts(t->rest, "\xef\xbb\xbf")) t->rest.at += 3;
    t->newline = memchr(t->text, '\n', size) ? '\n' : '\r';
    if (memchr(t->text, 0, size))
        table_fail(t, "is binary or UTF-16; save it as CSV or TSV in UTF-8");
    else
        find_header(t);
}

static bool is_unclosed(span last, span line)
{
    return last.at > line.at && last.at[-1] == '"' &&
           !memchr(last.end, '"', (size_t)(line.end - last.end));
}

bool table_next(table *t)
{
    while (!t->status && t->rest.at < t->rest.end) {
        span line = next_line(t), fields[MOST_FIELDS];
        size_t count = span_split(line, t->separator, fields, MOST_FIELDS);
        bool unclosed = count && is_unclosed(fields[count - 1], line);
        while (count && !span_length(fields[count - 1]))
            count--;
        if (!count || span_starts(span_trim(line), "# ")) continue;
        if (unclosed) table_fail(t, "a quote is not closed; a cell cannot hold a line break");
        if (count > t->width)
            table_fail(t, "has %zu cells, but the header has %zu", count, t->width);
        for (size_t c = 0; c < t->column_count; c++) {
            bool given = (size_t)t->places[c] < count &&
                         !span_among(fields[t->places[c]], "n/a na nan #n/a");
            t->cells[c] = given ? fields[t->places[c]] : span_of("");
        }
        return !t->status;
    }
    t->line = 0;
    return false;
}

double table_number(table *t, size_t column)
{
    double number;
    const char *title = t->columns[column].title;
    if (span_number(t->cells[column], &number) && isfinite(number)) return number;
    if (table_has(t, column))
        table_fail(t, "%s: must be a number, not \"%s\"", title, span_show(t->cells[column]).text);
    else
        table_fail(t, "%s: needs a number", title);
    return 0;
}

void table_copy(table *t, size_t column, char *text, size_t size)
{
    span cell = t->cells[column];
    if (!span_length(cell) || span_length(cell) >= size)
        table_fail(t, "%s: needs 1 to %zu characters", t->columns[column].title, size - 1);
    snprintf(text, size, "%.*s", t->status ? 0 : (int)span_length(cell), cell.at);
}

lf_status table_close(table *t, lf_error *err)
{
    free(t->text);
    return t->status ? FAIL(err, t->status, "%s", t->err.message) : LF_OK;
}

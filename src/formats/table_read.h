/* Tables of text whose header names the columns, as BIDS and spreadsheets write them. The first
 * fault ends the reading, and table_close reports it with its file and line. */
#ifndef FORMATS_TABLE_READ_H
#define FORMATS_TABLE_READ_H

#include "base/error.h"
#include "formats/span.h"

enum { TABLE_MOST_COLUMNS = 12 };

/* Both lists are parted by spaces. A heading's case, spaces, underscores and hyphens do not count.
 */
typedef struct table_column {
    const char *title; /* For messages. It is a name too. */
    const char *names;
    const char *units; /* That a heading may give in brackets. nullptr allows any. */
    bool required;
} table_column;

typedef struct table {
    const char *path;
    const table_column *columns;
    size_t column_count;
    char *text;
    span rest;
    char newline, separator;
    size_t line, width;
    int places[TABLE_MOST_COLUMNS]; /* Of each column in a row, or -1. */
    span cells[TABLE_MOST_COLUMNS]; /* Of this row. Empty if absent or "n/a". */
    lf_status status;
    lf_error err;
} table;

void table_open(table *t, const char *path, const table_column *columns, size_t count);

/* Steps to the next row that holds anything. */
bool table_next(table *t);

static inline bool table_has(const table *t, size_t column)
{
    return span_length(t->cells[column]);
}

/* A cell that must hold a finite number. */
double table_number(table *t, size_t column);
/* A cell that must hold some text, which must fit. */
void table_copy(table *t, size_t column, char *text, size_t size);

/* Blames this line, or the file if `line` is 0, as it is after the last row. */
PRINTF_LIKE(2) void table_fail(table *t, const char *format, ...);

lf_status table_close(table *t, lf_error *err);

#endif

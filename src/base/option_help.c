/* The text of --help. */
#include "base/option.h"

#include <string.h>

enum { INDENT = 30, WIDTH = 100 };

static void print_wrapped(const char *text, int column, FILE *out)
{
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < INDENT ? INDENT - column : 1, "", length, text);
        text += length;
    }
    fputc('\n', out);
}

static void print_row(const option *row, FILE *out)
{
    int column = row->letter ? fprintf(out, "  -%c, ", row->letter) : fprintf(out, "      ");
    column += fprintf(out, "--%s", row->flag);
    if (row->argument) column += fprintf(out, row->bare ? " [%s]" : " %s", row->argument);

    char choices[400] = "", fallback[40] = "", text[800];
    if (row->choices) option_list_choices(row, choices, sizeof choices);
    if (row->fallback) snprintf(fallback, sizeof fallback, "(default %s)", row->fallback);
    bool listed = row->choices && !row->bare;
    snprintf(text, sizeof text, "%s%s%s %s %s%s%s", row->help, listed ? ": " : "",
             listed ? choices : "", fallback, row->key ? "[" : "", row->key ? row->key : "",
             row->key ? "]" : "");
    print_wrapped(text, column, out);
}

void option_print_help(const option_table *table, unsigned variants, FILE *out)
{
    for (const option *row = table->rows; row < table->rows + table->count; row++)
        if (row->flag && row->help && row->variants == variants) print_row(row, out);
}

#include "place/generate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Restates where `at` lies in the kernel's own files, so that the compiler's messages point there.
 */
static void put_line_mark(FILE *out, const char *text, const char *at)
{
    const char *name = "\"kernel\"\n";
    long line = 1;
    for (const char *p = text; p < at; p++) {
        line += *p == '\n';
        if (strncmp(p, "#line ", 6) != 0) continue;
        char *end;
        line = strtol(p + 6, &end, 10) - 1;
        name = end + 1;
    }
    fprintf(out, "\n#line %ld %.*s\n", line, (int)strcspn(name, "\n"), name);
}

static void put_definitions(FILE *out, const signature *sig, group_shape groups)
{
    const kernel_argument *first = sig->arguments, *end = first + sig->count;
    fprintf(out, "#define KERNEL_NAME %s\n#define GROUP_SIZE %u\n#define GROUPS_PER_UNIT %u\n",
            sig->name, groups.size, groups.per_unit);
    fputs("#define ARGUMENTS(X)", out);
    for (const kernel_argument *a = first; a < end; a++)
        fprintf(out, " \\\n    X(%s, %s, %s, %d)", argument_kind_names[a->kind], a->type, a->name,
                a->setting);
    fputs("\n#define TALLIES(X)", out);
    for (const kernel_argument *a = first; a < end; a++)
        if (a->kind == ARGUMENT_TALLY) fprintf(out, " X(%s)", a->name);
    fputs("\n", out);
}

static void put_part(FILE *out, const char *text, size_t from, size_t to)
{
    put_line_mark(out, text, text + from);
    fwrite(text + from, 1, to - from, out);
}

char *generate_program(const char *text, const signature *sig, const kernel_frame *frame,
                       group_shape groups)
{
    char *program = NULL;
    size_t size;
    FILE *out = open_memstream(&program, &size);
    if (!out) return NULL;
    put_definitions(out, sig, groups);
    fputs(frame->prelude, out);
    put_part(out, text, 0, sig->first_function);
    fputs(frame->head, out);
    put_part(out, text, sig->first_function, sig->start);
    fprintf(out, "FUNCTION void %s(CONTEXT, %s)", sig->name, sig->stepped ? "LANES" : "ulong ITEM");
    put_part(out, text, sig->end, strlen(text));
    fputs(frame->entry, out);
    bool failed = ferror(out);
    if (!fclose(out) && !failed) return program;
    free(program);
    return NULL;
}

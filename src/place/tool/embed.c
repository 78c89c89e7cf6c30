/* Runs during the build. It reads a file with its "quoted" includes pasted in, and writes
 *
 *   embed text   ROOT FILE OUT NAME    that text, as the C string NAME
 *   embed cpu    ROOT FILE OUT         the kernel's program for the CPU
 *   embed kernel ROOT FILE OUT NAME    the kernel_source NAME, which joins the two */
#include "base/file.h"
#include "place/text/generate.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void die(const char *message)
{
    fprintf(stderr, "embed: %s\n", message);
    exit(EXIT_FAILURE);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as our own includes. */
static void paste(FILE *out, const char *root, const char *name)
{
    char path[PATH_MAX], included[256], *text;
    lf_error err;
    snprintf(path, sizeof path, "%s/%s", root, name);
    if (file_read(path, &text, nullptr, &err)) die(err.message);
    fprintf(out, "#line 1 \"%s\"\n", name);
    int number = 1;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && (rest || *line); number++) {
        if (sscanf(line, "#include \"%255[^\"]", included) != 1) {
            fprintf(out, "%s\n", line);
            continue;
        }
        paste(out, root, included);
        fprintf(out, "#line %d \"%s\"\n", number + 1, name);
    }
    free(text);
}

static void put_string(FILE *out, const char *text)
{
    fputs("\"", out);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\\n\"\n\"", out);
        else
            fprintf(out, strchr("\\\"?", *text) ? "\\%c" : "%c", *text);
    }
    fputs("\"", out);
}

static void put_cpu_program(FILE *out, const char *text)
{
    static const kernel_frame frame = {
        "#include \"device/prelude/cpu.h\"\n", "#include \"place/prelude/cpu_head.h\"\n",
        "#include \"place/prelude/cpu_tally.h\"\n", "#include \"place/prelude/cpu_words.h\"\n",
        "#include \"place/prelude/cpu_entry.h\"\n"};
    signature sig;
    split stages;
    lf_error err;
    if (signature_read(text, false, &sig, &err)) die(err.message);
    split_plan(&sig, &stages);
    recipe r = {.placement.of[KNOB_ITEMS].way = stages.scanned ? CPU_ITEMS : 1, .doubles = true};
    char *program = generate_program(&sig, &stages, &frame, &r);
    split_free(&stages);
    signature_free(&sig);
    if (!program) die("out of memory");
    fputs(program, out);
    free(program);
}

int main(int argc, char **argv)
{
    if (argc < 5 || (argc < 6 && strcmp(argv[1], "cpu") != 0)) die("too few arguments");
    const char *mode = argv[1], *name = argv[5];
    char *text;
    size_t size;
    FILE *pasted = open_memstream(&text, &size);
    if (!pasted) die("out of memory");
    paste(pasted, argv[2], argv[3]);
    fclose(pasted);

    file_draft draft;
    lf_error err;
    if (file_open(argv[4], &draft, &err)) die(err.message);
    if (!strcmp(mode, "cpu")) {
        put_cpu_program(draft.stream, text);
    } else if (!strcmp(mode, "text")) {
        fprintf(draft.stream, "const char %s[] =\n", name);
        put_string(draft.stream, text);
        fputs(";\n", draft.stream);
    } else {
        fprintf(draft.stream, "#include \"place/source.h\"\nDEFINE_KERNEL(%s,\n", name);
        put_string(draft.stream, text);
        fputs(");\n", draft.stream);
    }
    free(text);
    if (file_commit(&draft, &err)) die(err.message);
    return 0;
}

#include "place/text/library.h"

#include "place/text/foreign.h"

#include <string.h>

/* Plain structs, because only those mean the same to all three compilers. */
static void put_vector(FILE *out, lf_scalar scalar, int width)
{
    const char *number = scalar_names[scalar];
    char name[16];
    snprintf(name, sizeof name, "%s%d", number, width);
    fprintf(out, "#undef %1$s\n#define %1$s plain_%1$s\n#define make_%1$s plain_make_%1$s\n", name);
    fprintf(out, "typedef struct %s {", name);
    for (int i = 0; i < width; i++)
        fprintf(out, " %s %s;", number, type_vector_member(width, i));
    fprintf(out, " } %1$s;\nFUNCTION %1$s make_%1$s(", name);
    for (int i = 0; i < width; i++)
        fprintf(out, "%s%s %s", i ? ", " : "", number, type_vector_member(width, i));
    fprintf(out, ") { %s made = {", name);
    for (int i = 0; i < width; i++)
        fprintf(out, "%s%s", i ? ", " : "", type_vector_member(width, i));
    fputs("}; return made; }\n", out);
}

static void put_vector_once(FILE *out, token word, unsigned done[LF_FLOAT64 + 1])
{
    if (word.length > 5 && !strncmp(word.start, "make_", 5)) word.start += 5, word.length -= 5;
    lf_scalar scalar;
    int width = type_vector_width(&word, &scalar);
    if (!width || done[scalar] >> width & 1) return;
    done[scalar] |= 1u << width;
    put_vector(out, scalar, width);
}

static void put_real_function(const writer *w, const token *name)
{
    static const char *const sums[] = {"a", "(a) + (b)", "(a) + (b) + (c)"};
    int count = foreign_real_arguments(w->sig, name);
    if (!count) return;
    fprintf(w->out, "#undef real_%.*s\n", SPELT(name));
    fprintf(w->out, "#define real_%.*s(%.*s) %.*s(", SPELT(name), 3 * count - 2, "a, b, c",
            SPELT(name));
    for (int i = 0; i < count; i++)
        fprintf(w->out, "%s(REAL_TYPE(%s))(%c)", i ? ", " : "", sums[count - 1], 'a' + i);
    fputs(")\n", w->out);
}

void write_library(const writer *w)
{
    unsigned done[LF_FLOAT64 + 1] = {};
    for (const token *t = w->sig->tokens; t->kind != TOKEN_END; t++) {
        token word = *t;
        do {
            put_vector_once(w->out, word, done);
            put_real_function(w, &word);
        } while (t->kind == TOKEN_DIRECTIVE && token_next_within(t, &word));
    }
}

#include "place/emit_text.h"

#include <stdlib.h>
#include <string.h>

bool emit_is_users(const token *t)
{
    return strncmp(t->file, "\"place/prelude/", 15) != 0 &&
           strncmp(t->file, "\"device/prelude/", 16) != 0;
}

bool emit_is_directive(const token *t, const char *names)
{
    token name = *t;
    return t->kind == TOKEN_DIRECTIVE && token_next_within(t, &name) && token_among(&name, names);
}

token emit_subject(const token *directive)
{
    token word = *directive;
    token_next_within(directive, &word);
    if (!token_next_within(directive, &word)) word.length = 0;
    return word;
}

const char *emit_gap(const token *t)
{
    return t[-1].start + t[-1].length;
}

void emit_copy(FILE *out, const token *t, const token *end)
{
    if (t < end) fwrite(emit_gap(t), 1, (size_t)(emit_gap(end) - emit_gap(t)), out);
}

static const char first_mark[] = "#line 1 \"place/prelude/\"\n";

static char *run_pass(emit_pass *pass, const char *text, const emit_compiler *compiler, bool last)
{
    char *result = nullptr;
    size_t size;
    token *all = tokens_read(text);
    FILE *out = all ? open_memstream(&result, &size) : nullptr;
    if (out && !last) fputs(first_mark, out);
    bool good = out && pass(out, all + 1, compiler) && !ferror(out);
    if (out && fclose(out)) good = false;
    free(all);
    if (good) return result;
    free(result);
    return nullptr;
}

char *emit_tidy(const char *program, const emit_compiler *compiler)
{
    static emit_pass *const passes[] = {emit_expand, emit_fold, emit_prune, emit_format};
    char *text;
    if (asprintf(&text, "%s%s", first_mark, program) < 0) return nullptr;
    for (size_t i = 0; text && i < COUNT(passes); i++) {
        char *before = text;
        text = run_pass(passes[i], before, compiler, i + 1 == COUNT(passes));
        free(before);
    }
    return text;
}

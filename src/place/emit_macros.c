#include "place/emit_macros.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 16, MOST_ROUNDS = 32 };

static const char better_named[] = "FUNCTION UNUSED CONTEXT ctx LEN KEEP_ROLLED ABREAST WIDTH_OF "
                                   "THREAD_IN_GROUP GROUP GROUPS min max abs";

typedef struct expansion {
    const macros *known;
    bool everything;
    FILE *out;
} expansion;

typedef struct call {
    const token *directive;
    token head_end; /* The token of the #define after which its body starts. */
    token parameters[MOST_PARAMETERS];
    const token *before[MOST_PARAMETERS + 1]; /* The bracket or comma before each argument. */
    size_t count;
    const token *end;
} call;

const macro *macros_find(const macros *known, const token *name)
{
    for (size_t i = known->count; name->kind == TOKEN_WORD && i--;)
        if (token_same(&known->list[i].name, name)) return &known->list[i];
    return nullptr;
}

/* Those of THIS tally change from one tally to the next, so their names would mislead. */
static bool keeps_its_name(const macro *m)
{
    token body = m->name;
    bool is_number = token_next_within(m->directive, &body) && body.kind == TOKEN_NUMBER;
    return token_among(&m->name, better_named) ||
           (is_number && strncmp(m->name.start, "THIS", 4) != 0);
}

static bool read_arguments(const token *bracket, call *c)
{
    while (token_next_within(c->directive, &c->head_end) && !token_is(&c->head_end, ")"))
        if (c->head_end.kind == TOKEN_WORD && c->count < MOST_PARAMETERS)
            c->parameters[c->count++] = c->head_end;
    if (!token_is(bracket, "(")) return false;
    c->end = token_skip(bracket);
    size_t given = 0;
    for (const token *t = bracket; t < c->end; t = t == bracket ? t + 1 : token_skip(t))
        if ((t == bracket || token_among(t, ", )")) && given <= MOST_PARAMETERS)
            c->before[given++] = t;
    return given == c->count + 1 || !c->count;
}

static bool read_call(const expansion *e, const token *t, call *c)
{
    const macro *m = macros_find(e->known, t);
    if (!m || !m->certain || !emit_is_directive(m->directive, "define")) return false;
    if (!e->everything && keeps_its_name(m)) return false;
    *c = (call){.directive = m->directive, .head_end = m->name, .end = t + 1};
    return m->name.start[m->name.length] != '(' || read_arguments(t + 1, c);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as calls are nested in our own preludes. */

static bool put_word(const expansion *e, const call *c, const token *word, bool pasted)
{
    size_t i = 0;
    while (i < c->count && !token_same(word, &c->parameters[i]))
        i++;
    if (i == c->count) return fprintf(e->out, "%.*s", SPELT(word)) >= 0;
    const token *first = c->before[i] + 1, *end = c->before[i + 1];
    if (first == end) return true;
    char *text = pasted ? strndup(first->start, (size_t)(emit_gap(end) - first->start))
                        : macros_expand(e->known, first->start, emit_gap(end), e->everything);
    bool good = text && fputs(text, e->out) >= 0;
    free(text);
    return good;
}

static bool put_body(const expansion *e, const call *c)
{
    bool good = true, glued = false;
    const char *last_end = nullptr;
    for (token t = c->head_end; good && token_next_within(c->directive, &t);) {
        token next = t;
        bool pasted = glued || (token_next_within(c->directive, &next) && token_is(&next, "##"));
        bool spaced = !glued && last_end && t.start > last_end;
        if ((glued = token_is(&t, "##"))) continue;
        if (spaced) fputc(' ', e->out);
        good = put_word(e, c, &t, pasted);
        last_end = t.start + t.length;
    }
    return good;
}

static bool put_round(const expansion *e, const char *text, const token *t)
{
    bool good = true;
    for (call c; good && t->kind != TOKEN_END; t++) {
        if (!read_call(e, t, &c)) continue;
        fwrite(text, 1, (size_t)(t->start - text), e->out);
        good = put_body(e, &c);
        text = emit_gap(c.end);
        t = c.end - 1;
    }
    return good && fputs(text, e->out) >= 0;
}

static char *expand_once(const macros *known, const char *text, bool everything)
{
    char *result = nullptr;
    size_t size;
    token *all = tokens_read(text);
    expansion e = {known, everything, all ? open_memstream(&result, &size) : nullptr};
    bool good = e.out && put_round(&e, text, all);
    if (e.out && fclose(e.out)) good = false;
    free(all);
    if (good) return result;
    free(result);
    return nullptr;
}

/* In rounds over the whole text, since a macro may give the name of one whose arguments follow. */
char *macros_expand(const macros *known, const char *start, const char *end, bool everything)
{
    char *text = strndup(start, (size_t)(end - start));
    bool changed = true;
    for (int round = 0; text && changed && round < MOST_ROUNDS; round++) {
        char *before = text;
        text = expand_once(known, before, everything);
        changed = text && strcmp(text, before) != 0;
        free(before);
    }
    return text;
}

/* NOLINTEND(misc-no-recursion) */

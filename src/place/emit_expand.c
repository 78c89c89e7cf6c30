/* The first pass: settles each #if that does not depend on the compiler, and expands the engine's
 * code. Every #define stays, for the user's text and for what is left unexpanded. */
#include "place/emit_macros.h"

#include <stdlib.h>
#include <string.h>

typedef enum branch {
    BRANCH_OPEN, /* Left to the compiler, with its directives. */
    /* That too. If the engine's code is under one, the program compiles only if it is taken. */
    BRANCH_USERS,
    BRANCH_TAKEN,
    BRANCH_WAITING, /* For its #else. */
    BRANCH_DEAD,
} branch;

typedef struct reader {
    FILE *out;
    macros known;
    branch *branches;
    size_t depth;
    bool failed;
} reader;

static bool is_within(const reader *r, branch kind)
{
    for (size_t i = 0; i < r->depth; i++)
        if (r->branches[i] == kind) return true;
    return false;
}

static bool is_live(const reader *r)
{
    return !is_within(r, BRANCH_WAITING) && !is_within(r, BRANCH_DEAD);
}

static long is_defined(const reader *r, const token *name)
{
    const macro *m = macros_find(&r->known, name);
    if (m) return m->certain ? emit_is_directive(m->directive, "define") : EMIT_UNKNOWN;
    return !strncmp(name->start, "__", 2) || !strncmp(name->start, "cl_", 3) ? EMIT_UNKNOWN : 0;
}

static long value_of_if(reader *r, const char *start, const char *end)
{
    char *text = macros_expand(&r->known, start, end, true);
    token *all = text ? tokens_read(text) : nullptr;
    const token *last = all;
    while (last && last->kind != TOKEN_END)
        last++;
    long value = all ? emit_value(all, all, last) : EMIT_UNKNOWN;
    r->failed |= !all;
    free(all);
    free(text);
    return value;
}

static bool has_elif(const token *t)
{
    for (int depth = 0; t->kind != TOKEN_END; t++) {
        depth += emit_is_directive(t, "if ifdef ifndef") - emit_is_directive(t, "endif");
        if (!depth) break;
        if (depth == 1 && emit_is_directive(t, "elif")) return true;
    }
    return false;
}

static branch decide(reader *r, const token *t)
{
    token subject = emit_subject(t);
    if (!is_live(r)) return BRANCH_DEAD;
    /* The generator puts that one test among the user's text. */
    if (emit_is_users(t) && !token_is(&subject, "IS_SPLIT")) return BRANCH_USERS;
    if (has_elif(t)) return BRANCH_OPEN;
    long value = emit_is_directive(t, "if") ? value_of_if(r, subject.start, t->start + t->length)
                                            : is_defined(r, &subject);
    if (value == EMIT_UNKNOWN) return BRANCH_OPEN;
    return !value == emit_is_directive(t, "ifndef") ? BRANCH_TAKEN : BRANCH_WAITING;
}

static bool stays(branch b)
{
    return b == BRANCH_OPEN || b == BRANCH_USERS;
}

/* Gives whether the directive stays. */
static bool obey(reader *r, const token *t)
{
    if (emit_is_directive(t, "if ifdef ifndef")) {
        branch opened = decide(r, t);
        r->branches[r->depth++] = opened;
        return stays(opened);
    }
    if (r->depth && emit_is_directive(t, "endif")) return stays(r->branches[--r->depth]);
    if (r->depth && emit_is_directive(t, "else")) {
        branch *now = &r->branches[r->depth - 1];
        if (!stays(*now)) *now = *now == BRANCH_WAITING ? BRANCH_TAKEN : BRANCH_DEAD;
        return stays(*now);
    }
    if (is_live(r) && !emit_is_users(t) && emit_is_directive(t, "define undef"))
        r->known.list[r->known.count++] = (macro){t, emit_subject(t), !is_within(r, BRANCH_OPEN)};
    return is_live(r) || emit_is_directive(t, "line");
}

static void put_code(reader *r, const token *t, const token *end)
{
    if (emit_is_users(t)) {
        emit_copy(r->out, t, end);
        return;
    }
    char *text = macros_expand(&r->known, emit_gap(t), emit_gap(end), false);
    if (text) fputs(text, r->out);
    r->failed |= !text;
    free(text);
}

static void put_all(reader *r, const token *t)
{
    for (const token *end; !r->failed && t->kind != TOKEN_END; t = end) {
        end = t + 1;
        if (t->kind == TOKEN_DIRECTIVE) {
            if (obey(r, t)) emit_copy(r->out, t, end);
            continue;
        }
        while (end->kind != TOKEN_END && end->kind != TOKEN_DIRECTIVE)
            end++;
        if (is_live(r)) put_code(r, t, end);
    }
}

bool emit_expand(FILE *out, const token *all, const emit_compiler *)
{
    size_t room = 1;
    for (const token *t = all; t->kind != TOKEN_END; t++)
        room += t->kind == TOKEN_DIRECTIVE;
    reader r = {.out = out,
                .known.list = calloc(room, sizeof *r.known.list),
                .branches = calloc(room, sizeof *r.branches)};
    r.failed = !r.known.list || !r.branches;
    put_all(&r, all);
    free(r.known.list);
    free(r.branches);
    return !r.failed;
}

/* The second pass: of an `if` or a `?:` whose condition is constant, only the branch that runs is
 * kept. */
#include "place/emit_text.h"

typedef struct folder {
    FILE *out;
    const token *all;
} folder;

/* NOLINTBEGIN(misc-no-recursion): as deep as statements are nested in our own preludes. */

static void fold(const folder *f, const token *t, const token *end, int depth);

static bool is_bare_return(const token *semicolon)
{
    return token_is(semicolon - 1, "return") && token_among(semicolon - 2, "; { }");
}

/* These give where to go on, or nullptr if the text stays. */
static const token *fold_if(const folder *f, const token *t, const token *end, int depth)
{
    const token *body = token_skip(t + 1), *body_end = token_past_statement(body, end);
    const token *last = token_past_statement(t, end);
    long value = emit_value(f->all, t + 1, body);
    if (value == EMIT_UNKNOWN) return nullptr;
    bool ends_function = value && depth == 1 && token_among(t - 1, "; { }") &&
                         token_is(body, "{") && is_bare_return(body_end - 2);
    if (ends_function) {
        fold(f, body + 1, body_end - 3, depth);
        return end;
    }
    if (value)
        fold(f, body, body_end, depth + 1);
    else if (last > body_end)
        fold(f, body_end + 1, last, depth + 1);
    else
        fputs(";", f->out);
    return last;
}

static const token *next_among(const token *t, const token *end, const char *signs)
{
    while (t < end && !token_among(t, signs))
        t = token_skip(t);
    return t;
}

static const token *fold_choice(const folder *f, const token *t, const token *end, int depth)
{
    const token *question = next_among(t, end, "? , ; )");
    long value = token_is(question, "?") ? emit_value(f->all, t, question) : EMIT_UNKNOWN;
    if (value == EMIT_UNKNOWN) return nullptr;
    const token *colon = next_among(question + 1, end, "? :"),
                *last = next_among(colon, end, ", ; )");
    if (!token_is(colon, ":")) return nullptr;
    fold(f, (value ? question : colon) + 1, value ? colon : last, depth);
    return last;
}

/* The `do { ... } while (0);` that made a macro one statement. */
static const token *fold_do(const folder *f, const token *t, const token *end, int depth)
{
    const token *loop = token_skip(t + 1);
    if (!token_is(t + 1, "{") || emit_value(f->all, loop + 1, token_skip(loop + 1))) return nullptr;
    for (const token *inner = t; inner < loop; inner++)
        if (token_among(inner, "break continue")) return nullptr;
    fold(f, t + 1, loop, depth + 1);
    return token_past_statement(t, end);
}

static void fold(const folder *f, const token *t, const token *end, int depth)
{
    for (const token *next; t < end; t = next) {
        bool ours = !emit_is_users(t);
        next = !ours                       ? nullptr
               : token_is(t, "if")         ? fold_if(f, t, end, depth)
               : token_is(t, "do")         ? fold_do(f, t, end, depth)
               : token_among(t - 1, "= ,") ? fold_choice(f, t, end, depth)
                                           : nullptr;
        if (next) continue;
        emit_copy(f->out, t, t + 1);
        next = t + 1;
        if (!ours || !token_is(t, "{")) continue;
        next = token_skip(t) - 1;
        fold(f, t + 1, next, depth + 1);
    }
}

/* NOLINTEND(misc-no-recursion) */

bool emit_fold(FILE *out, const token *all, const emit_compiler *)
{
    const token *end = all;
    while (end->kind != TOKEN_END)
        end++;
    fold(&(folder){out, all}, all, end, 0);
    return true;
}

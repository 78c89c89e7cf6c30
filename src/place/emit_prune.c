/* The third pass: drops the engine's definitions that neither the entry point nor the user's text
 * can reach. It goes by names alone, so it may keep too much but never too little. */
#include "place/emit_text.h"

#include <stdlib.h>
#include <string.h>

typedef enum item_kind {
    ITEM_NAMED, /* A macro, a type or a variable. */
    ITEM_FUNCTION,
    ITEM_ENUM,
    ITEM_ROOT,
    ITEM_IF,     /* Needed if anything under it is, */
    ITEM_IF_END, /* and so are its #else and #endif. */
    ITEM_MARK,
} item_kind;

typedef struct item {
    item_kind kind;
    const token *start, *end;
    token name;
    struct item *under; /* The nearest #if. */
    bool needed, followed;
} item;

typedef struct items {
    item *first, *end;
} items;

/* Both branches of an #if may close the same brace. */
static const token *past_declaration(const token *t, bool is_function)
{
    for (int depth = 0; t->kind != TOKEN_END; t++) {
        if (emit_is_directive(t, "else"))
            while (t[1].kind != TOKEN_END && !emit_is_directive(t, "endif"))
                t++;
        depth += token_is(t, "{") - token_is(t, "}");
        if (!depth && (token_is(t, ";") || (is_function && token_is(t, "}")))) return t + 1;
    }
    return t;
}

static item read_declaration(const token *start)
{
    item it = {.kind = token_is(start, "enum") ? ITEM_ENUM : ITEM_NAMED, .start = start};
    const token *t = start;
    for (; t->kind != TOKEN_END && !token_among(t, "( [ = ;"); t = token_skip(t)) {
        bool is_attribute = !strncmp(t->start, "__", 2) && token_is(t + 1, "(");
        if (is_attribute)
            t++;
        else if (t->kind == TOKEN_WORD)
            it.name = *t;
    }
    if (token_is(t, "(")) it.kind = token_is(&it.name, "entry") ? ITEM_ROOT : ITEM_FUNCTION;
    it.end = past_declaration(start, token_is(t, "("));
    return it;
}

static item read_item(const token *t)
{
    item it = {.kind = ITEM_ROOT, .start = t, .end = t + 1};
    if (emit_is_directive(t, "line")) {
        it.kind = ITEM_MARK;
    } else if (emit_is_users(t)) {
        while (it.end->kind != TOKEN_END && emit_is_users(it.end))
            it.end++;
    } else if (t->kind != TOKEN_DIRECTIVE) {
        it = read_declaration(t);
    } else if (emit_is_directive(t, "define undef")) {
        it.kind = ITEM_NAMED;
        it.name = emit_subject(t);
    } else if (emit_is_directive(t, "if ifdef ifndef")) {
        it.kind = ITEM_IF;
    } else if (emit_is_directive(t, "elif else endif")) {
        it.kind = ITEM_IF_END;
    }
    return it;
}

static void read_items(const token *t, items *all)
{
    for (item *under = nullptr; t->kind != TOKEN_END; t = all->end++->end) {
        item *it = all->end;
        *it = read_item(t);
        it->under = under;
        it->needed = it->kind == ITEM_ROOT;
        if (it->kind == ITEM_IF) under = it;
        if (it->kind == ITEM_IF_END && under && emit_is_directive(t, "endif")) under = under->under;
    }
}

static bool defines(const item *it, const token *word, bool may_be_called)
{
    for (const token *t = it->start; it->kind == ITEM_ENUM && t < it->end; t++)
        if (token_among(t - 1, "{ ,") && token_same(t, word)) return true;
    bool named = it->kind == ITEM_NAMED || (it->kind == ITEM_FUNCTION && may_be_called);
    return named && it->name.length && token_same(&it->name, word);
}

static void need_name(items all, const token *word, bool may_be_called)
{
    for (item *it = all.first; word->kind == TOKEN_WORD && it < all.end; it++)
        it->needed = it->needed || defines(it, word, may_be_called);
}

static bool is_parameter(const token *directive, const token *word)
{
    token t = emit_subject(directive);
    if (t.start[t.length] != '(') return false;
    while (token_next_within(directive, &t) && !token_is(&t, ")"))
        if (token_same(&t, word)) return true;
    return false;
}

/* A ## can make any name that has its fixed start or its fixed end. */
static void need_pasted(items all, const token *directive, token left, token right)
{
    size_t start = is_parameter(directive, &left) ? 0 : (size_t)left.length;
    size_t end = is_parameter(directive, &right) ? 0 : (size_t)right.length;
    for (item *it = all.first; it < all.end; it++) {
        const token *name = &it->name;
        if (!name->start) continue;
        it->needed |= (size_t)name->length > start + end &&
                      !memcmp(name->start, left.start, start) &&
                      !memcmp(name->start + name->length - end, right.start, end);
    }
}

static void follow_directive(items all, const token *directive)
{
    token before = *directive, last = before;
    for (token t = *directive; token_next_within(directive, &t); before = last, last = t) {
        if (token_is(&last, "##")) need_pasted(all, directive, before, t);
        need_name(all, &t, true);
    }
}

static void follow(items all, item *it)
{
    it->followed = true;
    if (it->under) it->under->needed = true;
    for (const token *t = it->start; t < it->end; t++)
        if (t->kind == TOKEN_DIRECTIVE)
            follow_directive(all, t);
        else
            need_name(all, t, token_among(t + 1, "( <"));
}

static bool is_provided(const item *it, const emit_compiler *compiler)
{
    return it->kind == ITEM_NAMED && it->name.length && token_among(&it->name, compiler->provided);
}

static void find_needed(items all)
{
    for (bool more = true; more;) {
        more = false;
        for (item *it = all.first; it < all.end; it++) {
            if (it->kind == ITEM_IF_END) it->needed = !it->under || it->under->needed;
            if (!it->needed || it->followed) continue;
            follow(all, it);
            more = true;
        }
    }
}

/* The comment on the lines just above `t`, unless it heads a whole file. Otherwise `t` itself. */
static const char *own_comment(const token *t)
{
    const char *comment = t->start;
    for (const char *c = emit_gap(t); c + 3 < t->start; c++)
        if (!strncmp(c, "\n/*", 3)) comment = c + 1;
    bool heads_file = emit_is_directive(t - 1, "line") && t[-1].line == 0;
    return heads_file || memmem(comment, (size_t)(t->start - comment), "\n\n", 2) ? t->start
                                                                                  : comment;
}

static void put_item(FILE *out, const item *it)
{
    if (emit_is_users(it->start - 1)) {
        emit_copy(out, it->start, it->end);
        return;
    }
    const char *start = it->kind == ITEM_MARK ? it->start->start : own_comment(it->start);
    fprintf(out, "\n%.*s", (int)(emit_gap(it->end) - start), start);
}

bool emit_prune(FILE *out, const token *tokens, const emit_compiler *compiler)
{
    size_t room = 1;
    while (tokens[room - 1].kind != TOKEN_END)
        room++;
    items all = {.first = calloc(room, sizeof(item))};
    if (!(all.end = all.first)) return false;
    read_items(tokens, &all);
    find_needed(all);
    for (const item *it = all.first; it < all.end; it++)
        if (it->kind == ITEM_MARK || (it->needed && !is_provided(it, compiler))) put_item(out, it);
    free(all.first);
    return true;
}

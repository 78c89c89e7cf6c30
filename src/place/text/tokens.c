#include "place/text/tokens.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 1 << 30 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

static const char *past_comment(const char *at)
{
    if (at[0] != '/') return at;
    if (at[1] == '/') return at + strcspn(at, "\n");
    if (at[1] != '*') return at;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

static const char *past_blanks(const char *at)
{
    for (const char *before = nullptr; at != before;) {
        before = at;
        at = past_comment(at + strspn(at, " \t\n\f\v"));
        if (at[0] == '\\' && at[1] == '\n') at += 2;
    }
    return at;
}

static const char *past_quoted(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *past_directive(const char *at)
{
    while (*at && *at != '\n') {
        const char *next = *at == '"' ? past_quoted(at) : past_comment(at);
        at = next != at ? next : at + 1 + (at[0] == '\\' && at[1]);
    }
    return at;
}

static const char *past_number(const char *at)
{
    while (is_in_word(*at) || *at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static const char *past_sign(const char *at)
{
    if (!strncmp(at, "<<=", 3) || !strncmp(at, ">>=", 3)) return at + 3;
    bool doubled = at[1] == at[0] && strchr("+-<>&|#", at[0]);
    bool with_equals = at[1] == '=' && strchr("+-*/%<>=!&|^", at[0]);
    return at + 1 + (doubled || with_equals || !strncmp(at, "->", 2));
}

/* Makes `t` the first token from `at` on, apart from its place. */
static void scan(const char *at, bool in_directive, token *t)
{
    const char *end = t->start = at = past_blanks(at);
    if (!*at) {
        t->kind = TOKEN_END;
    } else if (*at == '#' && !in_directive) {
        t->kind = TOKEN_DIRECTIVE;
        end = past_directive(at);
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        t->kind = TOKEN_NUMBER;
        end = past_number(at);
    } else if (is_in_word(*at)) {
        t->kind = TOKEN_WORD;
        while (is_in_word(*end))
            end++;
    } else {
        t->kind = *at == '"' || *at == '\'' ? TOKEN_QUOTED : TOKEN_SIGN;
        end = t->kind == TOKEN_QUOTED ? past_quoted(at) : past_sign(at);
    }
    t->length = (int)(end - at);
}

bool token_next_within(const token *directive, token *inner)
{
    scan(inner->start + (inner->start == directive->start ? 1 : inner->length), true, inner);
    return inner->start < directive->start + directive->length;
}

static void obey_line_mark(token *t)
{
    token inner = *t;
    if (!token_next_within(t, &inner) || !token_is(&inner, "line")) return;
    if (token_next_within(t, &inner))
        t->line = (int)(strtoul(inner.start, nullptr, 10) % MOST_LINES) - 1;
    if (!token_next_within(t, &inner) || inner.kind != TOKEN_QUOTED) return;
    t->file = inner.start;
    t->file_length = inner.length;
}

/* While a bracket is open, its `partner` is the number of the open one before it. */
static token *pair_brackets(token *all, int end)
{
    int open = -1;
    for (int i = 0; i < end || open >= 0; i += i < end) {
        bool is_sign = all[i].kind == TOKEN_SIGN;
        if (is_sign && strchr("([{", *all[i].start)) {
            all[i].partner = open;
            open = i;
        } else if (open >= 0 && (i == end || (is_sign && strchr(")]}", *all[i].start)))) {
            int outer = all[open].partner;
            all[open].partner = i - open;
            if (i < end) all[i].partner = open - i;
            open = outer;
        }
    }
    return all;
}

token *tokens_read(const char *text)
{
    token *all = nullptr, t = {.start = text, .line = 1, .file = "\"kernel\"", .file_length = 8};
    for (size_t count = 0, room = 0;; count++) {
        if (count == room) {
            token *grown = realloc(all, (room = 2 * room + 1024) * sizeof *all);
            if (!grown) break;
            all = grown;
        }
        const char *from = t.start;
        scan(t.start + t.length, false, &t);
        for (; from < t.start; from++)
            t.line += *from == '\n';
        if (t.kind == TOKEN_DIRECTIVE) obey_line_mark(&t);
        all[count] = t;
        if (t.kind == TOKEN_END) return pair_brackets(all, (int)count);
    }
    free(all);
    return nullptr;
}

static bool is_spelt(const token *t, const char *spelling, size_t length)
{
    return (size_t)t->length == length && !memcmp(t->start, spelling, length);
}

bool token_is(const token *t, const char *spelling)
{
    return *t->start == *spelling && is_spelt(t, spelling, strlen(spelling));
}

bool token_same(const token *a, const token *b)
{
    return a->length == b->length && (!a->length || is_spelt(a, b->start, (size_t)b->length));
}

bool token_among(const token *t, const char *spellings)
{
    for (const char *end; *spellings; spellings = end + (*end == ' ')) {
        for (end = spellings; *end && *end != ' ';)
            end++;
        if (is_spelt(t, spellings, (size_t)(end - spellings))) return true;
    }
    return false;
}

const token *token_skip(const token *t)
{
    if (t->partner > 0) t += t->partner;
    return t + (t->kind != TOKEN_END);
}

enum { DEEPEST = 200 };

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST. */
static const token *past_statement(const token *t, const token *end, int depth)
{
    while (t < end && t->kind == TOKEN_DIRECTIVE)
        t++;
    if (t >= end || depth == DEEPEST) return end;
    if (token_is(t, "{")) return token_skip(t);
    if (token_among(t, "if for while switch EACH REPEAT")) {
        const token *after = past_statement(token_skip(t + 1), end, depth + 1);
        bool has_else = token_is(t, "if") && token_is(after, "else");
        return has_else ? past_statement(after + 1, end, depth + 1) : after;
    }
    if (token_is(t, "do")) t = past_statement(t + 1, end, depth + 1);
    while (t < end && !token_is(t, ";"))
        t = token_skip(t);
    return t < end ? t + 1 : end;
}

const token *token_past_statement(const token *t, const token *end)
{
    return past_statement(t, end, 0);
}

token token_meaning(const token *all, const token *word)
{
    for (const token *t = all; t < word && word->kind == TOKEN_WORD; t++) {
        token inner = *t;
        if (t->kind != TOKEN_DIRECTIVE || !token_next_within(t, &inner) ||
            !token_is(&inner, "define") || !token_next_within(t, &inner) ||
            !token_same(&inner, word) || !token_next_within(t, &inner))
            continue;
        token meaning = inner;
        if (!token_next_within(t, &inner)) return meaning;
    }
    return *word;
}

lf_status token_fail(const token *t, lf_error *err, const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return FAIL(err, LF_ERR_INPUT, "%.*s:%d: %s", t->file_length - 2, t->file + 1, t->line, cause);
}

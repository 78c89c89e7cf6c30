#include "place/text/explain.h"

#include <stdio.h>
#include <string.h>

static const char word_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* What is left of a word without the generator's additions. */
static token original_of(token word)
{
    static const char vector_prefix[] = "plain_";
    const int skip = sizeof vector_prefix - 1;
    lf_scalar scalar;
    token rest = {TOKEN_WORD, .start = word.start + skip, .length = word.length - skip};
    if (rest.length > 0 && !strncmp(word.start, vector_prefix, skip) &&
        type_vector_width(&rest, &scalar))
        return rest;
    word.length -= word.start[word.length - 1] == '_';
    return word;
}

static void restore_names(char *message)
{
    char *to = message;
    bool in_place = false; /* The file's name, which starts a line of the log. */
    for (const char *from = message; *from;) {
        if (*from == '\n' || *from == ':') in_place = *from == '\n';
        token word = {.start = from, .length = in_place ? 0 : (int)strspn(from, word_letters)};
        token kept = word.length ? original_of(word) : (token){.start = from, .length = 1};
        from += word.length ? word.length : 1;
        memmove(to, kept.start, (size_t)kept.length);
        to += kept.length;
    }
    *to = 0;
}

/* Whether `t` is the body of a helper that uses an argument and has no way to. */
static bool lacks_context(const token *t)
{
    if (!token_is(t, "{") || !token_is(t - 1, ")") || token_is(t + t[-1].partner, "CONTEXT"))
        return false;
    for (const token *end = token_skip(t); t < end; t++)
        if (token_among(t, "AT SET ADD LEN ARG EACH") && token_is(t + 1, "(")) return true;
    return false;
}

static bool is_indexed_argument(const signature *sig, const token *t)
{
    size_t i = signature_find(sig, t->start, (size_t)t->length);
    return i < sig->count && sig->arguments[i].kind != ARGUMENT_VALUE && token_is(t + 1, "[") &&
           t[-1].kind != TOKEN_WORD && !token_among(t - 1, ". ->");
}

/* These may all be meant, so they are only looked for once a compiler has refused the text. */
static lf_status find_hint(const signature *sig, lf_error *hint)
{
    for (const token *t = sig->tokens + 1; t->kind != TOKEN_END; t++) {
        if (token_among(t, "threadIdx blockIdx get_global_id"))
            return token_fail(t, hint, "hint: in place of %.*s, use ITEM", SPELT(t));
        if (t > sig->body && t < sig->end && is_indexed_argument(sig, t))
            return token_fail(t, hint, "hint: reach %.*s with AT, SET or ADD, not with [ ]",
                              SPELT(t));
    }
    for (const token *t = token_skip(sig->tokens); t->kind != TOKEN_END; t = token_skip(t))
        if (t != sig->body && lacks_context(t))
            return token_fail(t, hint,
                              "hint: a helper that uses the kernel's arguments takes CONTEXT "
                              "first, and is passed ctx");
    return LF_OK;
}

void explain_refusal(const signature *sig, lf_error *err)
{
    if (!err) return;
    restore_names(err->message);
    lf_error hint;
    if (!find_hint(sig, &hint)) return;
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "\n%.300s", hint.message);
}

#include "place/text/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const argument_kind_names[ARGUMENT_KINDS] = {
    "TABLE", "OUT", "INOUT", "TALLY", "VALUE", "TOTALS", "SCRATCH", "RECORDS", "CONSTANT", "DIAL"};

size_t signature_find(const signature *sig, const char *name, size_t length)
{
    const token word = {.start = name, .length = (int)length};
    size_t i = 0;
    while (i < sig->count && !token_is(&word, sig->arguments[i].name))
        i++;
    return i;
}

static bool mentions(const signature *sig, const char *words)
{
    for (const token *t = sig->tokens; t->kind != TOKEN_END; t++) {
        if (t->kind == TOKEN_WORD && token_among(t, words)) return true;
        for (token inner = *t; t->kind == TOKEN_DIRECTIVE && token_next_within(t, &inner);)
            if (token_among(&inner, words)) return true;
    }
    return false;
}

static bool copy_name(const token *t, char name[SIGNATURE_NAME_SIZE])
{
    return t->kind == TOKEN_WORD &&
           snprintf(name, SIGNATURE_NAME_SIZE, "%.*s", SPELT(t)) < SIGNATURE_NAME_SIZE;
}

static lf_status read_tally_type(const signature *sig, kernel_argument *a, lf_error *err)
{
    a->exact = !sig->foreign && token_is(a->type, "exact");
    if (a->exact) return LF_OK;
    layout type = {};
    lf_status status = type_lay_out(&sig->defined, a->type, nullptr, &type, err);
    bool is_number = !status && !*type.fields->path && type.size >= sizeof(int);
    if (is_number) a->scalar = type.fields->scalar;
    free(type.fields);
    if (status || is_number) return status;
    return token_fail(a->type, err, "tally %s must be int, uint, long, ulong, float or double",
                      a->name);
}

/* Reads ", KIND(type, name)". */
static lf_status read_argument(signature *sig, const token **at, lf_error *err)
{
    const token *t = *at;
    if (sig->count == SIGNATURE_MAX_ARGUMENTS)
        return token_fail(t, err, "kernel %s has more than %d arguments", sig->name,
                          SIGNATURE_MAX_ARGUMENTS);
    kernel_argument *a = &sig->arguments[sig->count];
    argument_kind kinds = sig->foreign ? ARGUMENT_VALUE + 1 : ARGUMENT_KINDS;
    bool good = token_is(t, ",");
    while (good && a->kind < kinds && !token_is(t + 1, argument_kind_names[a->kind]))
        a->kind++;
    good = good && a->kind < kinds && token_is(t + 2, "(");
    if (good) {
        a->type = t + 3 + token_is(t + 3, "const");
        t = a->type_end = type_skip(a->type);
        good = t > a->type && token_is(t, ",") && copy_name(t + 1, a->name) && token_is(t + 2, ")");
    }
    if (!good)
        return token_fail(*at + token_is(*at, ","), err,
                          "kernel %s: argument %zu is not like TABLE(type, name), with "
                          "TABLE, OUT, INOUT, TALLY or VALUE and a name of under %d letters",
                          sig->name, sig->count + 1, SIGNATURE_NAME_SIZE);
    if (signature_find(sig, a->name, strlen(a->name)) < sig->count)
        return token_fail(t, err, "kernel %s has two arguments named %s", sig->name, a->name);
    sig->count++;
    *at = t + 3;
    return a->kind == ARGUMENT_TALLY ? read_tally_type(sig, a, err) : LF_OK;
}

/* Our own helpers use the language's types, and a user's may stand before the arguments' types. */
static const token *find_head(const signature *sig)
{
    const token *declaration = sig->tokens;
    for (const token *t = sig->tokens; t < sig->start; t = token_skip(t)) {
        if (sig->foreign ? token_is(t, "(") && token_is(t + 1, "CONTEXT") : token_is(t, "FUNCTION"))
            return sig->foreign ? declaration : t;
        bool ends_function = t > sig->tokens && token_is(t, "{") && token_is(t - 1, ")");
        if (ends_function || token_is(t, ";") || t->kind == TOKEN_DIRECTIVE)
            declaration = token_skip(t);
    }
    return sig->start;
}

static const token *find_kernel(const token *t)
{
    while (t->kind != TOKEN_END && !(token_is(t, "KERNEL") && token_is(t + 1, "(")))
        t++;
    return t;
}

/* The first pair that does not match is the nearest to the mistake. */
static lf_status check_brackets(const token *t, lf_error *err)
{
    const token *unclosed = nullptr;
    for (; t->kind != TOKEN_END; t++) {
        const token *other = t + t->partner;
        if (other->kind == TOKEN_END) unclosed = t;
        if (!token_among(t, ") ] }")) continue;
        if (other == t) return token_fail(t, err, "this %c closes nothing", *t->start);
        if (strchr("()[]{}", *other->start)[1] != *t->start)
            return token_fail(t, err, "this %c does not match the %c on line %d", *t->start,
                              *other->start, other->line);
    }
    return unclosed ? token_fail(unclosed, err, "this %c is never closed", *unclosed->start)
                    : LF_OK;
}

lf_status signature_read(const char *text, bool foreign, signature *out, lf_error *err)
{
    *out = (signature){.tokens = tokens_read(text),
                       .foreign = foreign,
                       .stepped = !foreign && strstr(text, "\n#define STATE_FIELDS")};
    if (!out->tokens || !definitions_read(out->tokens, &out->defined))
        return FAIL(err, LF_ERR_MEMORY, "no memory for a kernel's text");
    const token *t = out->start = find_kernel(out->tokens);
    if (t->kind == TOKEN_END || !copy_name(t + 2, out->name))
        return token_fail(t, err, "there is no KERNEL(name, ...)");
    lf_status status = LF_OK;
    for (t += 3; !status && !token_is(t, ")");)
        status = read_argument(out, &t, err);
    if (status) return status;
    out->body = t + 1;
    out->end = token_skip(out->body);
    if (!token_is(out->body, "{"))
        return token_fail(out->body, err, "kernel %s needs a body between { and }", out->name);
    if (check_brackets(out->tokens, err)) return LF_ERR_INPUT;
    t = find_kernel(out->end);
    if (t->kind != TOKEN_END) return token_fail(t, err, "a file may hold only one KERNEL");
    out->head = find_head(out);
    out->sums = !foreign && mentions(out, "SUM exact");
    out->records = mentions(out, "RECORDS");
    return LF_OK;
}

void signature_free(signature *sig)
{
    free(sig->tokens);
    free(sig->defined.sorted);
    sig->tokens = nullptr;
    sig->defined = (definitions){};
}

/* Decides whether and where a body can be cut. What it does not understand, it leaves whole. */
#include "place/text/split.h"

#include <stdlib.h>

enum { MOST_KEPT_NUMBERS = 128, DEEPEST = 200 };

static const char assignments[] = "= += -= *= /= %= &= |= ^= <<= >>= ++ --";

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

static bool is_declaration(const token *t)
{
    if (t->kind != TOKEN_WORD || token_among(t, "return else do")) return false;
    const token *name = type_skip(t);
    return name->kind == TOKEN_WORD || token_is(name, "*");
}

static bool is_named_in(const token *name, const token *t, const token *end)
{
    while (t < end && !token_same(t, name))
        t++;
    return t < end;
}

/* Notes the locals of the declaration at `type`, which stands in `stage`. */
static lf_status keep_locals(const signature *sig, split *s, const token *type, size_t stage,
                             lf_error *err)
{
    for (const token *t = type_skip(type);; t++) {
        split_local local = {.type = type, .stage = stage};
        for (local.name = t; token_among(local.name, "* const");)
            local.name++;
        if (local.name->kind != TOKEN_WORD || token_among(type, "static typedef volatile"))
            return token_fail(t, err, "this declaration cannot be kept for each item");
        for (local.end = local.name + 1; token_is(local.end, "[");)
            local.end = token_skip(local.end);
        bool kept = local.name == t && s->local_count < SPLIT_MOST_LOCALS &&
                    !type_lay_out(sig->tokens, type, local.name + 1, &local.layout, NULL) &&
                    local.layout.count <= MOST_KEPT_NUMBERS;
        if (kept)
            s->locals[s->local_count++] = local;
        else
            free(local.layout.fields);
        if (!kept && is_named_in(local.name, s->stages[stage].end, sig->end))
            return token_fail(t, err, "the local %.*s cannot be kept for each item",
                              SPELT(local.name));
        for (t = local.end; t < sig->end && !token_among(t, ", ;");)
            t = token_skip(t);
        if (!token_is(t, ",")) return LF_OK;
    }
}

static lf_status check_loop(const signature *sig, const split_stage *loop, lf_error *err)
{
    if (loop->table == sig->count || sig->arguments[loop->table].kind != ARGUMENT_TABLE)
        return token_fail(loop->index, err, "this EACH does not scan a TABLE");
    for (const token *t = loop->start; t < loop->end; t++) {
        if (!token_same(t, loop->index) || token_is(t - 1, ".")) continue;
        bool is_address = token_is(t - 1, "&") && token_among(t - 2, "( , =");
        bool is_own = t[-1].kind == TOKEN_WORD || (token_is(t - 1, "(") && token_is(t - 2, "EACH"));
        if (token_among(t + 1, assignments) || token_among(t - 1, "++ --") || is_address || is_own)
            return token_fail(t, err, "the loop changes its own %.*s", SPELT(t));
    }
    return LF_OK;
}

static lf_status check_jumps(const signature *sig, lf_error *err)
{
    for (const token *t = sig->tokens; t < sig->end; t++) {
        bool in_body = t > sig->body;
        if (in_body && token_is(t, "goto")) return token_fail(t, err, "the body has a goto");
        token inner = *t;
        if (t->kind != TOKEN_DIRECTIVE || !token_next_within(t, &inner)) continue;
        if (in_body && !token_among(&inner, "pragma line"))
            return token_fail(t, err, "the body has a directive");
        while (token_next_within(t, &inner))
            if (token_among(&inner, "return goto break"))
                return token_fail(t, err, "a macro hides a %.*s", SPELT(&inner));
    }
    return LF_OK;
}

static lf_status find_stages(const signature *sig, split *s, lf_error *err)
{
    const token *end = sig->end - 1, *start = sig->body + 1;
    for (const token *t = start, *next; t < end; t = next) {
        next = past_statement(t, end, 0);
        const token *word = t;
        while (word->kind == TOKEN_DIRECTIVE)
            word++;
        if (!token_is(word, "EACH") || token_skip(word + 1) != word + 6) continue;
        if (s->stage_count + 3 > SPLIT_MOST_STAGES)
            return token_fail(t, err, "the body has too many EACH loops");
        s->stages[s->stage_count++] = (split_stage){start, t, NULL, 0};
        s->stages[s->stage_count++] = (split_stage){
            word + 6, next, word + 2, signature_find(sig, word[4].start, (size_t)word[4].length)};
        start = next;
    }
    if (!s->stage_count) return FAIL(err, LF_ERR_INPUT, "no EACH is at the top level of the body");
    s->stages[s->stage_count++] = (split_stage){start, end, NULL, 0};
    return LF_OK;
}

static lf_status plan(const signature *sig, split *s, lf_error *err)
{
    if (sig->stepped) return FAIL(err, LF_ERR_INPUT, "the kernel is stepped");
    lf_status status = find_stages(sig, s, err);
    if (!status) status = check_jumps(sig, err);
    for (size_t i = 0; !status && i + 1 < s->stage_count; i++) {
        const split_stage *stage = &s->stages[i];
        if (stage->index) status = check_loop(sig, stage, err);
        for (const token *t = stage->start; !status && !stage->index && t < stage->end;
             t = past_statement(t, stage->end, 0))
            if (is_declaration(t)) status = keep_locals(sig, s, t, i, err);
    }
    return status;
}

void split_plan(const signature *sig, split *out)
{
    lf_error err;
    *out = (split){0};
    if (plan(sig, out, &err)) {
        snprintf(out->obstacle, sizeof out->obstacle, "%.199s", err.message);
        return;
    }
    for (size_t i = 0; i < out->stage_count; i++)
        if (out->stages[i].index) out->scanned |= (uint64_t)1 << out->stages[i].table;
}

void split_free(split *s)
{
    while (s->local_count)
        free(s->locals[--s->local_count].layout.fields);
}

/* Decides whether and where a body can be cut. What it does not understand, it leaves whole. */
#include "place/text/split.h"

#include <stdlib.h>

enum { MOST_KEPT_NUMBERS = 256 };

static const char assignments[] = "= += -= *= /= %= &= |= ^= <<= >>= ++ --";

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

typedef struct planner {
    const signature *sig;
    split *split;
    size_t locals, numbers; /* That were declared so far, and that are kept. */
    lf_error *err;
} planner;

/* One that cannot be kept does no harm if no later stage uses it. */
static lf_status keep_local(planner *p, split_local local, bool is_pointer)
{
    split *s = p->split;
    if (++p->locals > SPLIT_MOST_LOCALS)
        return token_fail(local.name, p->err, "the body has too many locals");
    if (!is_pointer &&
        !type_lay_out(&p->sig->defined, local.type, local.name + 1, &local.layout, nullptr) &&
        p->numbers + local.layout.count <= MOST_KEPT_NUMBERS) {
        p->numbers += local.layout.count;
        s->locals[s->local_count++] = local;
        return LF_OK;
    }
    free(local.layout.fields);
    if (!is_named_in(local.name, s->stages[local.stage].end, p->sig->end)) return LF_OK;
    return token_fail(local.name, p->err, "the local %.*s cannot be kept for each item",
                      SPELT(local.name));
}

/* Notes the locals of the declaration at `type`, which stands in `stage`. */
static lf_status keep_locals(planner *p, const token *type, size_t stage)
{
    for (const token *t = type_skip(type);; t++) {
        split_local local = {.type = type, .stage = stage};
        for (local.name = t; token_among(local.name, "* const");)
            local.name++;
        for (local.end = local.name + 1; token_is(local.end, "[");)
            local.end = token_skip(local.end);
        if (local.name->kind != TOKEN_WORD || !token_among(local.end, "= , ;"))
            return token_fail(t, p->err, "this declaration cannot be kept for each item");
        if (keep_local(p, local, local.name != t)) return LF_ERR_INPUT;
        for (t = local.end; t < p->sig->end && !token_among(t, ", ;");)
            t = token_skip(t);
        if (!token_is(t, ",")) return LF_OK;
    }
}

/* Later stages must see whatever a statement declares. */
static lf_status read_statement(planner *p, const token *t, size_t stage)
{
    while (t->kind == TOKEN_DIRECTIVE)
        t++;
    t += token_is(t, "register") || (token_is(t, "static") && token_is(t + 1, "const"));
    const token *past_type = type_skip(t);
    if (token_among(t, "static typedef") || (t->kind == TOKEN_WORD && token_is(past_type - 1, "}")))
        return token_fail(t, p->err, "this declaration cannot be kept for each item");
    if (is_declaration(t)) return keep_locals(p, t, stage);
    const definition *d = definitions_find(&p->sig->defined, t, false);
    if (d && d->kind == DEFINED_MACRO && p->sig->foreign)
        return token_fail(t, p->err, "the macro %.*s may hide a declaration", SPELT(t));
    return LF_OK;
}

static bool may_change(const token *index)
{
    const token *before = index - 1, *after = index + 1;
    bool is_address = token_is(before, "&") && before[-1].kind == TOKEN_SIGN &&
                      (!token_among(before - 1, ") ]") || token_is(before - 2, "*"));
    bool is_declared = (before->kind == TOKEN_WORD && !token_is(before, "else")) ||
                       (token_is(before, "(") && token_is(before - 1, "EACH"));
    return token_among(after, assignments) || token_among(before, "++ --") || is_address ||
           is_declared;
}

static lf_status check_loop(const signature *sig, const split_stage *loop, lf_error *err)
{
    if (loop->table == sig->count || sig->arguments[loop->table].kind != ARGUMENT_TABLE)
        return token_fail(loop->index, err, "this EACH does not scan a TABLE");
    for (const token *t = loop->start; t < loop->end; t++)
        if (token_same(t, loop->index) && !token_among(t - 1, ". ->") && may_change(t))
            return token_fail(t, err, "the loop changes its own %.*s", SPELT(t));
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
        next = token_past_statement(t, end);
        const token *word = t;
        while (word->kind == TOKEN_DIRECTIVE)
            word++;
        if (!token_is(word, "EACH") || token_skip(word + 1) != word + 6) continue;
        if (s->stage_count + 3 > SPLIT_MOST_STAGES)
            return token_fail(t, err, "the body has too many EACH loops");
        s->stages[s->stage_count++] = (split_stage){start, t, nullptr, 0};
        s->stages[s->stage_count++] = (split_stage){
            word + 6, next, word + 2, signature_find(sig, word[4].start, (size_t)word[4].length)};
        start = next;
    }
    if (!s->stage_count) return FAIL(err, LF_ERR_INPUT, "no EACH is at the top level of the body");
    s->stages[s->stage_count++] = (split_stage){start, end, nullptr, 0};
    return LF_OK;
}

static lf_status plan(const signature *sig, split *s, lf_error *err)
{
    if (sig->stepped) return FAIL(err, LF_ERR_INPUT, "the kernel is stepped");
    lf_status status = find_stages(sig, s, err);
    if (!status) status = check_jumps(sig, err);
    planner p = {sig, s, .err = err};
    for (size_t i = 0; !status && i + 1 < s->stage_count; i++) {
        const split_stage *stage = &s->stages[i];
        if (stage->index) status = check_loop(sig, stage, err);
        for (const token *t = stage->start; !status && !stage->index && t < stage->end;
             t = token_past_statement(t, stage->end))
            status = read_statement(&p, t, i);
    }
    return status;
}

void split_plan(const signature *sig, split *out)
{
    lf_error err;
    *out = (split){};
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

/* The last pass: lays out the generated code, much of which was one line of a macro, and removes
 * the #line marks. The user's own lines are copied. */
#include "place/emit_text.h"

#include <ctype.h>
#include <string.h>

enum { WIDTH = 100, INDENT = 4, LONGEST_UNBROKEN = 70, MOST_NESTED_IFS = 64 };

typedef struct page {
    FILE *out;
    int column, depth;
    int depth_at_if[MOST_NESTED_IFS];
    unsigned ifs;
    int brackets;           /* Round ones, and the braces of an initialiser. */
    int breaks;             /* The line ends that are owed before the next text. */
    const token *last;      /* That was written, or nullptr. */
    const token *split_end; /* While in run_abreast, which is generated from the user's text. */
    const char *held, *held_end; /* A comment of the user's, kept for the code that it is about. */
} page;

static void put(page *p, const char *start, const char *end)
{
    for (; start < end; start++) {
        fputc(*start, p->out);
        p->column = *start == '\n' ? 0 : p->column + 1;
    }
}

static void owe(page *p, int breaks)
{
    if (breaks > p->breaks) p->breaks = breaks;
}

static void start_line(page *p, int indent)
{
    if (!p->breaks) return;
    if (p->last) fputs(p->breaks > 1 ? "\n\n" : "\n", p->out);
    p->column = fprintf(p->out, "%*s", INDENT * indent, "");
    p->breaks = 0;
}

/* Gives whether a comment stands before `t`, and if so whether on a line of its own. */
static bool find_comment(const token *t, const char **start, const char **end, bool *alone)
{
    *start = emit_gap(t), *end = t->start, *alone = false;
    for (; *start < *end && isspace((unsigned char)**start); ++*start)
        *alone |= **start == '\n';
    while (*end > *start && isspace((unsigned char)(*end)[-1]))
        --*end;
    return *start < *end;
}

static void put_comment(page *p, const char *start, const char *end, bool alone, const token *t)
{
    int owed = alone ? 0 : p->breaks;
    if (alone) owe(p, p->depth ? 1 : 2);
    if (alone || !p->last)
        start_line(p, p->depth);
    else
        p->column += fprintf(p->out, " ");
    put(p, start, end);
    p->last = p->last ? p->last : t;
    p->breaks = owed ? owed : 1;
}

static void put_gap_comment(page *p, const token *t)
{
    const char *start, *end;
    bool alone;
    if (!find_comment(t, &start, &end, &alone)) return;
    if (alone && !p->held && emit_is_users(t - 1) && !emit_is_users(t))
        p->held = start, p->held_end = end;
    else
        put_comment(p, start, end, alone, t);
}

static bool has_space_before(const page *p, const token *t)
{
    if (token_among(t, ", ; ) ]") || token_among(p->last, "( [")) return false;
    return emit_gap(t) < t->start || p->last != t - 1 || token_is(p->last, ",");
}

/* Up to one of the signs `ends`, or if that is nullptr, to the next space. */
static int unbroken_width(const token *t, const char *ends)
{
    int width = 0;
    for (int depth = 0; t->kind != TOKEN_END && t->kind != TOKEN_DIRECTIVE; t++) {
        bool spaced = width && emit_gap(t) < t->start;
        if (spaced && (!ends || depth < 0 || token_is(t, "{"))) break;
        width += spaced + t->length;
        depth += token_is(t, "(") - token_is(t, ")");
        if (ends && depth <= 0 && token_among(t, ends)) break;
    }
    return width;
}

static bool fits(const page *p, const token *t)
{
    bool is_controlled = token_is(p->last, ")") && !p->brackets && t->kind == TOKEN_WORD;
    int width = unbroken_width(t, is_controlled                 ? ";"
                                  : token_among(p->last, ", ;") ? ", ;"
                                                                : nullptr);
    if (width > LONGEST_UNBROKEN && !is_controlled) width = unbroken_width(t, nullptr);
    return token_is(t, "{") || p->column + 1 + width <= WIDTH;
}

static void put_spaced(page *p, const token *t)
{
    if (!p->breaks && p->last && has_space_before(p, t)) {
        p->breaks = !fits(p, t);
        if (!p->breaks) p->column += fprintf(p->out, " ");
        start_line(p, p->depth + (p->brackets ? 2 : 1));
    }
    start_line(p, p->depth);
    put(p, t->start, t->start + t->length);
    p->last = t;
}

static void put_directive(page *p, const token *t)
{
    bool joins = p->last && p->last->kind == TOKEN_DIRECTIVE;
    if (p->depth || joins || emit_is_directive(t, "elif else endif")) p->breaks = 1;
    owe(p, 1);
    start_line(p, 0);
    put(p, t->start, t->start + t->length);
    p->last = t;
    bool leads = p->depth || emit_is_directive(t, "if ifdef ifndef elif else");
    p->breaks = leads ? 1 : 2;
}

static void put_closing_brace(page *p, const token *t)
{
    p->depth--;
    p->breaks = 1;
    put_spaced(p, t);
    bool names_it = t[1].kind == TOKEN_WORD && token_is(t + 2, ";") &&
                    !token_among(t + 1, "break continue return");
    if (!names_it && !token_among(t + 1, "else while") && (p->depth || !token_is(t + 1, ";")))
        owe(p, p->depth ? 1 : 2);
}

static void put_generated(page *p, const token *t)
{
    put_gap_comment(p, t);
    bool opens_list = token_is(t, "{") && (p->brackets || token_is(t - 1, "="));
    if (t->kind == TOKEN_DIRECTIVE) {
        put_directive(p, t);
    } else if (opens_list || p->brackets || token_is(t, "(")) {
        put_spaced(p, t);
        p->brackets += token_among(t, "( {") - token_among(t, ") }");
    } else if (token_is(t, "{")) {
        if (!p->depth && token_is(t - 1, ")")) owe(p, 1);
        put_spaced(p, t);
        p->depth++;
        owe(p, 1);
    } else if (token_is(t, "}")) {
        put_closing_brace(p, t);
    } else if (!token_is(t, ";") || !p->breaks || !token_among(p->last, "; { }")) {
        put_spaced(p, t);
        if (token_is(t, ";")) owe(p, p->depth ? 1 : 2);
    }
}

static bool starts_unmarked_function(const page *p, const token *t)
{
    if (p->depth || !(t[-1].kind == TOKEN_DIRECTIVE || token_among(t - 1, "; }"))) return false;
    int words = 0;
    for (; t->kind == TOKEN_WORD || token_is(t, "*"); t = token_skip(t)) {
        if (token_among(t, "FUNCTION FILE_CONSTANT typedef")) return false;
        if (token_is(t, "__attribute__"))
            t++;
        else
            words++;
    }
    return words > 1 && token_is(t, "(") && token_among(token_skip(t), "{ ;");
}

static void put_users(page *p, const token *t, const emit_compiler *compiler)
{
    const char *gap = emit_gap(t);
    if (emit_is_directive(t - 1, "line") && !p->depth) {
        owe(p, 2);
        if (p->held) put_comment(p, p->held, p->held_end, true, t);
        p->held = nullptr;
        start_line(p, 0);
        gap += strspn(gap, " \n");
    } else if (emit_is_directive(t - 1, "line") && !strncmp(gap, "\n\n", 2)) {
        gap++;
    } else if (p->depth == 1 && token_is(t, "}")) {
        while (!strncmp(gap, "\n\n", 2))
            gap++;
    }
    put(p, gap, t->start);
    if (starts_unmarked_function(p, t)) fputs(compiler->qualifier, p->out);
    put(p, t->start, t->start + t->length);
    p->depth += token_is(t, "{") - token_is(t, "}");
    p->last = t;
    p->breaks = 0;
}

/* Each branch of an #if may open or close the same brace. */
static void follow_branches(page *p, const token *t)
{
    p->ifs += emit_is_directive(t, "if ifdef ifndef");
    int *depth = &p->depth_at_if[p->ifs % MOST_NESTED_IFS];
    if (emit_is_directive(t, "if ifdef ifndef")) *depth = p->depth;
    if (emit_is_directive(t, "elif else")) p->depth = *depth;
    p->ifs -= emit_is_directive(t, "endif");
}

bool emit_format(FILE *out, const token *all, const emit_compiler *compiler)
{
    page p = {.out = out};
    for (const token *t = all; t->kind != TOKEN_END; t++) {
        follow_branches(&p, t);
        if (emit_is_users(t) && t[1].kind != TOKEN_END && token_is(t + 2, "run_abreast")) {
            p.split_end = token_skip(token_skip(t + 3));
            owe(&p, 2);
        }
        if (emit_is_directive(t, "line")) {
            put_gap_comment(&p, t);
            if (!p.depth && !emit_is_users(t) && emit_is_users(t - 1)) owe(&p, 2);
        } else if (emit_is_users(t) && !(p.split_end && t < p.split_end)) {
            put_users(&p, t, compiler);
        } else {
            put_generated(&p, t);
        }
    }
    fputc('\n', out);
    return true;
}

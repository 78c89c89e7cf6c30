#include "place/text/writer.h"

#include "place/text/foreign.h"

#include <stdarg.h>
#include <string.h>

void write_line_mark(const writer *w, const token *t)
{
    /* A #line has the number of the line before the one that it names. */
    fprintf(w->out, "\n#line %d %.*s\n", t->line ? t->line : 1, t->file_length, t->file);
}

static void write_span(const writer *w, const char *start, const char *end)
{
    fwrite(start, 1, (size_t)(end - start), w->out);
}

static void write_word(const writer *w, const token *t)
{
    if (foreign_real_arguments(w->sig, t)) fputs("real_", w->out);
    write_span(w, t->start, t->start + t->length);
    if (foreign_is_own(w->sig, t)) fputc('_', w->out);
}

/* The directive `t`, with all that follows its name, `inner`, spelt as the program does. */
static void write_renamed(const writer *w, const token *t, token inner)
{
    const char *done = t->start;
    while (token_next_within(t, &inner)) {
        if (inner.kind != TOKEN_WORD) continue;
        write_span(w, done, inner.start);
        write_word(w, &inner);
        done = inner.start + inner.length;
    }
    write_span(w, done, t->start + t->length);
}

/* OpenCL's long long may be twice as wide, and it has no static in a function. C++ has neither
 * register nor restrict. */
static bool is_left_out(const token *t)
{
    return (token_is(t, "long") && token_is(t + 1, "long")) ||
           (token_is(t, "static") && token_is(t + 1, "const")) || token_is(t, "register") ||
           token_is(t, "restrict");
}

/* What follows a parenthesis of a loop's header. */
static const char *loop_guard(const token *t)
{
    bool opens = token_is(t, "(");
    if (!opens && !token_is(t, ")")) return "";
    const token *keyword = (opens ? t : t + t->partner) - 1;
    if (token_is(keyword, "while")) return opens ? "!HAS_FAULTED && (" : ")";
    return token_is(keyword, "for") && !opens ? " if (HAS_FAULTED) break; else" : "";
}

static void write_token(const writer *w, const token *t)
{
    token name = *t;
    if (!w->sig->foreign || t->kind != TOKEN_DIRECTIVE || !token_next_within(t, &name)) {
        if (is_left_out(t)) return;
        write_word(w, t);
    } else if (token_among(&name, "pragma error")) {
        write_span(w, t->start, t->start + t->length);
    } else if (!token_is(&name, "include")) { /* The prelude has what those headers do. */
        write_renamed(w, t, name);
    }
}

void write_gap(const writer *w, const token *t)
{
    write_span(w, t->start + t->length, t[1].start);
}

void write_code(const writer *w, const token *t, const token *end, bool guarded)
{
    if (!w->sig->foreign && t < end) { /* Ours needs no change, and is written for each run. */
        write_span(w, t->start, end->start);
        return;
    }
    for (; t < end; t++) {
        write_token(w, t);
        if (guarded) fputs(loop_guard(t), w->out);
        write_gap(w, t);
    }
}

void write_type(const writer *w, const token *t, const token *end)
{
    for (; t < end; t++) {
        if (token_is(t, "const")) continue;
        write_token(w, t);
        if (t + 1 < end) fputc(' ', w->out);
    }
}

void write_names(const writer *w, const char *names)
{
    for (token t = {.start = names}; *t.start; t.start += t.length) {
        t.length = (int)strcspn(t.start, ".[");
        t.kind = t.length ? TOKEN_WORD : TOKEN_SIGN;
        if (!t.length) t.length = *t.start == '.' ? 1 : (int)strcspn(t.start, "]") + 1;
        write_word(w, &t);
    }
}

void write_format(const writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        const kernel_argument *a;
        switch (*format == '%' ? *++format : 0) {
        case 'd': fprintf(w->out, "%d", va_arg(arguments, int)); break;
        case 's': fputs(va_arg(arguments, const char *), w->out); break;
        case 'N': write_names(w, va_arg(arguments, const char *)); break;
        case 'T':
            a = va_arg(arguments, const kernel_argument *);
            write_type(w, a->type, a->type_end);
            break;
        default: fputc(*format, w->out);
        }
    }
    va_end(arguments);
}

void write_body_start(const writer *w)
{
    const signature *sig = w->sig;
    fputs(" {", w->out);
    for (const kernel_argument *a = sig->arguments; a < sig->arguments + sig->count; a++)
        if (a->kind == ARGUMENT_VALUE && sig->foreign)
            write_format(w, " UNUSED const %T %N = ARG(%N);", a, a->name, a->name);
    fputs(" {", w->out);
}

/* Writes the stages of a body that has been cut. Each number in a local has an array of its own,
 * which a GPU keeps in registers and the CPU loads as vectors. */
#include "place/text/split.h"

static bool has(const token *t, const token *end, const char *word)
{
    while (t < end && !token_is(t, word))
        t++;
    return t < end;
}

/* Such as `p.x`. */
static void write_field(const writer *w, const split_local *local, const lf_field *field)
{
    write_type(w, local->name, local->name + 1);
    write_names(w, field->path);
}

static void write_loads(const writer *w, const split *s, size_t stage)
{
    for (int i = 0; i < (int)s->local_count && s->locals[i].stage < stage; i++) {
        const split_local *local = &s->locals[i];
        write_type(w, local->type, type_skip(local->type));
        fputc(' ', w->out);
        write_type(w, local->name, local->end);
        fputs("; ", w->out);
        for (int f = 0; f < (int)local->layout.count; f++) {
            write_field(w, local, &local->layout.fields[f]);
            write_format(w, " = kept%d_%d[abreast]; ", i, f);
        }
    }
}

static void write_saves(const writer *w, const split *s, size_t stage)
{
    for (int i = 0; i < (int)s->local_count && s->locals[i].stage <= stage; i++) {
        for (int f = 0; f < (int)s->locals[i].layout.count; f++) {
            write_format(w, " kept%d_%d[abreast] = ", i, f);
            write_field(w, &s->locals[i], &s->locals[i].layout.fields[f]);
            fputc(';', w->out);
        }
    }
}

static bool is_entry(const signature *sig, const split_stage *loop, const token *t)
{
    return loop->index && t + 5 < loop->end && token_is(t, "AT") &&
           token_is(t + 2, sig->arguments[loop->table].name) && token_same(t + 4, loop->index) &&
           token_is(t + 5, ")");
}

static bool ends_unset_local(const split *s, const token *t)
{
    for (const split_local *local = s->locals; local < s->locals + s->local_count; local++)
        if (local->end == t) return !token_is(t, "=");
    return false;
}

static void write_statements(const writer *w, const split *s, size_t number, bool checked)
{
    const split_stage *stage = &s->stages[number];
    write_line_mark(w, stage->start);
    for (const token *t = stage->start; t < stage->end; t++) {
        if (ends_unset_local(s, t)) fputs(" = {0}", w->out); /* It is saved, set or not. */
        if (token_is(t, "return")) {
            write_format(w, "do { alive[abreast] = %sfalse; goto end%d; } while (0)",
                         stage->index ? "looping[abreast] = " : "", (int)number);
            write_gap(w, t);
        } else if (is_entry(w->sig, stage, t)) {
            fputs("each_entry", w->out);
            write_gap(w, t += 5);
        } else {
            write_code(w, t, t + 1, checked);
        }
    }
}

/* One pass of a loop's body. Its index has a block of its own, because it may hide a local. */
static void write_pass(const writer *w, const split *s, size_t number, bool guarded, bool checked)
{
    const token *index = s->stages[number].index;
    fputs("{ UNUSED const uint ", w->out);
    write_type(w, index, index + 1);
    /* A loop that runs once gives `continue` and `break` their meanings. */
    fputs(" = scanned; UNUSED bool broke = true; do", w->out);
    write_statements(w, s, number, checked);
    fputs("while ((broke = false));", w->out);
    fputs(guarded ? "looping[abreast] = !broke; any_looping |= !broke; }" : " }", w->out);
}

/* `guard` names the flags of the items that take part, if some may not. */
static void write_stage(const writer *w, const split *s, size_t number, const char *guard,
                        bool checked)
{
    const split_stage *stage = &s->stages[number];
    fputs("\n    ABREAST { UNUSED const ulong ITEM = abreast_first + (ulong)abreast * "
          "abreast_stride;\n"
          "        NOTE_ITEM(ITEM); ",
          w->out);
    if (guard) write_format(w, "if (%s[abreast]) ", guard);
    fputs("{ ", w->out);
    write_loads(w, s, number);
    if (stage->index)
        write_pass(w, s, number, guard, checked);
    else
        write_statements(w, s, number, checked);
    if (number + 1 < s->stage_count) write_saves(w, s, number);
    fputs(" }", w->out);
    if (has(stage->start, stage->end, "return")) write_format(w, " end%d:;", (int)number);
    fputs(" }", w->out);
}

static void write_loop(const writer *w, const split *s, size_t number, bool checked)
{
    const split_stage *loop = &s->stages[number];
    const kernel_argument *table = &w->sig->arguments[loop->table];
    bool guarded = has(w->sig->body, loop->end, "return") || has(loop->start, loop->end, "break");
    if (guarded) fputs("\n    ABREAST looping[abreast] = alive[abreast];", w->out);
    write_format(w, "\n    SCAN(%N) { UNUSED const %T each_entry = SCANNED(%N);", table->name,
                 table, table->name);
    if (guarded) fputs(" int any_looping = 0;", w->out);
    write_stage(w, s, number, guarded ? "looping" : nullptr, checked);
    /* In a tiled scan this leaves only the tile, so the thread still meets each barrier. */
    fputs(guarded ? " if (!any_looping) break; }" : " }", w->out);
}

void split_write(const writer *w, const split *s, bool checked)
{
    fputs("\nFUNCTION void run_abreast(CONTEXT, ulong abreast_first, uint abreast_stride)", w->out);
    write_body_start(w);
    for (int i = 0; i < (int)s->local_count; i++)
        for (int f = 0; f < (int)s->locals[i].layout.count; f++)
            write_format(w, "\n    UNUSED %s kept%d_%d[ITEMS_PER_THREAD];",
                         scalar_names[s->locals[i].layout.fields[f].scalar], i, f);
    fputs("\n    UNUSED int alive[ITEMS_PER_THREAD], looping[ITEMS_PER_THREAD];"
          "\n    ABREAST alive[abreast] = true;",
          w->out);
    for (size_t i = 0; i < s->stage_count; i++) {
        const split_stage *stage = &s->stages[i];
        if (stage->index)
            write_loop(w, s, i, checked);
        else if (stage->start < stage->end)
            write_stage(w, s, i, has(w->sig->body, stage->start, "return") ? "alive" : nullptr,
                        checked);
    }
    fputs("\n} }\n", w->out);
}

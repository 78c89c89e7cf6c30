#include "place/text/generate.h"

#include "place/text/library.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_plain_tally(const kernel_argument *a)
{
    return a->kind == ARGUMENT_TALLY && !a->exact;
}

bool recipe_stages(const recipe *r, size_t argument)
{
    return r->placement.of[argument].way >= TABLE_SHARED || r->experiment.copied >> argument & 1;
}

bool recipe_uses_pool(const signature *sig, const recipe *r)
{
    bool used = r->experiment.pooled;
    for (size_t i = 0; i < sig->count; i++) {
        if (sig->arguments[i].kind == ARGUMENT_TABLE) used |= recipe_stages(r, i);
        if (sig->arguments[i].kind == ARGUMENT_TALLY)
            used |= r->placement.of[i].way &
                    (sig->arguments[i].exact ? TALLY_TRAIL : TALLY_SHARED | TALLY_WINDOW);
    }
    return used;
}

bool recipe_has_sums(const signature *sig, const recipe *r)
{
    return sig->stepped || r->experiment.traced || sig->sums;
}

tally_types recipe_tally_types(const signature *sig, const recipe *r, size_t argument)
{
    lf_scalar type = sig->arguments[argument].scalar;
    choice c = r->placement.of[argument];
    tally_types types;
    if (type >= LF_FLOAT32) {
        /* A float stops growing at 2^24 times what is added to it. */
        bool single =
            type == LF_FLOAT32 && (!r->doubles || c.way & (TALLY_NARROW | TALLY_EXCHANGE));
        types.sum = types.word = types.near = single ? LF_FLOAT32 : LF_FLOAT64;
    } else {
        types.sum = type >= LF_INT64 ? LF_UINT64 : LF_UINT32;
        types.word = c.way & TALLY_NARROW ? LF_UINT32 : types.sum;
        types.near = LF_UINT32;
    }
    types.direct = lf_scalar_size(types.word) == lf_scalar_size(type) && c.copies <= 1;
    return types;
}

static const char *table_kind(unsigned way)
{
    static const char *const kinds[TABLE_WAYS] = {"TABLE",         "GLOBAL_TABLE", "CONSTANT_TABLE",
                                                  "TEXTURE_TABLE", "SHARED_TABLE", "SHARED_TABLE",
                                                  "TILED_TABLE"};
    return kinds[way];
}

static bool has_way(const signature *sig, const recipe *r, size_t i, unsigned way)
{
    return sig->arguments[i].kind == ARGUMENT_TABLE && r->placement.of[i].way == way;
}

static bool any_has_way(const signature *sig, const recipe *r, unsigned way)
{
    bool any = false;
    for (size_t i = 0; i < sig->count; i++)
        any |= has_way(sig, r, i, way);
    return any;
}

static void put_argument(const writer *w, const recipe *r, size_t i)
{
    const kernel_argument *a = &w->sig->arguments[i];
    choice c = r->placement.of[i];
    const char *kind = a->kind == ARGUMENT_TABLE   ? table_kind(c.way)
                       : a->kind == ARGUMENT_INOUT ? "OUT"
                       : a->kind == ARGUMENT_DIAL  ? "VALUE"
                       : a->exact                  ? "EXACT_TALLY"
                                                   : argument_kind_names[a->kind];
    write_format(w, " \\\n    X(%s, %T, %N, ", kind, a, a->name);
    if (a->exact) /* Whether the window is open is left to run time. */
        write_format(w, "(%d, %d))", choice_window(c),
                     c.way & (TALLY_EXCHANGE | TALLY_TRAIL | TALLY_DROPPED));
    else
        write_format(w, "%d)", a->kind == ARGUMENT_CONSTANT && r->constants ? r->constants[i] : 0);
}

static void put_argument_lists(const writer *w, const recipe *r)
{
    const signature *sig = w->sig;
    const kernel_argument *a = sig->arguments;
    fputs("#define ARGUMENTS(X)", w->out);
    for (size_t i = 0; i < sig->count; i++)
        put_argument(w, r, i);
    fputs("\n#define STAGED_TABLES(X)", w->out);
    for (size_t i = 0; i < sig->count; i++)
        if (a[i].kind == ARGUMENT_TABLE && recipe_stages(r, i) && !has_way(sig, r, i, TABLE_TILED))
            write_format(w, " X(%N, %d)", a[i].name, has_way(sig, r, i, TABLE_ASYNC));
    fputs("\n#define TEXTURES(X)", w->out);
    for (size_t i = 0; i < sig->count; i++)
        if (has_way(sig, r, i, TABLE_TEXTURE)) write_format(w, " X(%N)", a[i].name);
    fputs("\n#define TALLIES(X)", w->out);
    for (size_t i = 0; i < sig->count; i++)
        if (a[i].kind == ARGUMENT_TALLY) write_format(w, " X(%N)", a[i].name);
    fputs("\n", w->out);
}

static bool holds_array(const signature *sig, const kernel_argument *a)
{
    layout type = {};
    bool found = false;
    if (!type_is_built_in(a->type)) type_lay_out(&sig->defined, a->type, nullptr, &type, nullptr);
    for (size_t i = 0; i < type.count; i++)
        found |= strchr(type.fields[i].path, '[') != nullptr;
    free(type.fields);
    return found;
}

/* The words AT, SCAN and ADD paste an array's name into one of these. */
static void put_array_words(const writer *w, const recipe *r, int i)
{
    const kernel_argument *a = &w->sig->arguments[i];
    unsigned way = a->kind == ARGUMENT_TABLE ? r->placement.of[i].way : TABLE_READONLY;
    if (a->kind > ARGUMENT_TALLY) return;
    write_format(w, "#define NUMBER_OF_%N %d\n", a->name, i);
    if (a->kind != ARGUMENT_TALLY) {
        write_format(w, "#define READ_%N(t, i) %s(t, i)\n", a->name,
                     way == TABLE_TEXTURE     ? "FROM_TEXTURE"
                     : holds_array(w->sig, a) ? "IN_PLACE"
                                              : "FROM_MEMORY");
        write_format(w, "#define SCAN_%N(word) word##_%s\n", a->name,
                     way == TABLE_TILED ? "BY_TILES" : "WHOLE");
    } else if (a->exact) {
        write_format(w, "#define add_to_%N tally_add\n#define flush_%N(t, thread)\n", a->name,
                     a->name);
        write_format(w, "#define close_%N tally_close\n#define gather_%N(t, thread)\n", a->name,
                     a->name);
    }
}

/* A constant is a plain number, so that a compiler drops what it rules out before optimising. */
static void put_value(const writer *w, const recipe *r, size_t i)
{
    const kernel_argument *a = &w->sig->arguments[i];
    if (a->kind == ARGUMENT_CONSTANT && r->constants)
        write_format(w, "#define VALUE_OF_%N %d\n", a->name, r->constants[i]);
    else if (a->kind > ARGUMENT_TALLY)
        write_format(w, "#define VALUE_OF_%N self->%N\n", a->name, a->name);
}

static void put_definitions(const writer *w, const split *s, const recipe *r)
{
    const signature *sig = w->sig;
    const choice *of = r->placement.of;
    bool tiled = any_has_way(sig, r, TABLE_TILED), tallies = false;
    unsigned trail = 0;
    for (size_t i = 0; i < sig->count; i++) {
        tallies |= sig->arguments[i].kind == ARGUMENT_TALLY;
        if (sig->arguments[i].exact && of[i].way & TALLY_TRAIL) trail = of[i].slots;
        put_array_words(w, r, (int)i);
        put_value(w, r, i);
    }
    unsigned items = sig->stepped ? 1 : of[KNOB_ITEMS].way;
    bool sums = recipe_has_sums(sig, r);
    const struct {
        const char *name;
        uint64_t value;
    } values[] = {
        {"GROUP_SIZE", of[KNOB_GROUP].way},
        {"GROUPS_PER_UNIT", of[KNOB_GROUP].copies},
        {"ITEMS_PER_THREAD", items},
        {"TRAIL_LENGTH", trail},
        {"IS_STEPPED", sig->stepped},
        {"IS_SPLIT", s->scanned && (items > 1 || tiled)},
        {"IS_INDEPENDENT", !tallies && !sums},
        {"HAS_SUMS", sums},
        {"HAS_POOL", recipe_uses_pool(sig, r)},
        {"HAS_GLOBAL_TABLES", any_has_way(sig, r, TABLE_GLOBAL)},
        {"HAS_CONSTANT_TABLES", any_has_way(sig, r, TABLE_CONSTANT)},
        {"HAS_TILED_TABLES", tiled},
        {"HAS_DOUBLES", r->doubles},
        {"IS_CHECKED", r->checked},
        {"IS_TRACED", r->experiment.traced},
        {"BENT_ARRAYS", r->experiment.bent},
        {"BENT_SPREAD", r->experiment.spread},
    };
    for (size_t i = 0; i < COUNT(values); i++)
        fprintf(w->out, "#define %s %" PRIu64 "\n", values[i].name, values[i].value);
    write_format(w, "#define KERNEL_NAME body_of_%s\n", sig->name);
    put_argument_lists(w, r);
}

static void put_tally(const writer *w, const char *text, const recipe *r, size_t i)
{
    const kernel_argument *a = &w->sig->arguments[i];
    tally_types types = recipe_tally_types(w->sig, r, i);
    write_format(w, "\n#define THIS(word) word##_%N\n#define THIS_TYPE %s\n#define THIS_WAY %d\n",
                 a->name, scalar_names[a->scalar], r->placement.of[i].way);
    write_format(w, "#define THIS_SUM %s\n#define THIS_WORD %s\n#define THIS_NEAR %s\n",
                 scalar_names[types.sum], scalar_names[types.word], scalar_names[types.near]);
    fputs(text, w->out);
}

/* Each compiler wants its own word before a table of constants outside the functions. */
static bool starts_file_constant(const token *t)
{
    if (!token_is(t, "const")) return false;
    do
        t = token_skip(t);
    while (t->kind != TOKEN_END && !token_among(t, "= ; ( const"));
    return token_is(t, "=");
}

/* Of a function that can reach the arguments. `t` is not the text's first token. */
static bool is_body_with_context(const token *t)
{
    return token_is(t, "{") && token_is(t - 1, ")") && token_is(t + t[-1].partner, "CONTEXT");
}

static void put_part(const writer *w, const token *t, const token *end, bool guarded)
{
    bool foreign = w->sig->foreign;
    write_line_mark(w, t);
    for (const token *next; t < end; t = next) {
        next = token_skip(t) < end ? token_skip(t) : end;
        if (foreign && starts_file_constant(t)) fputs("FILE_CONSTANT ", w->out);
        /* FUNCTION and FILE_CONSTANT say as much, and without them C would emit no code. */
        if (foreign && token_among(t, "static inline"))
            write_gap(w, t);
        else
            write_code(w, t, next, guarded && t > w->sig->tokens && is_body_with_context(t));
    }
    fputs("\n", w->out);
}

static void put_kernel(const writer *w, const split *s, bool guarded)
{
    const signature *sig = w->sig;
    write_line_mark(w, sig->start);
    write_format(w, "FUNCTION void body_of_%s(CONTEXT, %s)", sig->name,
                 sig->stepped ? "LANES" : "UNUSED ulong ITEM");
    write_body_start(w);
    write_line_mark(w, sig->body);
    write_gap(w, sig->body);
    write_code(w, sig->body + 1, sig->end, guarded);
    fputs("}\n", w->out);
    if (s->scanned) {
        fputs("#if IS_SPLIT\n", w->out);
        split_write(w, s, guarded);
        fputs("#endif\n", w->out);
    }
    const token *last = sig->end;
    while (last->kind != TOKEN_END)
        last++;
    put_part(w, sig->end, last, guarded);
}

char *generate_program(const signature *sig, const split *s, const kernel_frame *frame,
                       const recipe *r)
{
    char *program = nullptr;
    size_t size;
    writer w = {open_memstream(&program, &size), sig};
    bool guarded = sig->foreign && r->checked;
    if (!w.out) return nullptr;
    if (r->experiment.scalar) fputs("#pragma GCC optimize(\"no-tree-vectorize\")\n", w.out);
    put_definitions(&w, s, r);
    fputs(frame->prelude, w.out);
    write_library(&w);
    put_part(&w, sig->tokens, sig->head, guarded);
    fputs(frame->head, w.out);
    for (size_t i = 0; i < sig->count; i++)
        if (is_plain_tally(&sig->arguments[i])) put_tally(&w, frame->tally, r, i);
    fputs(frame->words, w.out);
    put_part(&w, sig->head, sig->start, guarded);
    put_kernel(&w, s, guarded);
    fputs(frame->entry, w.out);
    bool failed = ferror(w.out);
    if (!fclose(w.out) && !failed) return program;
    free(program);
    return nullptr;
}

#include "place/text/generate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EACH_ARGUMENT(a, sig) \
    for (const kernel_argument *a = (sig)->arguments; (a) < (sig)->arguments + (sig)->count; (a)++)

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
        if (is_plain_tally(&sig->arguments[i]))
            used |= r->placement.of[i].way & (TALLY_SHARED | TALLY_WINDOW);
    }
    return used;
}

bool recipe_has_sums(const signature *sig, const recipe *r)
{
    return sig->stepped || r->experiment.traced ||
           (!sig->foreign && signature_mentions(sig, "SUM exact"));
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

static void put_arguments(const writer *w, const recipe *r)
{
    fputs("#define ARGUMENTS(X)", w->out);
    for (size_t i = 0; i < w->sig->count; i++) {
        const kernel_argument *a = &w->sig->arguments[i];
        choice c = r->placement.of[i];
        const char *kind = a->kind == ARGUMENT_TABLE   ? table_kind(c.way)
                           : a->kind == ARGUMENT_INOUT ? "OUT"
                           : a->kind == ARGUMENT_DIAL  ? "VALUE"
                           : a->exact                  ? "EXACT_TALLY"
                                                       : argument_kind_names[a->kind];
        write_format(w, " \\\n    X(%s, %T, %N, ", kind, a, a->name);
        if (a->exact) /* Whether the window is open is left to run time. */
            write_format(w, "(%d, %d))", c.slots, c.way & (TALLY_EXCHANGE | TALLY_DROPPED));
        else
            write_format(w, "%d)",
                         a->kind == ARGUMENT_CONSTANT && r->constants ? r->constants[i] : 0);
    }
    fputs("\n#define STAGED_TABLES(X)", w->out);
    for (size_t i = 0; i < w->sig->count; i++) {
        unsigned way = r->placement.of[i].way;
        if (w->sig->arguments[i].kind == ARGUMENT_TABLE && recipe_stages(r, i) &&
            way != TABLE_TILED)
            write_format(w, " X(%N, %d)", w->sig->arguments[i].name, way == TABLE_ASYNC);
    }
    fputs("\n#define TEXTURES(X)", w->out);
    EACH_ARGUMENT(a, w->sig)
    if (a->kind == ARGUMENT_TABLE && r->placement.of[a - w->sig->arguments].way == TABLE_TEXTURE)
        write_format(w, " X(%N)", a->name);
    fputs("\n#define TALLIES(X)", w->out);
    EACH_ARGUMENT(a, w->sig)
    if (a->kind == ARGUMENT_TALLY) write_format(w, " X(%N)", a->name);
    fputs("\n", w->out);
}

static bool holds_array(const signature *sig, const kernel_argument *a)
{
    layout type = {0};
    bool found = false;
    if (!type_is_built_in(a->type)) type_lay_out(sig->tokens, a->type, NULL, &type, NULL);
    for (size_t i = 0; i < type.count; i++)
        found |= strchr(type.fields[i].path, '[') != NULL;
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

static void put_definitions(const writer *w, const split *s, const recipe *r)
{
    const signature *sig = w->sig;
    const choice *of = r->placement.of;
    bool global = false, tiled = false, constants = false, tallies = false;
    for (size_t i = 0; i < sig->count; i++) {
        global |= sig->arguments[i].kind == ARGUMENT_TABLE && of[i].way == TABLE_GLOBAL;
        tiled |= sig->arguments[i].kind == ARGUMENT_TABLE && of[i].way == TABLE_TILED;
        constants |= sig->arguments[i].kind == ARGUMENT_TABLE && of[i].way == TABLE_CONSTANT;
        tallies |= sig->arguments[i].kind == ARGUMENT_TALLY;
        put_array_words(w, r, (int)i);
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
        {"IS_STEPPED", sig->stepped},
        {"IS_SPLIT", s->scanned && (items > 1 || tiled)},
        {"IS_INDEPENDENT", !tallies && !sums},
        {"HAS_SUMS", sums},
        {"HAS_POOL", recipe_uses_pool(sig, r)},
        {"HAS_GLOBAL_TABLES", global},
        {"HAS_CONSTANT_TABLES", constants},
        {"HAS_DOUBLES", r->doubles},
        {"IS_CHECKED", r->checked},
        {"IS_TRACED", r->experiment.traced},
        {"BENT_ARRAYS", r->experiment.bent},
        {"BENT_SPREAD", r->experiment.spread},
    };
    for (size_t i = 0; i < COUNT(values); i++)
        fprintf(w->out, "#define %s %" PRIu64 "\n", values[i].name, values[i].value);
    write_format(w, "#define KERNEL_NAME %N\n", sig->name);
    put_arguments(w, r);
}

/* Plain structs, because only those mean the same to all three compilers. */
static void put_vector(FILE *out, lf_scalar scalar, int width)
{
    const char *number = scalar_names[scalar];
    char name[16];
    snprintf(name, sizeof name, "%s%d", number, width);
    fprintf(out, "#undef %1$s\n#define %1$s plain_%1$s\n#define make_%1$s plain_make_%1$s\n", name);
    fprintf(out, "typedef struct %s {", name);
    for (int i = 0; i < width; i++)
        fprintf(out, " %s %s;", number, type_vector_member(width, i));
    fprintf(out, " } %1$s;\nFUNCTION %1$s make_%1$s(", name);
    for (int i = 0; i < width; i++)
        fprintf(out, "%s%s %s", i ? ", " : "", number, type_vector_member(width, i));
    fprintf(out, ") { %s made = {", name);
    for (int i = 0; i < width; i++)
        fprintf(out, "%s%s", i ? ", " : "", type_vector_member(width, i));
    fputs("}; return made; }\n", out);
}

static void put_vector_once(FILE *out, token word, unsigned done[LF_FLOAT64 + 1])
{
    if (word.length > 5 && !strncmp(word.start, "make_", 5)) word.start += 5, word.length -= 5;
    lf_scalar scalar;
    int width = type_vector_width(&word, &scalar);
    if (!width || done[scalar] >> width & 1) return;
    done[scalar] |= 1u << width;
    put_vector(out, scalar, width);
}

static void put_vectors(const writer *w)
{
    unsigned done[LF_FLOAT64 + 1] = {0};
    for (const token *t = w->sig->tokens; t->kind != TOKEN_END; t++) {
        put_vector_once(w->out, *t, done);
        for (token inner = *t; t->kind == TOKEN_DIRECTIVE && token_next_within(t, &inner);)
            put_vector_once(w->out, inner, done);
    }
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
    while (t->kind != TOKEN_END && !token_among(t, "= ; ("))
        t = token_skip(t);
    return token_is(t, "=");
}

static void put_part(const writer *w, const token *t, const token *end)
{
    write_line_mark(w, t);
    for (const token *next; t < end; t = next) {
        next = token_skip(t) < end ? token_skip(t) : end;
        bool foreign = w->sig->foreign;
        if (foreign && starts_file_constant(t)) fputs("FILE_CONSTANT ", w->out);
        /* FUNCTION and FILE_CONSTANT say as much, and without them C would emit no code. */
        if (foreign && token_among(t, "static inline"))
            write_gap(w, t);
        else
            write_tokens(w, t, next);
    }
    fputs("\n", w->out);
}

static void put_kernel(const writer *w, const split *s, bool abreast)
{
    const signature *sig = w->sig;
    write_line_mark(w, sig->start);
    write_format(w, "FUNCTION void %N(CONTEXT, %s)", sig->name,
                 sig->stepped ? "LANES" : "UNUSED ulong ITEM");
    write_body_start(w);
    write_line_mark(w, sig->body);
    write_gap(w, sig->body);
    write_tokens(w, sig->body + 1, sig->end);
    fputs("}\n", w->out);
    if (abreast) {
        fputs("#if IS_SPLIT\n", w->out);
        split_write(w, s);
        fputs("#endif\n", w->out);
    }
    const token *last = sig->end;
    while (last->kind != TOKEN_END)
        last++;
    put_part(w, sig->end, last);
}

char *generate_program(const signature *sig, const split *s, const kernel_frame *frame,
                       const recipe *r)
{
    char *program = NULL;
    size_t size;
    writer w = {open_memstream(&program, &size), sig};
    if (!w.out) return NULL;
    if (r->experiment.scalar) fputs("#pragma GCC optimize(\"no-tree-vectorize\")\n", w.out);
    put_definitions(&w, s, r);
    fputs(frame->prelude, w.out);
    put_vectors(&w);
    put_part(&w, sig->tokens, sig->head);
    fputs(frame->head, w.out);
    for (size_t i = 0; i < sig->count; i++)
        if (is_plain_tally(&sig->arguments[i])) put_tally(&w, frame->tally, r, i);
    fputs(frame->words, w.out);
    put_part(&w, sig->head, sig->start);
    put_kernel(&w, s, s->scanned);
    fputs(frame->entry, w.out);
    bool failed = ferror(w.out);
    if (!fclose(w.out) && !failed) return program;
    free(program);
    return NULL;
}

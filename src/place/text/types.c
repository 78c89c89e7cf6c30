#include "place/text/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16, MOST_INTEGER_WORDS = 4 };

const char *const scalar_names[] = {"char", "uchar", "short", "ushort", "int",
                                    "uint", "long",  "ulong", "float",  "double"};
static const char *const other_names[] = {
    "int8_t",  "uint8_t bool",    "int16_t", "uint16_t", "int32_t signed", "uint32_t unsigned",
    "int64_t", "uint64_t size_t", "",        ""};

static const char integer_words[] = "signed unsigned char short int long";

int type_vector_width(const token *word, lf_scalar *scalar)
{
    if (word->kind != TOKEN_WORD || !strchr("23486", word->start[word->length - 1])) return 0;
    for (*scalar = 0; *scalar < COUNT(scalar_names); ++*scalar) {
        int stem = (int)strlen(scalar_names[*scalar]);
        if (word->length <= stem || strncmp(word->start, scalar_names[*scalar], stem) != 0)
            continue;
        token width = {.start = word->start + stem, .length = word->length - stem};
        if (token_among(&width, "2 3 4 8 16")) return (int)strtol(width.start, nullptr, 10);
    }
    return 0;
}

const char *type_vector_member(int width, int index)
{
    static const char names[][3] = {"x",  "y",  "z",  "w",  "s0", "s1", "s2", "s3", "s4", "s5",
                                    "s6", "s7", "s8", "s9", "sa", "sb", "sc", "sd", "se", "sf"};
    return names[index + (width > 4 ? 4 : 0)];
}

static bool find_scalar(const token *word, lf_scalar *scalar)
{
    for (*scalar = 0; *scalar < COUNT(scalar_names); ++*scalar)
        if (token_is(word, scalar_names[*scalar]) || token_among(word, other_names[*scalar]))
            return true;
    return false;
}

bool type_is_built_in(const token *word)
{
    lf_scalar scalar;
    return find_scalar(word, &scalar) || type_vector_width(word, &scalar);
}

static const token *past_const(const token *t)
{
    return token_is(t, "const") ? t + 1 : t;
}

static const token *past_integer(const token *t)
{
    for (int words = 0; words < MOST_INTEGER_WORDS && token_among(t, integer_words); words++)
        t++;
    return t;
}

const token *type_skip(const token *t)
{
    t = past_const(t);
    if (token_among(t, "struct union enum")) {
        t += 1 + (t[1].kind == TOKEN_WORD);
        if (token_is(t, "{")) t = token_skip(t);
    } else if (token_among(t, integer_words)) {
        t = past_integer(t);
    } else {
        t += t->kind == TOKEN_WORD;
    }
    return past_const(t);
}

typedef struct reader {
    const definitions *known;
    int depth;
    lf_error *err;
} reader;

/* To a power of two. */
static size_t aligned(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* Puts `part` at the end of `whole`, with `prefix` before each of its paths. */
static lf_status append(reader *r, const token *where, layout *whole, const char *prefix,
                        const layout *part)
{
    size_t count = whole->count + part->count;
    if (count > TYPE_MOST_FIELDS)
        return token_fail(where, r->err, "a type may hold at most %d numbers", TYPE_MOST_FIELDS);
    lf_field *fields = realloc(whole->fields, count * sizeof *fields);
    if (!fields) return FAIL(r->err, LF_ERR_MEMORY, "no memory for a type");
    whole->fields = fields;
    size_t offset = aligned(whole->size, part->alignment);
    for (const lf_field *from = part->fields; whole->count < count; from++) {
        lf_field *to = &fields[whole->count++];
        *to = (lf_field){.scalar = from->scalar, .offset = offset + from->offset};
        if (snprintf(to->path, sizeof to->path, "%s%s", prefix, from->path) >= (int)sizeof to->path)
            return token_fail(where, r->err, "the name of the field %s... is too long", to->path);
    }
    whole->size = offset + part->size;
    if (part->alignment > whole->alignment) whole->alignment = part->alignment;
    return LF_OK;
}

static lf_status append_number(reader *r, const token *where, layout *whole, const char *path,
                               lf_scalar scalar)
{
    size_t size = lf_scalar_size(scalar);
    return append(r, where, whole, path, &(layout){&(lf_field){.scalar = scalar}, 1, size, size});
}

static lf_scalar integer_of(const token *t)
{
    lf_scalar scalar = LF_INT32;
    bool is_unsigned = false;
    for (const token *end = past_integer(t); t < end; t++) {
        is_unsigned |= token_is(t, "unsigned");
        if (token_among(t, "char short long")) find_scalar(t, &scalar);
    }
    return scalar + is_unsigned;
}

static lf_status check_definite(reader *r, const token *where, const definition *d)
{
    if (!d || !d->ambiguous) return LF_OK;
    return token_fail(where, r->err, "%.*s has more than one definition; keep only one",
                      SPELT(&d->name));
}

/* Gives `t` itself, unless it is a macro that stands for one token. */
static lf_status expand(reader *r, const token *t, token *meaning)
{
    const definition *d = definitions_find(r->known, t, false);
    *meaning = d && d->value.kind != TOKEN_END ? d->value : *t;
    return check_definite(r, t, d);
}

static const token *past_brackets(const token *t)
{
    while (token_is(t, "["))
        t = token_skip(t);
    return t;
}

static lf_status append_vector(reader *r, const token *where, layout *whole, lf_scalar scalar,
                               int width)
{
    lf_status status = LF_OK;
    for (int i = 0; !status && i < width; i++) {
        char path[4];
        snprintf(path, sizeof path, ".%s", type_vector_member(width, i));
        status = append_number(r, where, whole, path, scalar);
    }
    return status;
}

static lf_status read_declared(reader *r, const token *type, const token *brackets, layout *out);

/* NOLINTBEGIN(misc-no-recursion): read_declared limits the depth. */

static lf_status read_members(reader *r, const token *brace, layout *out)
{
    lf_status status = LF_OK;
    const token *t = brace + 1;
    for (const token *type = t; !status && !token_is(t, "}"); t++) {
        if (t == type) t = type_skip(type);
        const token *name = t;
        t = past_brackets(t + (name->kind == TOKEN_WORD));
        if (name->kind != TOKEN_WORD || !token_among(t, ", ;"))
            return token_fail(name, r->err,
                              "\"%.*s\": a struct that is an argument may hold only "
                              "numbers, vectors, structs and arrays of those",
                              SPELT(t));
        layout member = {};
        char prefix[sizeof member.fields->path];
        snprintf(prefix, sizeof prefix, ".%.*s", SPELT(name));
        status = read_declared(r, type, name + 1, &member);
        if (!status) status = append(r, name, out, prefix, &member);
        free(member.fields);
        if (token_is(t, ";")) type = t + 1;
    }
    if (status) return status;
    if (!out->count) return token_fail(brace, r->err, "the struct is empty");
    out->size = aligned(out->size, out->alignment);
    return LF_OK;
}

static lf_status read_struct(reader *r, const token *tag, layout *out)
{
    if (token_is(tag, "{")) return read_members(r, tag, out);
    const definition *d = definitions_find(r->known, tag, true);
    if (!d) return token_fail(tag, r->err, "struct %.*s is not defined", SPELT(tag));
    return check_definite(r, tag, d) ? LF_ERR_INPUT : read_members(r, d->start, out);
}

static lf_status read_typedef(reader *r, const definition *d, layout *out)
{
    const token *brackets = type_skip(d->start) + 1;
    if (!token_among(past_brackets(brackets), ", ;"))
        return token_fail(brackets, r->err, "expected ; after the typedef of %.*s",
                          SPELT(&d->name));
    return read_declared(r, d->start, brackets, out);
}

static lf_status read_type(reader *r, const token *t, layout *out)
{
    t = past_const(t);
    if (token_is(t, "struct")) return read_struct(r, t + 1, out);
    if (token_among(t, integer_words)) return append_number(r, t, out, "", integer_of(t));
    token word;
    if (expand(r, t, &word)) return LF_ERR_INPUT;
    const definition *d = definitions_find(r->known, &word, false);
    if (check_definite(r, t, d)) return LF_ERR_INPUT;
    if (d && d->kind == DEFINED_TYPE) return read_typedef(r, d, out);
    lf_scalar scalar;
    if (!d && find_scalar(&word, &scalar)) return append_number(r, t, out, "", scalar);
    int width = d ? 0 : type_vector_width(&word, &scalar);
    if (width) return append_vector(r, t, out, scalar, width);
    return token_fail(t, r->err, "\"%.*s\" is not a number, a vector or a struct of those",
                      SPELT(t));
}

static lf_status read_array(reader *r, const token *type, const token *bracket, layout *out)
{
    token size;
    if (expand(r, bracket + 1, &size)) return LF_ERR_INPUT;
    long count = size.kind == TOKEN_NUMBER ? strtol(size.start, nullptr, 0) : 0;
    if (count < 1 || !token_is(bracket + 2, "]"))
        return token_fail(bracket, r->err,
                          "give the array's length as a number, or a #define of one");
    layout entry = {};
    lf_status status = read_declared(r, type, bracket + 3, &entry);
    for (long i = 0; !status && i < count; i++) {
        char index[24];
        snprintf(index, sizeof index, "[%ld]", i);
        status = append(r, bracket, out, index, &entry);
    }
    free(entry.fields);
    return status;
}

static lf_status read_declared(reader *r, const token *type, const token *brackets, layout *out)
{
    if (r->depth == DEEPEST)
        return token_fail(type, r->err, "types may nest at most %d deep", DEEPEST);
    r->depth++;
    lf_status status = brackets && token_is(brackets, "[") ? read_array(r, type, brackets, out)
                                                           : read_type(r, type, out);
    r->depth--;
    return status;
}

/* NOLINTEND(misc-no-recursion) */

lf_status type_lay_out(const definitions *known, const token *t, const token *brackets, layout *out,
                       lf_error *err)
{
    return read_declared(&(reader){.known = known, .err = err}, t, brackets, out);
}

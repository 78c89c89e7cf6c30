/* The header of an NPY file, which is a Python dictionary:
 *     {'descr': [('pos', '<f4', (3,)), ('', '|V4')], 'fortran_order': False, 'shape': (10,), } */
#include "formats/npy_internal.h"

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

/* An item with more numbers than MOST_FIELDS can be copied, but has no fields. */
enum { MOST_DEPTH = 32, MOST_FIELDS = 1 << 16 };

typedef struct span {
    const char *start;
    int length;
} span;

/* After a failure every step does nothing, so only the end needs to check. */
typedef struct parser {
    const char *at;
    npy_array *array;
    size_t field_capacity;
    bool fields_dropped;
    lf_status status;
    lf_error *err;
} parser;

static void expected(parser *p, const char *what)
{
    if (p->status) return;
    int shown = (int)strcspn(p->at, "\n");
    p->status = FAIL(p->err, LF_ERR_INPUT, "bad header: expected %s at \"%.*s\"", what,
                     shown < 24 ? shown : 24, p->at);
}

static void out_of_memory(parser *p)
{
    p->status = FAIL(p->err, LF_ERR_MEMORY, "no memory for the header");
}

static void skip_space(parser *p)
{
    while (isspace((unsigned char)*p->at))
        p->at++;
}

static bool accept(parser *p, const char *word)
{
    skip_space(p);
    if (p->status || strncmp(p->at, word, strlen(word)) != 0) return false;
    p->at += strlen(word);
    return true;
}

static void expect(parser *p, const char *word)
{
    if (!accept(p, word)) expected(p, word);
}

/* Steps to the next element of a list that `close` ends. Python allows a comma after the last. */
static bool has_next(parser *p, size_t seen, const char *close)
{
    if (seen && !accept(p, ",")) {
        expect(p, close);
        return false;
    }
    return !accept(p, close) && !p->status;
}

static span parse_string(parser *p)
{
    accept(p, "u"); /* Python 2. */
    char quote = *p->at;
    if (!p->status && (quote == '\'' || quote == '"')) {
        const char *start = p->at + 1, *end = start;
        while (*end && *end != quote)
            end += end[0] == '\\' && end[1] ? 2 : 1;
        if (*end && end - start < INT32_MAX) {
            p->at = end + 1;
            return (span){start, (int)(end - start)};
        }
    }
    expected(p, "a string");
    return (span){"", 0};
}

static bool span_is(span text, const char *word)
{
    return strlen(word) == (size_t)text.length && !memcmp(text.start, word, strlen(word));
}

static size_t parse_size(parser *p)
{
    skip_space(p);
    char *end;
    errno = 0;
    size_t size = strtoull(p->at, &end, 10);
    if (!isdigit((unsigned char)*p->at) || errno) expected(p, "a size");
    p->at = end;
    accept(p, "L"); /* Python 2. */
    return size;
}

static void parse_shape(parser *p, npy_shape *shape)
{
    expect(p, "(");
    for (shape->rank = 0; has_next(p, shape->rank, ")");) {
        if (shape->rank == NPY_MAX_RANK) expected(p, "at most 64 axes");
        if (!p->status) shape->size[shape->rank++] = parse_size(p);
    }
}

static void add_field(parser *p, npy_field field)
{
    npy_array *array = p->array;
    p->fields_dropped |= array->field_count == MOST_FIELDS;
    if (p->status || p->fields_dropped) return;
    if (array->field_count == p->field_capacity) {
        p->field_capacity = 2 * p->field_capacity + 1;
        npy_field *grown = reallocarray(array->fields, p->field_capacity, sizeof *grown);
        if (!grown) {
            out_of_memory(p);
            return;
        }
        array->fields = grown;
    }
    array->fields[array->field_count++] = field;
}

/* Makes `field` part of something larger. No kernel could name a path that does not fit. */
static void nest(parser *p, npy_field *field, const char *opening, span name, size_t offset)
{
    npy_field inner = *field;
    int length = snprintf(field->path, sizeof field->path, "%s%.*s%s", opening, name.length,
                          name.start, inner.path);
    p->fields_dropped |= length >= (int)sizeof field->path;
    field->offset += offset;
}

static void add_if_number(parser *p, span code, bool big_endian)
{
    static const struct {
        const char *code;
        lf_scalar scalar;
        npy_coding coding;
    } numbers[] = {
        {"b1", LF_UINT8, NPY_BOOL},        {"f2", LF_FLOAT32, NPY_FLOAT16},
        {"i1", LF_INT8, NPY_AS_SCALAR},    {"u1", LF_UINT8, NPY_AS_SCALAR},
        {"i2", LF_INT16, NPY_AS_SCALAR},   {"u2", LF_UINT16, NPY_AS_SCALAR},
        {"i4", LF_INT32, NPY_AS_SCALAR},   {"u4", LF_UINT32, NPY_AS_SCALAR},
        {"i8", LF_INT64, NPY_AS_SCALAR},   {"u8", LF_UINT64, NPY_AS_SCALAR},
        {"f4", LF_FLOAT32, NPY_AS_SCALAR}, {"f8", LF_FLOAT64, NPY_AS_SCALAR},
    };
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (span_is(code, numbers[i].code))
            add_field(p, (npy_field){.scalar = numbers[i].scalar,
                                     .coding = numbers[i].coding,
                                     .big_endian = big_endian});
}

/* A type such as '<f4', '|S10' or '<M8[ns]'. This and the next three give the size in bytes. */
static size_t parse_simple_type(parser *p)
{
    span text = parse_string(p), code = text;
    if (p->status) return 0;
    if (strchr("<>|=", *code.start)) code = (span){code.start + 1, code.length - 1};
    char kind = *code.start, *end = nullptr;
    if (kind == 'O') {
        p->status = FAIL(p->err, LF_ERR_UNSUPPORTED,
                         "it holds pickled Python objects; save it with a numeric dtype");
        return 0;
    }
    size_t size = 0;
    if (strchr("biufcSaUVMm", kind) && isdigit((unsigned char)code.start[1]))
        size = strtoull(code.start + 1, &end, 10);
    bool has_unit = end && *end == '[' && (kind == 'M' || kind == 'm');
    if (size > INT32_MAX || (end != code.start + code.length && !has_unit)) {
        p->status =
            FAIL(p->err, LF_ERR_UNSUPPORTED, "unknown dtype '%.*s'", text.length, text.start);
        return 0;
    }
    add_if_number(p, code, *text.start == '>');
    return kind == 'U' ? 4 * size : size;
}

/* Turns the fields from `first` on, which describe `size` bytes, into `length` copies. */
static void repeat_fields(parser *p, size_t first, size_t size, size_t length)
{
    npy_array *array = p->array;
    size_t each = array->field_count - first;
    if (!length) array->field_count = first;
    for (size_t i = 1; each && i < length && !p->status && !p->fields_dropped; i++)
        for (size_t k = 0; k < each; k++)
            add_field(p, array->fields[first + k]);
    for (size_t k = 0; each && first + k < array->field_count; k++) {
        char index[24];
        span text = {index, snprintf(index, sizeof index, "%zu]", k / each)};
        nest(p, &array->fields[first + k], "[", text, k / each * size);
    }
}

static size_t parse_type(parser *p, unsigned depth);

/* The end of a tuple: a type, and perhaps the shape of an array of it. */
/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static size_t parse_shaped_type(parser *p, unsigned depth)
{
    size_t first = p->array->field_count, size = parse_type(p, depth + 1);
    if (!has_next(p, 1, ")")) return size;
    npy_shape shape;
    parse_shape(p, &shape);
    for (size_t axis = shape.rank; axis-- && !p->status;) {
        repeat_fields(p, first, size, shape.size[axis]);
        if (ckd_mul(&size, size, shape.size[axis])) expected(p, "a smaller item");
    }
    accept(p, ",");
    expect(p, ")");
    return size;
}

static span parse_member_name(parser *p)
{
    if (!accept(p, "(")) return parse_string(p);
    parse_string(p); /* A title. */
    expect(p, ",");
    span name = parse_string(p);
    expect(p, ")");
    return name;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static size_t parse_members(parser *p, unsigned depth)
{
    size_t offset = 0;
    for (size_t seen = 0; has_next(p, seen, "]"); seen++) {
        expect(p, "(");
        span name = parse_member_name(p);
        expect(p, ",");
        size_t first = p->array->field_count, size = parse_shaped_type(p, depth);
        p->array->fields_left_out |= name.length && first == p->array->field_count;
        for (size_t k = first; k < p->array->field_count; k++)
            nest(p, &p->array->fields[k], ".", name, offset);
        if (ckd_add(&offset, offset, size)) expected(p, "a smaller item");
    }
    return offset;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static size_t parse_type(parser *p, unsigned depth)
{
    if (depth > MOST_DEPTH) expected(p, "less nesting");
    if (accept(p, "[")) return parse_members(p, depth);
    if (accept(p, "(")) return parse_shaped_type(p, depth);
    return parse_simple_type(p);
}

static void parse_descr(parser *p)
{
    skip_space(p);
    const char *start = p->at;
    p->array->item_size = parse_type(p, 0);
    if (p->fields_dropped) p->array->field_count = 0;
    p->array->descr = strndup(start, (size_t)(p->at - start));
    if (!p->array->descr) out_of_memory(p);
}

static void parse_order(parser *p)
{
    p->array->fortran_order = accept(p, "True");
    if (!p->array->fortran_order && !accept(p, "False")) expected(p, "True or False");
}

static void parse_array_shape(parser *p)
{
    parse_shape(p, &p->array->shape);
}

lf_status npy_parse_header(const char *text, npy_array *array, lf_error *err)
{
    struct {
        const char *name;
        void (*parse)(parser *p);
        bool seen;
    } keys[] = {
        {"descr", parse_descr, false},
        {"fortran_order", parse_order, false},
        {"shape", parse_array_shape, false},
    };
    parser p = {.at = text, .array = array, .err = err};
    expect(&p, "{");
    for (size_t count = 0; has_next(&p, count, "}"); count++) {
        span name = parse_string(&p);
        expect(&p, ":");
        if (p.status) break;
        size_t k = 0;
        while (k < COUNT(keys) && (keys[k].seen || !span_is(name, keys[k].name)))
            k++;
        if (k == COUNT(keys))
            return FAIL(err, LF_ERR_INPUT, "bad header: the key '%.*s' is unknown or repeated",
                        name.length, name.start);
        keys[k].seen = true;
        keys[k].parse(&p);
    }
    skip_space(&p);
    if (*p.at) expected(&p, "its end");
    for (size_t k = 0; !p.status && k < COUNT(keys); k++)
        if (!keys[k].seen) return FAIL(err, LF_ERR_INPUT, "bad header: no '%s'", keys[k].name);
    return p.status;
}

/* A kernel's type as a dtype. The nesting is recovered from the paths of its fields. */
#include "formats/npy_internal.h"

#include "base/scalar.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The fields of one object. Their paths agree in the first `named` characters. */
typedef struct part {
    const lf_field *fields;
    size_t count, named, size;
} part;

/* If the part is an array, adds its axes to `shape` and gives its first element. */
static part element_of(part whole, npy_shape *shape)
{
    const char *first = whole.fields[0].path + whole.named;
    const char *last = whole.fields[whole.count - 1].path + whole.named;
    part element = whole;
    while (*first == '[' && shape->rank < NPY_MAX_RANK) {
        size_t length = strtoull(last + 1, nullptr, 10) + 1;
        shape->size[shape->rank++] = length;
        element.count /= length;
        first = strchr(first, ']') + 1;
        last = strchr(last, ']') + 1;
    }
    element.named = (size_t)(first - whole.fields[0].path);
    if (element.count < whole.count)
        element.size = whole.fields[element.count].offset - whole.fields[0].offset;
    return element;
}

/* The member of `whole` that starts at its field `first`, without padding at its end. */
static part member_at(part whole, size_t first)
{
    const lf_field *fields = whole.fields + first;
    size_t named = whole.named + 1 + strcspn(fields->path + whole.named + 1, ".["), count = 1;
    while (first + count < whole.count && !strncmp(fields[count].path, fields->path, named) &&
           strchr(".[", fields[count].path[named]))
        count++;
    const lf_field *last = &fields[count - 1];
    return (part){fields, count, named,
                  last->offset + lf_scalar_size(last->scalar) - fields->offset};
}

static void print_padding(FILE *out, size_t from, size_t to)
{
    if (to > from) fprintf(out, "('', '|V%zu'), ", to - from);
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static void print_part(FILE *out, part whole)
{
    const lf_field *fields = whole.fields;
    if (!fields->path[whole.named]) {
        size_t size = lf_scalar_size(fields->scalar);
        fprintf(out, "'%c%c%zu'", size > 1 ? '<' : '|', *scalar_name(fields->scalar), size);
        return;
    }
    size_t offset = fields->offset;
    fputc('[', out);
    for (size_t i = 0; i < whole.count;) {
        npy_shape shape = {};
        part member = member_at(whole, i), element = element_of(member, &shape);
        print_padding(out, offset, fields[i].offset);
        fprintf(out, "('%.*s', ", (int)(member.named - whole.named - 1),
                fields[i].path + whole.named + 1);
        print_part(out, element);
        if (shape.rank) fprintf(out, ", %s", npy_describe_shape(&shape).text);
        fputs("), ", out);
        size_t elements;
        npy_shape_count(&shape, &elements);
        offset = fields[i].offset + elements * element.size;
        i += member.count;
    }
    print_padding(out, offset, fields->offset + whole.size);
    fputc(']', out);
}

/* Only its name tells a float3 from a struct of x, y and z. */
static bool is_vector(const lf_type *type)
{
    static const char *const stems[] = {"char", "short", "int", "long", "float", "double", nullptr};
    const char *name = type->name + (type->name[0] == 'u');
    for (const char *const *stem = stems; *stem; stem++) {
        if (strncmp(name, *stem, strlen(*stem)) != 0) continue;
        char *end;
        const char *digits = name + strlen(*stem);
        return isdigit((unsigned char)*digits) && strtoull(digits, &end, 10) == type->field_count &&
               !*end;
    }
    return false;
}

char *npy_descr_of_type(const lf_type *type, npy_shape *shape)
{
    part whole = {type->fields, type->field_count, 0, type->size};
    if (shape->rank < NPY_MAX_RANK && is_vector(type)) {
        shape->size[shape->rank++] = type->field_count;
        whole.named = strlen(type->fields->path);
    }
    char *text = nullptr;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return nullptr;
    print_part(out, whole);
    if (!fclose(out)) return text;
    free(text);
    return nullptr;
}

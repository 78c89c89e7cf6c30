#include "place/text/definitions.h"

#include "place/text/types.h"

#include <stdlib.h>
#include <string.h>

static bool read_macro(const token *t, definition *found)
{
    token inner = *t;
    if (!token_next_within(t, &inner) || !token_is(&inner, "define") ||
        !token_next_within(t, &inner))
        return false;
    *found = (definition){DEFINED_MACRO, .name = inner};
    if (!token_next_within(t, &inner)) return true;
    token value = inner;
    if (!token_next_within(t, &inner)) found->value = value;
    return true;
}

static bool read_declaration(const token *t, definition *found)
{
    if (t->kind != TOKEN_WORD || t[1].kind == TOKEN_END) return false;
    if (token_is(t, "typedef"))
        *found = (definition){DEFINED_TYPE, .name = *type_skip(t + 1), .start = t + 1};
    else if (token_is(t, "struct") && token_is(t + 2, "{"))
        *found = (definition){DEFINED_STRUCT, .name = t[1], .start = t + 2};
    else if (token_is(t + 1, "(") && token_is(token_skip(t + 1), "{"))
        *found = (definition){DEFINED_FUNCTION, .name = *t, .start = token_skip(t + 1)};
    else
        return false;
    return found->name.kind == TOKEN_WORD;
}

/* Only counts them if `list` is nullptr. */
static size_t list_definitions(const token *t, definition *list)
{
    size_t count = 0;
    for (const token *outer = t; t->kind != TOKEN_END; t++) {
        definition found;
        bool defines = t->kind == TOKEN_DIRECTIVE ? read_macro(t, &found)
                                                  : t == outer && read_declaration(t, &found);
        if (defines && list) list[count] = found;
        count += defines;
        if (t == outer) outer = token_skip(t);
    }
    return count;
}

static int compare_names(const void *left, const void *right)
{
    const definition *a = left, *b = right;
    int order = (a->kind == DEFINED_STRUCT) - (b->kind == DEFINED_STRUCT);
    if (!order) order = a->name.length - b->name.length;
    return order ? order : memcmp(a->name.start, b->name.start, (size_t)a->name.length);
}

static bool mean_the_same(const definition *a, const definition *b)
{
    return a->value.kind != TOKEN_END && token_same(&a->value, &b->value);
}

bool definitions_read(const token *all, definitions *out)
{
    definition *list = malloc((list_definitions(all, nullptr) + 1) * sizeof *list);
    *out = (definitions){.sorted = list};
    if (!list) return false;
    size_t count = list_definitions(all, list);
    qsort(list, count, sizeof *list, compare_names);
    for (size_t i = 0; i < count; i++) {
        definition *last = out->count ? &list[out->count - 1] : nullptr;
        if (last && !compare_names(last, &list[i]))
            last->ambiguous |= !mean_the_same(last, &list[i]);
        else
            list[out->count++] = list[i];
    }
    return true;
}

const definition *definitions_find(const definitions *all, const token *name, bool is_tag)
{
    definition wanted = {is_tag ? DEFINED_STRUCT : DEFINED_MACRO, .name = *name};
    return bsearch(&wanted, all->sorted, all->count, sizeof wanted, compare_names);
}

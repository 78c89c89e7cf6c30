/* The names that a kernel's text defines: its macros, and what stands outside its functions. */
#ifndef PLACE_TEXT_DEFINITIONS_H
#define PLACE_TEXT_DEFINITIONS_H

#include "place/text/tokens.h"

typedef enum definition_kind {
    DEFINED_MACRO,
    DEFINED_TYPE,
    DEFINED_FUNCTION,
    DEFINED_STRUCT,
} definition_kind;

typedef struct definition {
    definition_kind kind;
    token name;
    const token *start; /* Of a typedef's type, or of a struct's or a function's braces. */
    token value;        /* Of a macro that stands for one token. Otherwise a TOKEN_END. */
    bool ambiguous;     /* It has another definition, and only a compiler can tell which holds. */
} definition;

typedef struct definitions {
    definition *sorted;
    size_t count;
} definitions;

/* Free out->sorted. It gives false if memory ran out. */
bool definitions_read(const token *all, definitions *out);

/* Gives nullptr if there is none. A struct's tag is apart from all other names, as in C. */
const definition *definitions_find(const definitions *all, const token *name, bool is_tag);

#endif

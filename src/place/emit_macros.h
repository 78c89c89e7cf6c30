/* Expands the preludes' macros. They use no # and no ..., and none refers to itself. */
#ifndef PLACE_EMIT_MACROS_H
#define PLACE_EMIT_MACROS_H

#include "place/emit_text.h"

typedef struct macro {
    const token *directive; /* A #define or an #undef. */
    token name;
    bool certain; /* It is under no #if that is left to the compiler. */
} macro;

typedef struct macros {
    macro *list; /* In the order of the text. */
    size_t count;
} macros;

/* The latest directive about a name, or nullptr. */
const macro *macros_find(const macros *known, const token *name);

/* Expands the text from `start` to `end`, which holds no directive. Unless `everything`, it leaves
 * the names that read better than what they stand for. Free the result, which is nullptr if memory
 * ran out. */
char *macros_expand(const macros *known, const char *start, const char *end, bool everything);

#endif

/* The layout of a kernel's types: numbers, vectors, and its own typedefs and structs of those. */
#ifndef PLACE_TEXT_TYPES_H
#define PLACE_TEXT_TYPES_H

#include "place/text/definitions.h"

#include <lightfast/kernel.h>

enum { TYPE_MOST_FIELDS = 4096 };

/* The numbers in a type. Start it zeroed, and free `fields`. */
typedef struct layout {
    lf_field *fields;
    size_t count, size, alignment;
} layout;

/* The kernel language's names for lf_scalar. */
extern const char *const scalar_names[LF_FLOAT64 + 1];

/* The width of a vector type such as float3, or else 0. */
int type_vector_width(const token *word, lf_scalar *scalar);
/* The name of member `index` of a vector of that width. */
const char *type_vector_member(int width, int index);

/* Whether a word names a number or a vector. */
bool type_is_built_in(const token *word);

/* The token after the type that starts at `t`, such as "const unsigned int" or "struct sphere". */
const token *type_skip(const token *t);

/* Lays out the type that starts at `t`, repeated as the brackets at `brackets` say, if there are
 * any. It fails, naming the cause, for pointers, unions and the like. */
lf_status type_lay_out(const definitions *known, const token *t, const token *brackets, layout *out,
                       lf_error *err);

#endif

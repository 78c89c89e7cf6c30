/* Makes a generated program fit to read. The engine's part of it serves every placement, through
 * macros and tests of constants; these passes leave the plain code of one. The user's part stays as
 * it was written. They are told apart by the #line marks, which only the last pass removes. */
#ifndef PLACE_EMIT_TEXT_H
#define PLACE_EMIT_TEXT_H

#include "place/text/tokens.h"

#include <stdio.h>

/* How a stand-alone compiler differs from the one that the engine calls. */
typedef struct emit_compiler {
    const char *provided;  /* Names that its headers define, with spaces between. */
    const char *qualifier; /* For a user's function that is not marked FUNCTION. */
} emit_compiler;

/* Free the result, which is nullptr if memory ran out. */
char *emit_tidy(const char *program, const emit_compiler *compiler);

/* Each gives false if memory ran out. A #line stands before `all`, so every token has a gap. */
typedef bool emit_pass(FILE *out, const token *all, const emit_compiler *compiler);
emit_pass emit_expand, emit_fold, emit_prune, emit_format;

bool emit_is_users(const token *t);
/* Whether `t` is one of these directives, such as "if ifdef". */
bool emit_is_directive(const token *t, const char *names);
/* The word after a directive's name. */
token emit_subject(const token *directive);

/* Where the space and comments before `t` start. */
const char *emit_gap(const token *t);
/* The tokens up to `end`, with the gap before each. */
void emit_copy(FILE *out, const token *t, const token *end);

enum { EMIT_UNKNOWN = -1 };

/* The value of a condition made of constants, or else EMIT_UNKNOWN. `all` holds their #defines. */
long emit_value(const token *all, const token *t, const token *end);

#endif

/* A kernel's text as C tokens. Macros are not expanded, and a directive is one token. */
#ifndef PLACE_TEXT_TOKENS_H
#define PLACE_TEXT_TOKENS_H

#include "base/error.h"

#include <stddef.h>

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED,
    TOKEN_SIGN,
    TOKEN_DIRECTIVE,
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    int length;
    int line;
    const char *file; /* In its quotes, as the last #line gave it. */
    int file_length;
    /* From a bracket to its other half, or to the end if it is never closed. Otherwise 0. */
    int partner;
} token;

/* The arguments for "%.*s". */
#define SPELT(t) (t)->length, (t)->start

/* Free the result, which ends with a TOKEN_END. It is nullptr if memory ran out. */
token *tokens_read(const char *text);

/* Steps through a directive, from a copy of it, starting with its name. Gives false at the end. */
bool token_next_within(const token *directive, token *inner);

bool token_is(const token *t, const char *spelling);
bool token_same(const token *a, const token *b);
/* `spellings` are separated by spaces. */
bool token_among(const token *t, const char *spellings);

/* The token after `t`, or after the brackets that `t` opens. It stops at the end. */
const token *token_skip(const token *t);

/* The token after the statement that starts at `t`, or else `end`. */
const token *token_past_statement(const token *t, const token *end);

/* What a word stands for, if the text gives it a #define of one token. Otherwise the word. */
token token_meaning(const token *all, const token *word);

/* Sets an error that starts with the token's file and line. */
PRINTF_LIKE(3) lf_status token_fail(const token *t, lf_error *err, const char *format, ...);

#endif

/* What a user's kernel may say.
 *
 * Its own names get an underscore at their end, so that they can be anything: `dot`, `local` and
 * `class` all mean something to one compiler or another. */
#ifndef PLACE_TEXT_FOREIGN_H
#define PLACE_TEXT_FOREIGN_H

#include "place/text/signature.h"

/* Whether a token is one of the user's own names, and not a word of C or of the language. A name
 * from the library, such as `min`, is the user's if the text defines it. */
bool foreign_is_own(const signature *sig, const token *t);

/* The number of arguments, if `t` calls a function such as pow that takes any real type. The GPUs'
 * compilers refuse a mix of types there, so such calls go through a macro, real_pow. */
int foreign_real_arguments(const signature *sig, const token *t);

/* Finds the mistakes that a compiler would report in the generator's words, or not at all. */
lf_status foreign_check(const signature *sig, lf_error *err);

#endif

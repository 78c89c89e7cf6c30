/* Puts a compiler's complaint about a user's kernel into the user's own terms. */
#ifndef PLACE_TEXT_EXPLAIN_H
#define PLACE_TEXT_EXPLAIN_H

#include "place/text/signature.h"

/* Restores the names that the generator changed, and adds a hint if the text shows a common
 * mistake. */
void explain_refusal(const signature *sig, lf_error *err);

#endif

/* Writes parts of a kernel's text into a program. */
#ifndef PLACE_TEXT_WRITER_H
#define PLACE_TEXT_WRITER_H

#include "place/text/signature.h"

#include <stdio.h>

typedef struct writer {
    FILE *out;
    const signature *sig;
} writer;

/* Says where `t` stands in the kernel's own files, so that the compiler's messages point there. */
void write_line_mark(const writer *w, const token *t);

/* The tokens up to `end`, with the space and comments after each. If `guarded`, each `for` and
 * `while` ends once HAS_FAULTED. */
void write_code(const writer *w, const token *t, const token *end, bool guarded);

/* Only the space and comments after `t`. */
void write_gap(const writer *w, const token *t);

/* The tokens up to `end` on one line, less any `const`. */
void write_type(const writer *w, const token *t, const token *end);

/* Names from the kernel's text, such as "planes" or ".centre.x", as the program spells them. */
void write_names(const writer *w, const char *names);

/* Like fprintf, but its only conversions are %d, %s, %N for write_names, and %T for the type of a
 * kernel_argument. */
void write_format(const writer *w, const char *format, ...);

/* Starts the body of a function, in which each VALUE is known by its name. It opens two braces. */
void write_body_start(const writer *w);

#endif

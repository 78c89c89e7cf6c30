/* What the parts of `lightfast why` share. */
#ifndef CLI_WHY_H
#define CLI_WHY_H

#include "formats/why_write.h"

/* What is being timed, and on what. */
void why_print_heading(FILE *out, const why_results *results);
/* What was found at one size. */
void why_print(FILE *out, const why_results *results, size_t index);
/* All sizes side by side. */
void why_print_sweep(FILE *out, const why_results *results);

#endif

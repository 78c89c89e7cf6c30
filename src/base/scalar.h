/* The kinds of number that an array may hold. */
#ifndef BASE_SCALAR_H
#define BASE_SCALAR_H

#include <lightfast/kernel.h>

/* As NumPy has it: "uint8", "float32". */
const char *scalar_name(lf_scalar scalar);
bool scalar_is_real(lf_scalar scalar);
bool scalar_is_unsigned(lf_scalar scalar);

#endif

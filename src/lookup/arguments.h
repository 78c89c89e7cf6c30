/* Gives arrays to the look-up kernels, which have an argument for each width of scalar. */
#ifndef LOOKUP_ARGUMENTS_H
#define LOOKUP_ARGUMENTS_H

#include "lookup/call.h"

/* The stem and the scalar's bits, as in "index16". */
typedef struct argument_name {
    char text[32];
} argument_name;
argument_name name_by_width(const char *stem, lf_array array);

void give_array(launch *l, const char *name, lf_array array);
/* For an array that will be set in full. */
void give_output(launch *l, const char *name, lf_array array);
void give_indices(call *c, launch *l, lf_array index);

/* The top bit of a signed integer that is narrower than 64 bits, or else 0. */
uint32_t index_sign(lf_scalar scalar);

#endif

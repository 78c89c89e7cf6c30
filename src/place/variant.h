/* From a placement to a program that is ready to run. */
#ifndef PLACE_VARIANT_H
#define PLACE_VARIANT_H

#include "place/launch.h"

enum { OWN_GROUP_BYTES = 1024 }; /* Of shared memory: the sums, and whatever a driver keeps. */

/* A variant that is yet to be built. */
variant variant_of(const launch *l, const placement *p);

/* Shares the pool and constant memory out among the arrays. It fails, saying why, if the placement
 * does not fit or is not legal. */
lf_status variant_fit(const launch *l, variant *v, lf_error *err);

/* The text that the device's compiler is given. Free it. */
char *variant_program(const launch *l, const variant *v, const kernel_frame *frame);

/* Fits and compiles. Several threads may build variants of one launch at once. */
lf_status variant_build(const launch *l, variant *v, lf_error *err);

/* The lanes that it keeps busy on the whole device. */
unsigned variant_lanes(const launch *l, const variant *v);

/* Entries in a tile of a table. */
unsigned variant_tile(const variant *v);
/* Bytes in a texel of a table. */
size_t texel_bytes(size_t item_size);
/* Of a plain tally. They are its length, unless an experiment gave it more room. */
size_t tally_cells(const launch_argument *a);

#endif

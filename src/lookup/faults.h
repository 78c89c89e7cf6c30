/* A kernel says only that some entry is bad. These find the first, on the host. */
#ifndef LOOKUP_FAULTS_H
#define LOOKUP_FAULTS_H

#include "lookup/call.h"

/* Each fails, with the entry in its message. Good indices are from `least` to below `end`. */
lf_status refuse_index(call *c, lf_array index, int64_t least, int64_t end);
lf_status refuse_knot(call *c, lf_array xp);

#endif

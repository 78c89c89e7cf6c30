/* Goes before a kernel's first function on a GPU. */
enum { ADDS_IN_ROW = 1 }; /* A thread gains nothing by more. */

#include "place/prelude/common.h"

#include "place/prelude/gpu_adds.h"

#include "place/prelude/gpu_thread.h"

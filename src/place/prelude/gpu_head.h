/* Goes before a kernel's first function on a GPU. */
#include "place/prelude/common.h"

#include "place/prelude/gpu_adds.h"

#include "place/prelude/gpu_thread.h"

/* What every device's head starts with. */
#include "place/prelude/layout.h"

#include "place/prelude/exact.h"

#define UNUSED __attribute__((unused))
#define PASTED(a, b) a##b
#define JOINED(a, b) PASTED(a, b)

/* The part of a thread's state that watch.h keeps. */
#define WATCH_MEMBERS   \
    ulong item;         \
    GLOBAL uint *trace; \
    uint accesses;      \
    bool faulted;

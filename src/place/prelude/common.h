/* What every device's head starts with. */
#include "place/prelude/layout.h"

#include "place/prelude/exact.h"

/* Adds for cells that follow each other. Those past the tally's end must be 0. */
typedef struct exact_row {
    int quanta[ADDS_IN_ROW];
    uint planes[ADDS_IN_ROW];
} exact_row;

#define UNUSED __attribute__((unused))
#define PASTED(a, b) a##b
#define JOINED(a, b) PASTED(a, b)

/* The part of a thread's state that watch.h keeps. */
#define WATCH_MEMBERS   \
    ulong item;         \
    GLOBAL uint *trace; \
    uint accesses;      \
    bool faulted;

/* What tuning found, kept on disk by kernel, device and size of input. */
#ifndef PLACE_MEMO_H
#define PLACE_MEMO_H

#include "base/cache.h"
#include "place/options.h"

typedef struct memo {
    placement placement;
    double items_per_ms;
    unsigned progress; /* Of a search that goes on from run to run. */
} memo;

/* `traits` is whatever else about the input the caller knows to matter, or nullptr. */
cache_key memo_key(const launch *l, uint64_t items, const lf_tuning *tuning, const char *traits);

/* Changes *m, which holds the placement to start from, only if the entry is there and legal. */
bool memo_get(const launch *l, cache_key key, memo *m);
void memo_put(const launch *l, cache_key key, const memo *m);

#endif

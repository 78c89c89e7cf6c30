/* Results that are slow to make, kept on disk under a hash of all that went into them. The cache
 * is only ever a help: an entry that is missing, damaged or unwritable costs time and nothing else.
 * It lives in $LIGHTFAST_CACHE, or else in lightfast/ under $XDG_CACHE_HOME or ~/.cache. */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include <stddef.h>

enum { CACHE_CAP_BYTES = 256 << 20 };

typedef struct cache_key {
    char hex[33];
} cache_key;

/* Hashes the texts in `parts`, which ends with nullptr. */
cache_key cache_key_of(const char *const *parts);

/* Free *data. */
bool cache_get(cache_key key, char **data, size_t *size);

/* Then drops the entries that were used longest ago, down to `cap_bytes`. */
void cache_put(cache_key key, const void *data, size_t size, size_t cap_bytes);

#endif

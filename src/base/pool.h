/* Threads that linger for a moment after their work, since starting them anew for each of many
 * short loops would take longer than the loops. A forked child starts with none. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stddef.h>

typedef void pool_work(void *shared);

/* Calls work(shared) here, and on up to `helpers` other threads if they come before that call
 * ends. Returns when all have finished. */
void pool_share(size_t helpers, pool_work *work, void *shared);

#endif

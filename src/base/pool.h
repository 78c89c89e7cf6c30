/* Threads that serve all the loops of one call, since starting them anew for each of many short
 * loops would take longer than the loops. None outlives the call, so the program that made it may
 * fork, or change its signal mask or its affinity. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <pthread.h>
#include <stddef.h>

typedef struct pool {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    struct offer *newest;
    struct member *members;
    size_t idle; /* With those that are still starting. */
    bool closing;
} pool;

/* Until the end of the block, this thread's loops and those within them share their threads. */
#define KEEP_THREADS                        \
    [[gnu::cleanup(pool_close)]] pool kept; \
    pool_open(&kept)
void pool_open(pool *p);
void pool_close(pool *p);

typedef void pool_work(void *shared);

/* Calls work(shared) here, and on up to `helpers` other threads if they come before that call
 * ends. Returns when all have finished. */
void pool_share(size_t helpers, pool_work *work, void *shared);

#endif

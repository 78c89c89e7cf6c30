#include "base/parallel.h"

#include "base/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct team {
    parallel_task *task;
    void *shared;
    size_t count;
    atomic_size_t next;
} team;

static void *work(void *argument)
{
    team *t = argument;
    for (size_t i; (i = atomic_fetch_add(&t->next, 1)) < t->count;)
        t->task(t->shared, i);
    return nullptr;
}

void parallel_for(size_t count, unsigned threads, parallel_task *task, void *shared)
{
    team t = {.task = task, .shared = shared, .count = count};
    size_t wanted = threads ? threads : system_threads(), started = 0;
    if (wanted > count) wanted = count;
    pthread_t *others = wanted > 1 ? malloc((wanted - 1) * sizeof *others) : nullptr;
    while (others && started < wanted - 1 && !pthread_create(&others[started], nullptr, work, &t))
        started++;
    work(&t);
    while (started)
        pthread_join(others[--started], nullptr);
    free(others);
}

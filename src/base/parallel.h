/* Threads. They are started for each call, so a forked child inherits no dead pool. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

typedef void parallel_task(void *shared, size_t index);

/* Calls task(shared, i) for every i < count, handed out in rising order to at most `threads`
 * threads, the caller among them. 0 threads means system_threads(). It cannot fail: the work of
 * a thread that does not start goes to the others. */
void parallel_for(size_t count, unsigned threads, parallel_task *task, void *shared);

#endif

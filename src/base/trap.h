/* Surviving code of the user's that the processor refuses, as x86 does a division by zero. */
#ifndef BASE_TRAP_H
#define BASE_TRAP_H

#include "base/parallel.h"

/* parallel_for, with a thread for each task. Gives SIGFPE or SIGILL if one broke a task off, or
 * else 0. The process has its own handlers of them back afterwards. */
int trap_parallel_for(unsigned count, parallel_task *task, void *shared);

#endif

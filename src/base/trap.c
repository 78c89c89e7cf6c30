#include "base/trap.h"

#include "base/error.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

static const int numbers[] = {SIGFPE, SIGILL};
static struct sigaction earlier[COUNT(numbers)];
static thread_local sigjmp_buf *landing;

static void on_trap(int number)
{
    if (landing) siglongjmp(*landing, number);
    sigaction(number, &earlier[number == numbers[1]], nullptr); /* It is none of ours. */
    raise(number);
}

/* The handlers stand from the first of several overlapping calls to the last. */
static void count_callers(int change)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int callers;
    const struct sigaction ours = {.sa_handler = on_trap, .sa_flags = SA_NODEFER};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT(numbers); i++) {
        if (!callers) sigaction(numbers[i], &ours, &earlier[i]);
        if (!(callers + change)) sigaction(numbers[i], &earlier[i], nullptr);
    }
    callers += change;
    pthread_mutex_unlock(&lock);
}

typedef struct guarded {
    parallel_task *task;
    void *shared;
    atomic_int caught;
} guarded;

static void run_guarded(void *shared, size_t index)
{
    guarded *g = shared;
    sigjmp_buf here;
    landing = &here;
    switch (sigsetjmp(here, 0)) {
    case 0: g->task(g->shared, index); break;
    case SIGFPE: g->caught = SIGFPE; break;
    default: g->caught = SIGILL;
    }
    landing = nullptr;
}

int trap_parallel_for(unsigned count, parallel_task *task, void *shared)
{
    guarded g = {.task = task, .shared = shared};
    count_callers(1);
    parallel_for(count, count, run_guarded, &g);
    count_callers(-1);
    return g.caught;
}

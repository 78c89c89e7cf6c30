#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

constexpr long linger_ns = 50'000'000;
constexpr long second_ns = 1'000'000'000;

typedef struct offer {
    pool_work *work;
    void *shared;
    size_t vacancies, helpers;
    struct offer *older;
} offer;

typedef struct pool_state {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    offer *newest;
    size_t idle; /* With those that are still starting. */
} pool_state;

#define EMPTY_POOL \
    {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER}
static pool_state pool = EMPTY_POOL;

static void forget_threads(void)
{
    pool = (pool_state)EMPTY_POOL;
}

[[gnu::constructor]] static void prepare_for_forks(void)
{
    pthread_atfork(nullptr, nullptr, forget_threads);
}

/* Gives nullptr if none comes in time. */
static offer *await_vacancy(void)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + linger_ns) / second_ns;
    until.tv_nsec = (until.tv_nsec + linger_ns) % second_ns;
    for (bool late = false;;) {
        offer *o = pool.newest;
        while (o && !o->vacancies)
            o = o->older;
        if (o || late) return o;
        late = pthread_cond_clockwait(&pool.offered, &pool.lock, CLOCK_MONOTONIC, &until);
    }
}

static void *serve(void *)
{
    /* A broken pipe fails the write, whatever the thread that offers the work has blocked. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

    pthread_mutex_lock(&pool.lock);
    for (offer *o; (o = await_vacancy());) {
        o->vacancies--;
        o->helpers++;
        pool.idle--;
        pthread_mutex_unlock(&pool.lock);
        o->work(o->shared);
        pthread_mutex_lock(&pool.lock);
        pool.idle++;
        if (!--o->helpers) pthread_cond_broadcast(&pool.finished);
    }
    pool.idle--;
    pthread_mutex_unlock(&pool.lock);
    return nullptr;
}

/* Gives the number of threads to start, which count as idle from now on. */
static size_t post(offer *o)
{
    size_t vacancies = 0;
    pthread_mutex_lock(&pool.lock);
    o->older = pool.newest;
    for (pool.newest = o; o; o = o->older)
        vacancies += o->vacancies;
    size_t missing = vacancies > pool.idle ? vacancies - pool.idle : 0;
    pool.idle += missing;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.offered);
    return missing;
}

static void withdraw(offer *o, size_t unstarted)
{
    pthread_mutex_lock(&pool.lock);
    pool.idle -= unstarted;
    offer **link = &pool.newest;
    while (*link != o)
        link = &(*link)->older;
    *link = o->older;
    while (o->helpers)
        pthread_cond_wait(&pool.finished, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void pool_share(size_t helpers, pool_work *work, void *shared)
{
    offer o = {work, shared, .vacancies = helpers};
    size_t missing = post(&o);
    for (pthread_t thread; missing && !pthread_create(&thread, nullptr, serve, nullptr); missing--)
        pthread_detach(thread);
    work(shared);
    withdraw(&o, missing);
}

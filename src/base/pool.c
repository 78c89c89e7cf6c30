#include "base/pool.h"

#include <stdlib.h>

typedef struct offer {
    pool_work *work;
    void *shared;
    size_t vacancies, helpers;
    struct offer *older;
} offer;

typedef struct member {
    pthread_t thread;
    struct member *next;
} member;

/* The outermost that this thread opened, or the one that it serves. */
static thread_local pool *current;

void pool_open(pool *p)
{
    *p = (pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                .finished = PTHREAD_COND_INITIALIZER};
    if (!current) current = p;
}

void pool_close(pool *p)
{
    if (current != p) return;
    current = nullptr;
    pthread_mutex_lock(&p->lock);
    p->closing = true;
    pthread_mutex_unlock(&p->lock);
    pthread_cond_broadcast(&p->offered);
    for (member *m; (m = p->members); free(m)) {
        pthread_join(m->thread, nullptr);
        p->members = m->next;
    }
}

/* Gives nullptr once the pool closes. */
static offer *await_vacancy(pool *p)
{
    for (;; pthread_cond_wait(&p->offered, &p->lock)) {
        offer *o = p->newest;
        while (o && !o->vacancies)
            o = o->older;
        if (o || p->closing) return o;
    }
}

static void *serve(void *own)
{
    pool *p = current = own;
    pthread_mutex_lock(&p->lock);
    for (offer *o; (o = await_vacancy(p));) {
        o->vacancies--;
        o->helpers++;
        p->idle--;
        pthread_mutex_unlock(&p->lock);
        o->work(o->shared);
        pthread_mutex_lock(&p->lock);
        p->idle++;
        if (!--o->helpers) pthread_cond_broadcast(&p->finished);
    }
    pthread_mutex_unlock(&p->lock);
    return nullptr;
}

static bool start_member(pool *p)
{
    member *m = malloc(sizeof *m);
    if (!m || pthread_create(&m->thread, nullptr, serve, p)) {
        free(m);
        return false;
    }
    pthread_mutex_lock(&p->lock);
    m->next = p->members;
    p->members = m;
    pthread_mutex_unlock(&p->lock);
    return true;
}

/* Gives the number of threads to start, which count as idle from now on. */
static size_t post(pool *p, offer *o)
{
    size_t vacancies = 0;
    pthread_mutex_lock(&p->lock);
    o->older = p->newest;
    for (p->newest = o; o; o = o->older)
        vacancies += o->vacancies;
    size_t missing = vacancies > p->idle ? vacancies - p->idle : 0;
    p->idle += missing;
    pthread_mutex_unlock(&p->lock);
    pthread_cond_broadcast(&p->offered);
    return missing;
}

static void withdraw(pool *p, offer *o, size_t unstarted)
{
    pthread_mutex_lock(&p->lock);
    p->idle -= unstarted;
    offer **link = &p->newest;
    while (*link != o)
        link = &(*link)->older;
    *link = o->older;
    while (o->helpers)
        pthread_cond_wait(&p->finished, &p->lock);
    pthread_mutex_unlock(&p->lock);
}

void pool_share(size_t helpers, pool_work *work, void *shared)
{
    KEEP_THREADS;
    offer o = {work, shared, .vacancies = helpers};
    size_t missing = post(current, &o);
    while (missing && start_member(current))
        missing--;
    work(shared);
    withdraw(current, &o, missing);
}

#include "base/parallel.h"

#include "base/pool.h"
#include "base/system.h"

#include <stdatomic.h>

typedef struct loop {
    parallel_task *task;
    void *shared;
    size_t count;
    unsigned limit;
    atomic_size_t next;
} loop;

static thread_local unsigned limit;

unsigned parallel_limit(unsigned threads)
{
    unsigned outer_limit = limit;
    limit = threads;
    return outer_limit;
}

void parallel_restore(const unsigned *outer_limit)
{
    limit = *outer_limit;
}

static void take_tasks(void *shared)
{
    loop *l = shared;
    LIMIT_THREADS(l->limit);
    for (size_t i; (i = atomic_fetch_add(&l->next, 1)) < l->count;)
        l->task(l->shared, i);
}

void parallel_for(size_t count, unsigned threads, parallel_task *task, void *shared)
{
    loop l = {.task = task, .shared = shared, .count = count, .limit = limit};
    size_t wanted = threads ? threads : limit;
    if (!wanted && count > 1) wanted = system_threads();
    if (wanted > count) wanted = count;
    if (wanted > 1)
        pool_share(wanted - 1, take_tasks, &l);
    else
        take_tasks(&l);
}

typedef struct ranges {
    parallel_range_task *task;
    void *shared;
    size_t count, size;
} ranges;

static void run_range(void *shared, size_t index)
{
    const ranges *r = shared;
    size_t first = index * r->size, end = first + r->size;
    r->task(r->shared, first, end < r->count ? end : r->count);
}

void parallel_ranges(size_t count, size_t size, unsigned threads, parallel_range_task *task,
                     void *shared)
{
    parallel_for((count + size - 1) / size, threads, run_range,
                 &(ranges){task, shared, count, size});
}

enum { MOST_SELECTING_RANGES = 256 };

typedef struct selection {
    parallel_test *test;
    parallel_placer *put;
    void *shared;
    size_t size, places[MOST_SELECTING_RANGES + 1]; /* Of each range's first, and then the count. */
} selection;

static void count_range(void *shared, size_t first, size_t end)
{
    selection *s = shared;
    size_t passed = 0;
    for (size_t i = first; i < end; i++)
        passed += s->test(s->shared, i);
    s->places[first / s->size + 1] = passed;
}

static void place_range(void *shared, size_t first, size_t end)
{
    const selection *s = shared;
    for (size_t i = first, place = s->places[first / s->size]; i < end; i++)
        if (s->test(s->shared, i)) s->put(s->shared, i, place++);
}

size_t parallel_select(size_t count, unsigned threads, parallel_test *test, parallel_placer *put,
                       void *shared)
{
    selection s = {test, put, shared, .size = PARALLEL_ITEMS + count / MOST_SELECTING_RANGES};
    parallel_ranges(count, s.size, threads, count_range, &s);
    for (size_t i = 0; i < MOST_SELECTING_RANGES; i++)
        s.places[i + 1] += s.places[i];
    parallel_ranges(count, s.size, threads, place_range, &s);
    return s.places[MOST_SELECTING_RANGES];
}

static void touch_range(void *memory, size_t first, size_t end)
{
    enum { LEAST_PAGE = 4096 };
    for (size_t at = first; at < end; at += LEAST_PAGE)
        __atomic_fetch_or((volatile char *)memory + at, 0,
                          __ATOMIC_RELAXED); /* One fault, not two. */
}

void parallel_touch(void *memory, size_t bytes)
{
    parallel_ranges(bytes, LARGE_PAGE, 0, touch_range, memory);
}

void parallel_keep_least(_Atomic size_t *least, size_t value)
{
    size_t known = *least;
    while (value < known && !atomic_compare_exchange_weak(least, &known, value))
        continue;
}

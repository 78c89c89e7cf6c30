/* Loops on the pool's threads. */
#include "base/parallel.h"
#include "base/pool.h"
#include "support/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 5, INNER = 40, PATIENCE_S = 120 };

static pthread_key_t at_thread_end;
static atomic_int threads_ended;

static void count_end(void *)
{
    threads_ended++;
}

static void meet(void *barrier, size_t)
{
    pthread_setspecific(at_thread_end, barrier);
    pthread_barrier_wait(barrier);
}

/* Never returns unless each task gets a thread of its own. */
static void meet_asking_for(unsigned threads)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, THREADS);
    parallel_for(THREADS, threads, meet, &barrier);
    pthread_barrier_destroy(&barrier);
}

static void meet_on_threads(void *, size_t)
{
    meet_asking_for(THREADS);
}

TEST(each_loop_gets_its_threads_whether_they_are_new_or_kept)
{
    alarm(PATIENCE_S);
    parallel_for(3, 3, meet_on_threads, nullptr);
    KEEP_THREADS;
    for (int i = 0; i < 20; i++)
        parallel_for(3, 3, meet_on_threads, nullptr);
    alarm(0);
}

typedef struct visits {
    atomic_int counts[INNER], present, most_present;
} visits;

static void visit(void *shared, size_t index)
{
    visits *v = shared;
    int present = ++v->present;
    if (present > v->most_present) v->most_present = present;
    v->counts[index]++;
    usleep(100);
    v->present--;
}

static void visit_on_two(void *all, size_t index)
{
    parallel_for(INNER, 2, visit, (visits *)all + index);
}

TEST(nested_loops_do_each_task_once_and_keep_to_their_threads)
{
    visits all[3 * THREADS] = {};
    KEEP_THREADS;
    meet_on_threads(nullptr, 0); /* So that more are at hand than a loop may use. */
    parallel_for(LENGTH(all), THREADS, visit_on_two, all);
    for (const visits *v = all; v < all + LENGTH(all); v++) {
        assert_in_range(v->most_present, 1, 2);
        for (size_t i = 0; i < INNER; i++)
            assert_int_equal(v->counts[i], 1);
    }
}

static void visit_on_any(void *all, size_t index)
{
    parallel_for(INNER, 0, visit, (visits *)all + index);
}

static void visit_within_one(visits *all)
{
    LIMIT_THREADS(1);
    parallel_for(THREADS, THREADS, visit_on_any, all);
}

TEST(a_limit_holds_within_loops_and_ends_with_its_block)
{
    visits all[THREADS] = {};
    alarm(PATIENCE_S);
    LIMIT_THREADS(THREADS);
    visit_within_one(all);
    for (const visits *v = all; v < all + THREADS; v++)
        assert_int_equal(v->most_present, 1);
    meet_asking_for(0);
    alarm(0);
}

TEST(touching_memory_leaves_what_it_holds)
{
    enum { BYTES = 5 << 20 };
    char *bytes = memset(scratch(BYTES, 1), 1, BYTES);
    parallel_touch(bytes + 1, BYTES - 1);
    assert_null(memchr(bytes, 0, BYTES));
}

TEST(kept_threads_are_used_again_and_end_with_their_block)
{
    int ended_within;
    threads_ended = 0;
    {
        KEEP_THREADS;
        for (int i = 0; i < 10; i++)
            meet_on_threads(nullptr, 0);
        ended_within = threads_ended;
    }
    assert_int_equal(ended_within, 0);
    assert_int_equal(threads_ended, THREADS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(kept_threads_are_used_again_and_end_with_their_block),
        CASE(each_loop_gets_its_threads_whether_they_are_new_or_kept),
        CASE(a_limit_holds_within_loops_and_ends_with_its_block),
        CASE(touching_memory_leaves_what_it_holds),
        CASE(nested_loops_do_each_task_once_and_keep_to_their_threads)};
    pthread_key_create(&at_thread_end, count_end);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

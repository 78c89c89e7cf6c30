/* Loops on the pool's threads. */
#include "base/parallel.h"
#include "support/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 5, INNER = 40, PATIENCE_S = 120 };

static void meet(void *barrier, size_t)
{
    pthread_barrier_wait(barrier);
}

/* Never returns unless each task gets a thread of its own. */
static void meet_on_threads(void *, size_t)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, THREADS);
    parallel_for(THREADS, THREADS, meet, &barrier);
    pthread_barrier_destroy(&barrier);
}

TEST(each_loop_gets_its_threads_whether_they_linger_or_have_gone)
{
    alarm(PATIENCE_S);
    for (unsigned pause_ms = 0; pause_ms <= 80; pause_ms += 10) {
        parallel_for(3, 3, meet_on_threads, nullptr);
        usleep(1000 * pause_ms);
    }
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
    meet_on_threads(nullptr, 0); /* So that more are at hand than a loop may use. */
    parallel_for(LENGTH(all), THREADS, visit_on_two, all);
    for (const visits *v = all; v < all + LENGTH(all); v++) {
        assert_in_range(v->most_present, 1, 2);
        for (size_t i = 0; i < INNER; i++)
            assert_int_equal(v->counts[i], 1);
    }
}

TEST(a_forked_child_starts_its_own_threads)
{
    meet_on_threads(nullptr, 0);
    pid_t child = fork();
    if (!child) {
        alarm(PATIENCE_S);
        meet_on_threads(nullptr, 0);
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_loop_gets_its_threads_whether_they_linger_or_have_gone),
        CASE(nested_loops_do_each_task_once_and_keep_to_their_threads),
        CASE(a_forked_child_starts_its_own_threads)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

#include "cli/interrupt.h"

#include "base/error.h"
#include "base/system.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { ECHO_MS = 100 };

/* Atomic, since any thread may take the signal. */
static atomic_int noted;
static atomic_llong noted_ms;
static atomic_bool held;
static const char *const *_Atomic litter_paths;
static atomic_size_t litter_count;

/* Dying of the signal itself tells a shell to leave its loop too. */
static void die(int number)
{
    static const char message[] = "lightfast: interrupted\n";
    for (size_t i = 0; i < litter_count; i++)
        if (litter_paths[i]) unlink(litter_paths[i]);
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    signal(number, SIG_DFL);
    raise(number);
}

/* `timeout` and launchers that pass signals on can deliver one request twice. */
static void on_signal(int number)
{
    long long now = (long long)system_now_ms(), first = 0;
    bool again = !atomic_compare_exchange_strong(&noted_ms, &first, now) && now - first > ECHO_MS;
    noted = number;
    if (again || !held) die(number);
}

void interrupt_install(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    /* Without SA_RESTART, a signal breaks off a wait for a pipe. */
    struct sigaction action = {.sa_handler = on_signal}, before;
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (!sigaction(numbers[i], nullptr, &before) && before.sa_handler != SIG_IGN) /* nohup */
            sigaction(numbers[i], &action, nullptr);
}

void interrupt_hold(void)
{
    held = true;
    litter_count = 0;
}

bool interrupt_pending(void)
{
    return noted != 0;
}

int interrupt_defer(void)
{
    return atomic_exchange(&noted, 0);
}

void interrupt_release(const char *const *litter, size_t count)
{
    litter_paths = litter;
    litter_count = count;
    held = false;
    if (noted) die(noted);
}

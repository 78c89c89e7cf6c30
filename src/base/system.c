#include "base/system.h"

#include "base/error.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_DENSE_BYTES = 4 << 20 };

double system_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

unsigned system_threads(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)CPU_COUNT(&allowed);
}

/* Copies what follows `key` and its separator on the first line of `path` that starts with it. */
static bool read_value(const char *path, const char *key, char *value, size_t size)
{
    FILE *file = fopen(path, "r");
    if (!file) return false;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = !strncmp(line, key, strlen(key));
    fclose(file);
    if (!found) return false;
    const char *start = line + strlen(key);
    start += strspn(start, " \t:");
    snprintf(value, size, "%.*s", (int)strcspn(start, "\n"), start);
    return true;
}

uint64_t system_memory_bytes(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    char text[32];
    if (!read_value("/sys/fs/cgroup/memory.max", "", text, sizeof text)) return bytes;
    uint64_t limit = strtoull(text, nullptr, 10); /* "max" reads as 0. */
    return limit && limit < bytes ? limit : bytes;
}

void system_cpu_name(char *name, size_t size)
{
    if (!read_value("/proc/cpuinfo", "model name", name, size)) snprintf(name, size, "CPU");
}

bool system_may_have_gpu(void)
{
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg"};
    for (size_t i = 0; i < COUNT(nodes); i++)
        if (!access(nodes[i], F_OK)) return true;
    return false;
}

void *pages_new(size_t bytes)
{
    void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

void pages_free(void *pages, size_t bytes)
{
    if (pages) munmap(pages, bytes);
}

/* The advice goes to the whole pages within the range. */
void pages_expect_dense(void *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skip = -(uintptr_t)start % page;
    if (bytes > skip) madvise((char *)start + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
}

void *dense_realloc(void *old, size_t bytes)
{
    void *block = realloc(old, bytes);
    /* Advice for only part of the block's mapping would split it, and make realloc copy. */
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (block && bytes >= LEAST_DENSE_BYTES)
        madvise((char *)block - before, before + bytes, MADV_HUGEPAGE);
    return block;
}

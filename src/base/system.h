/* What the operating system knows and lends. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

enum { LARGE_PAGE = 2 << 20 };

/* Milliseconds since some fixed moment. */
double system_now_ms(void);

/* The processors that this process may run on. */
unsigned system_threads(void);

/* The machine's memory, or its container's limit if that is lower. */
uint64_t system_memory_bytes(void);

void system_cpu_name(char *name, size_t size);

/* False if there is certainly no GPU. Asking OpenCL instead takes longer than a small run. */
bool system_may_have_gpu(void);

/* Zeroed memory that costs nothing until it is written, or nullptr. */
void *pages_new(size_t bytes);
void pages_free(void *pages, size_t bytes);
/* Hints that a range will be used all over, at random, so that large pages suit it. */
void pages_expect_dense(void *start, size_t bytes);
/* realloc, for a block that will be filled. With small pages, the faults cost more than that. */
void *dense_realloc(void *old, size_t bytes);

#endif

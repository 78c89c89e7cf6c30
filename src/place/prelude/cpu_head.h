/* Goes before a kernel's first function on the CPU. */
#if IS_STEPPED && defined __SSE__
#include <immintrin.h>
#endif
#if IS_CHECKED
#include <setjmp.h>

static _Thread_local jmp_buf after_fault;
#define abandon_thread() _longjmp(after_fault, 1)

FUNCTION uint raise_atomic(uint *word, uint value)
{
    uint old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (old < value && !__atomic_compare_exchange_n(word, &old, value, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED)) {
    }
    return old;
}
#endif

enum { ADDS_IN_ROW = 8 };

#include "place/prelude/common.h"

#include "place/prelude/cpu_thread.h"

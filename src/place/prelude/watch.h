/* What happens to an index on its way to an array: nothing, unless the program checks it, traces
 * it, or bends it for an experiment. */

#define IS_BENT(array) ((ulong)BENT_ARRAYS >> NUMBER_OF_##array & 1)

FUNCTION uint bend(const thread_state *thread, uint index)
{
    return (index & thread->work.keep) | (thread->lane & BENT_SPREAD);
}

#if BENT_ARRAYS
#define BENT(array, index) (IS_BENT(array) ? bend(&self->thread, (uint)(index)) : (index))
#else
#define BENT(array, index) (index)
#endif

#if IS_CHECKED
/* A thread that cannot stop at a fault, or that the group needs for loading tiles, goes on with
 * index 0. The generator has the user's loops test HAS_FAULTED, or a search might never end. */
#if defined abandon_thread && !HAS_TILED_TABLES
#define HAS_FAULTED false
#define AFTER_FAULT(thread) abandon_thread()
#else
#define HAS_FAULTED (self->thread.faulted)
#define AFTER_FAULT(thread) (thread)->faulted = true
#endif

/* Only a new lowest item is logged, so the log holds the first fault however many there are. */
static __attribute__((noinline, unused)) void log_fault(GLOBAL uint *counters, uint argument,
                                                        uint item, long index)
{
    if (raise_atomic(counters + COUNTER_FIRST_FAULT, ~item) >= ~item) return;
    uint count = add_atomic(counters + COUNTER_FAULTS, 1u);
    fault found = {argument, item, index};
    if (count < MOST_FAULTS) ((GLOBAL fault *)(counters + COUNTER_FAULT_LOG))[count] = found;
}

/* The row of the trace for the thread's item, if it has one. */
FUNCTION GLOBAL uint *trace_row(const thread_state *thread, trace_header header)
{
    uint item = (uint)(thread->item - thread->work.first_item), warp = item / TRACE_WARP;
    if (warp % header.spacing || warp / header.spacing >= header.warps) return 0;
    ulong row = warp / header.spacing * TRACE_WARP + item % TRACE_WARP;
    return thread->trace + sizeof header / sizeof(uint) + row * (1 + 2 * header.visits);
}

FUNCTION uint trace_access(thread_state *thread, uint tag, bool bent, uint index)
{
    trace_header header = *(GLOBAL trace_header *)thread->trace;
    uint visit = thread->accesses++;
    if (bent && visit < header.budget) index = bend(thread, index);
    GLOBAL uint *row = trace_row(thread, header);
    if (row) row[0] = thread->accesses;
    if (row && visit < header.visits) row[1 + 2 * visit] = tag, row[2 + 2 * visit] = index;
    return index;
}

FUNCTION uint check_index(thread_state *thread, uint argument, uint site, bool bent, long index,
                          uint length)
{
    if ((ulong)index >= length) {
        uint item = (uint)(thread->item - thread->work.first_item);
        if (!thread->faulted) log_fault(thread->counters, argument, item, index);
        AFTER_FAULT(thread);
        return 0;
    }
    if (IS_TRACED)
        return trace_access(thread, site * TRACE_ARGUMENTS + argument, bent, (uint)index);
    return bent ? bend(thread, (uint)index) : (uint)index;
}

/* The `| 0` refuses an index that is not an integer, as an unchecked program would. */
#define INDEX(array, index)                                                                      \
    check_index(&self->thread, NUMBER_OF_##array, __LINE__, IS_BENT(array), (long)((index) | 0), \
                LEN(array))
#define OPEN_WATCH(words) (self->thread.trace = (words), self->thread.faulted = false)
#define NOTE_ITEM(number) self->thread.item = (number)
#else
#define INDEX BENT
#define OPEN_WATCH(words)
#define NOTE_ITEM(number)
#endif

#define RUN_ITEM(number)                                         \
    do {                                                         \
        NOTE_ITEM(number);                                       \
        if (IS_TRACED) self->thread.accesses = 0;                \
        KERNEL_NAME(ctx, number);                                \
        if (IS_TRACED) SUM(SUM_ACCESSES, self->thread.accesses); \
    } while (0)

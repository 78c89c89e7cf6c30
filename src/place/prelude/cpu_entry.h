/* Goes after a kernel on the CPU: the entry point, which one thread calls for one slice. It takes
 * the arguments of the GPU's entry point as an array of their addresses. */

#define NEXT(type) (*(type const *)*arguments++)
#define OPEN_TABLE(type, name) \
    self->name = NEXT(void *); \
    self->name##_shape = NEXT(array_shape);
#define OPEN_OUT OPEN_TABLE
#define OPEN_SCRATCH OPEN_TABLE
#define OPEN_RECORDS OPEN_TABLE
#define OPEN_TOTALS OPEN_TABLE
#define OPEN_EXACT_TALLY(type, name)        \
    add_queues name##_queues;               \
    int *name##_words = NEXT(void *);       \
    self->name##_shape = NEXT(array_shape); \
    tally_open(&self->name, name##_words, self->name##_shape, &name##_queues, thread);
#define OPEN_TALLY(type, name)              \
    void *name##_result = NEXT(void *);     \
    self->name##_shape = NEXT(array_shape); \
    open_##name(&self->name, name##_result, NEXT(void *), self->name##_shape, thread);
#define OPEN_VALUE(type, name) self->name = NEXT(type);
#define OPEN_CONSTANT OPEN_VALUE
#define OPEN(kind, type, name, setting) OPEN_##kind(type, name)
#define CLOSE(name)                           \
    flush_##name(&self->name, &self->thread); \
    close_##name(&self->name, &self->thread);
#define GATHER(name) gather_##name(&self->name, &self->thread);

#ifdef STATE_FIELDS
typedef struct saved_thread {
    packet lanes;
    ulong next_item, end_item;
} saved_thread;
_Static_assert(sizeof(saved_thread) <= sizeof(uint) * STATE_WORDS * PACKET_LANES, "too much state");

FUNCTION bool is_busy(CONTEXT, const packet *lanes)
{
    int stages = 0;
    for (int i = 0; i < PACKET_LANES; i++)
        stages |= lanes->stage[i];
    return stages || self->thread.next_item < self->thread.end_item;
}

FUNCTION void run_slice(CONTEXT, void *memory)
{
    saved_thread *saved = memory;
    packet lanes = saved->lanes; /* A local, which no store to a tally can alias. */
    self->thread.next_item = saved->next_item;
    self->thread.end_item = saved->end_item;
    for (uint turn = 0; turn < self->thread.work.turns; turn++) {
        KERNEL_NAME(ctx, &lanes);
        if (self->thread.paused || (self->thread.dry && !is_busy(ctx, &lanes))) break;
    }
    saved->lanes = lanes;
    saved->next_item = self->thread.next_item;
    saved->end_item = self->thread.end_item;
    SUM(SUM_BUSY, is_busy(ctx, &lanes));
    SUM(SUM_PAUSED, self->thread.paused);
}
#else
FUNCTION void run_slice(CONTEXT, UNUSED void *memory)
{
    while (take_items(&self->thread, 1 << 12)) {
        ulong item = self->thread.next_item, end = self->thread.end_item;
#if IS_SPLIT
        for (; end - item >= ITEMS_PER_THREAD; item += ITEMS_PER_THREAD)
            run_abreast(ctx, item, 1);
#endif
#if IS_INDEPENDENT && !defined __clang__
#pragma GCC ivdep
#endif
        for (; item < end; item++)
            RUN_ITEM(item);
    }
}
#endif

static __attribute__((noinline)) void run_thread(const void *const *arguments, unsigned thread,
                                                 unsigned threads)
{
    long sums[SUM_SLOTS] = {0};
    kernel_context context, *self = &context;
    self->thread = (thread_state){.sums = sums,
                                  .lane = thread * PACKET_LANES,
                                  .first_lane = thread * PACKET_LANES,
                                  .all_lanes = threads * PACKET_LANES};
    self->thread.work = NEXT(slice);
    self->thread.counters = NEXT(void *);
    UNUSED long *group_sums = NEXT(void *);
    UNUSED uint *saved = NEXT(void *);
    OPEN_WATCH(saved);
    ARGUMENTS(OPEN)
    if (self->thread.work.gathers) {
        TALLIES(GATHER)
        return;
    }

    run_slice(ctx, IS_STEPPED ? saved + (size_t)self->thread.first_lane * STATE_WORDS : NULL);

    TALLIES(CLOSE)
    SUM(SUM_CHECK, self->thread.check % EXACT_MODULUS);
    if (HAS_SUMS) memcpy(group_sums + (size_t)thread * SUM_SLOTS, sums, sizeof sums);
}

void CPU_ENTRY(const void *const *arguments, unsigned thread, unsigned threads);
void CPU_ENTRY(const void *const *arguments, unsigned thread, unsigned threads)
{
#if IS_CHECKED
    if (_setjmp(after_fault)) return;
#endif
#if IS_STEPPED && defined __SSE__
    /* As on a GPU, subnormals are zero. Some x86 cores take a hundred cycles over each. */
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    run_thread(arguments, thread, threads);
#if IS_STEPPED && defined __SSE__
    _mm_setcsr(mode);
#endif
}

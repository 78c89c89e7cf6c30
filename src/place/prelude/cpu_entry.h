/* Goes after a kernel on the CPU: the entry point, which one thread calls for one slice. It takes
 * the arguments of the GPU's entry point as an array of their addresses. */

#define NEXT(type) (*(type const *)*arguments++)
#define OPEN_TABLE(type, name) \
    ctx->name = NEXT(void *);  \
    ctx->name##_shape = NEXT(array_shape);
#define OPEN_OUT OPEN_TABLE
#define OPEN_SCRATCH OPEN_TABLE
#define OPEN_RECORDS OPEN_TABLE
#define OPEN_TOTALS OPEN_TABLE
#define OPEN_TALLY(type, name)        \
    add_queues name##_queues;         \
    int *name##_words = NEXT(void *); \
    tally_open(&ctx->name, name##_words, NEXT(array_shape), &name##_queues, thread, threads);
#define OPEN_VALUE(type, name) ctx->name = NEXT(type);
#define OPEN_CONSTANT OPEN_VALUE
#define OPEN(kind, type, name, setting) OPEN_##kind(type, name)
#define CLOSE(name) tally_close(&ctx->name, &ctx->thread);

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
    return stages || ctx->thread.next_item < ctx->thread.end_item;
}

FUNCTION void run_slice(CONTEXT, void *memory)
{
    saved_thread *saved = memory;
    packet lanes = saved->lanes; /* A local, which no store to a tally can alias. */
    ctx->thread.next_item = saved->next_item;
    ctx->thread.end_item = saved->end_item;
    for (uint turn = 0; turn < ctx->thread.work.turns; turn++) {
        KERNEL_NAME(ctx, &lanes);
        if (ctx->thread.paused || (ctx->thread.dry && !is_busy(ctx, &lanes))) break;
    }
    saved->lanes = lanes;
    saved->next_item = ctx->thread.next_item;
    saved->end_item = ctx->thread.end_item;
    SUM(SUM_BUSY, is_busy(ctx, &lanes));
    SUM(SUM_PAUSED, ctx->thread.paused);
}
#else
FUNCTION void run_slice(CONTEXT, __attribute__((unused)) void *memory)
{
    while (take_items(&ctx->thread, 1 << 12))
        for (ulong item = ctx->thread.next_item; item < ctx->thread.end_item; item++)
            KERNEL_NAME(ctx, item);
}
#endif

void CPU_ENTRY(const void *const *arguments, unsigned thread, unsigned threads);
void CPU_ENTRY(const void *const *arguments, unsigned thread, unsigned threads)
{
#ifdef __SSE__
    /* As on a GPU, subnormals are zero. Some x86 cores take a hundred cycles over each. */
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    long sums[SUM_SLOTS] = {0};
    kernel_context context, *ctx = &context;
    ctx->thread = (thread_state){
        .sums = sums, .first_lane = thread * PACKET_LANES, .all_lanes = threads * PACKET_LANES};
    ctx->thread.work = NEXT(slice);
    ctx->thread.counters = NEXT(void *);
    long *group_sums = NEXT(void *);
    uint *saved = NEXT(void *);
    ARGUMENTS(OPEN)

    run_slice(ctx, saved + (size_t)ctx->thread.first_lane * STATE_WORDS);

    TALLIES(CLOSE)
    SUM(SUM_CHECK, ctx->thread.check % EXACT_MODULUS);
    memcpy(group_sums + (size_t)thread * SUM_SLOTS, sums, sizeof sums);
#ifdef __SSE__
    _mm_setcsr(mode);
#endif
}

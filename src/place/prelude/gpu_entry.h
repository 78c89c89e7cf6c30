/* Goes after a kernel on a GPU: the entry point, which owns the loop over items. */

#define PARAMETER_ARRAY(pointer, name) , pointer name, array_shape name##_shape
#define PARAMETER_TABLE(type, name) PARAMETER_ARRAY(GLOBAL const type *__restrict, name)
#define PARAMETER_OUT(type, name) PARAMETER_ARRAY(GLOBAL type *, name)
#define PARAMETER_SCRATCH PARAMETER_OUT
#define PARAMETER_RECORDS PARAMETER_OUT
#define PARAMETER_TOTALS(type, name) PARAMETER_TABLE(int, name)
#define PARAMETER_TALLY(type, name) PARAMETER_OUT(int, name)
#define PARAMETER_VALUE(type, name) , type name
#define PARAMETER_CONSTANT(type, name)
#define PARAMETER(kind, type, name, setting) PARAMETER_##kind(type, name)

#define OPEN_TABLE(name, setting) \
    ctx->name = name;             \
    ctx->name##_shape = name##_shape;
#define OPEN_OUT OPEN_TABLE
#define OPEN_SCRATCH OPEN_TABLE
#define OPEN_RECORDS OPEN_TABLE
#define OPEN_TOTALS OPEN_TABLE
#define OPEN_TALLY(name, window_slots)                       \
    GROUP_MEMORY uint name##_window[2 * (window_slots) + 1]; \
    tally_open(&ctx->name, name, name##_shape, name##_window, window_slots);
#define OPEN_VALUE(name, setting) ctx->name = name;
#define OPEN_CONSTANT(name, value) ctx->name = value;
#define OPEN(kind, type, name, setting) OPEN_##kind(name, setting)
#define CLOSE(name) tally_close(&ctx->name, &ctx->thread);

#ifdef STATE_FIELDS
/* A field that these constants leave unused is not saved, so that it needs no register. */
#define SAVED(type) *(GLOBAL type *)(saved + word * ctx->thread.all_lanes + ctx->thread.lane)
#define RESTORE(type, name, kept)         \
    lane.name = (kept) ? SAVED(type) : 0; \
    word++;
#define SAVE(type, name, kept)         \
    if (kept) SAVED(type) = lane.name; \
    word++;

FUNCTION void run_slice(CONTEXT, GLOBAL uint *saved)
{
    STATE_TYPE lane;
    uint word = 0;
    STATE_FIELDS(RESTORE)
    for (uint turn = 0; turn < ctx->thread.work.turns; turn++) {
        KERNEL_NAME(ctx, &lane);
        /* A warp leaves as one, because its threads wait for each other between phases. */
        if (!warp_all(!ctx->thread.paused) || warp_all(ctx->thread.dry && !lane.stage)) break;
    }
    word = 0;
    STATE_FIELDS(SAVE)
    SUM(SUM_BUSY, lane.stage != 0);
    SUM(SUM_PAUSED, ctx->thread.paused);
}
#else
FUNCTION void run_slice(CONTEXT, GLOBAL uint *saved)
{
    for (uint i = ctx->thread.lane; i < ctx->thread.work.items; i += ctx->thread.all_lanes)
        KERNEL_NAME(ctx, ctx->thread.work.first_item + i);
}
#endif

ENTRY void entry(slice work, GLOBAL uint *counters, GLOBAL long *group_sums,
                 GLOBAL uint *saved ARGUMENTS(PARAMETER))
{
    GROUP_MEMORY uint sums[2 * SUM_WAYS * SUM_SLOTS];
    for (uint i = THREAD_IN_GROUP; i < 2 * SUM_WAYS * SUM_SLOTS; i += GROUP_SIZE)
        sums[i] = 0;

    kernel_context context, *ctx = &context;
    ctx->thread.counters = counters;
    ctx->thread.sums = sums;
    ctx->thread.work = work;
    ctx->thread.lane = GROUP * GROUP_SIZE + THREAD_IN_GROUP;
    ctx->thread.all_lanes = GROUPS * GROUP_SIZE;
    ctx->thread.check = 0;
    ctx->thread.dry = ctx->thread.paused = false;
    ARGUMENTS(OPEN)
    group_barrier();

    run_slice(ctx, saved);
    group_barrier();

    TALLIES(CLOSE)
    SUM(SUM_CHECK, ctx->thread.check % EXACT_MODULUS);
    group_barrier();
    if (THREAD_IN_GROUP < SUM_SLOTS)
        group_sums[GROUP * SUM_SLOTS + THREAD_IN_GROUP] = sum_read(&ctx->thread, THREAD_IN_GROUP);
}

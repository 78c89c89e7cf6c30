/* Goes after a kernel on a GPU: the entry point, which owns the loop over items. */

#define PARAMETER_ARRAY(pointer, name) , pointer name, array_shape name##_shape
#define PARAMETER_TABLE(type, name) PARAMETER_ARRAY(GLOBAL const slot_of_##name *__restrict, name)
#define PARAMETER_GLOBAL_TABLE(type, name) PARAMETER_ARRAY(GLOBAL const slot_of_##name *, name)
#define PARAMETER_CONSTANT_TABLE(type, name) \
    PARAMETER_TABLE(type, name), CONSTANT_SPACE const slot_of_##name *constant_of_##name
#define PARAMETER_TEXTURE_TABLE(type, name) PARAMETER_TABLE(type, name) TEXTURE_PARAMETER(name)
#define PARAMETER_SHARED_TABLE PARAMETER_TABLE
#define PARAMETER_TILED_TABLE PARAMETER_TABLE
/* Told that outputs overlap nothing, the compiler would make those tables read-only. */
#if HAS_GLOBAL_TABLES
#define PARAMETER_OUT(type, name) PARAMETER_ARRAY(GLOBAL slot_of_##name *, name)
#else
#define PARAMETER_OUT(type, name) PARAMETER_ARRAY(GLOBAL slot_of_##name *__restrict, name)
#endif
#define PARAMETER_SCRATCH(type, name) PARAMETER_ARRAY(GLOBAL type *, name)
#define PARAMETER_RECORDS PARAMETER_SCRATCH
#define PARAMETER_TOTALS(type, name) PARAMETER_ARRAY(GLOBAL const int *__restrict, name)
#define PARAMETER_TALLY(type, name) PARAMETER_SCRATCH(uint, name), GLOBAL uint *words_of_##name
#define PARAMETER_EXACT_TALLY(type, name) PARAMETER_SCRATCH(int, name)
#define PARAMETER_VALUE(type, name) , type name
#define PARAMETER_CONSTANT(type, name)
#define PARAMETER(kind, type, name, setting) PARAMETER_##kind(type, name)

#if !HAS_POOL
#undef POOL_PARAMETER
#undef DECLARE_POOL
#define POOL_PARAMETER
#define DECLARE_POOL LOCAL uchar *pool = 0
#endif
#define IN_POOL(name) ((LOCAL slot_of_##name *)(pool + name##_shape.offset))

#define OPEN_AT(name, address) \
    self->name = address;      \
    self->name##_shape = name##_shape;
#define OPEN_TABLE(name, setting) OPEN_AT(name, name)
#define OPEN_GLOBAL_TABLE OPEN_TABLE
#define OPEN_CONSTANT_TABLE(name, setting)                                                    \
    OPEN_AT(name, (CONSTANT_SPACE const slot_of_##name *)CONSTANT_ADDRESS(constant_of_##name, \
                                                                          name##_shape.offset))
#define OPEN_TEXTURE_TABLE OPEN_TABLE
#define OPEN_SHARED_TABLE(name, setting) OPEN_AT(name, IN_POOL(name))
#define OPEN_TILED_TABLE(name, setting) OPEN_AT(name, name) self->tile_of_##name = IN_POOL(name);
#define OPEN_OUT OPEN_TABLE
#define OPEN_SCRATCH OPEN_TABLE
#define OPEN_RECORDS OPEN_TABLE
#define OPEN_TOTALS OPEN_TABLE
#define OPEN_TALLY(name, setting)      \
    self->name##_shape = name##_shape; \
    open_##name(&self->name, name, words_of_##name, name##_shape, pool);
#define SLOTS_OF(slots, way) slots
#define WAY_OF(slots, way) way
#define OPEN_EXACT_TALLY(name, setting)                                                          \
    GROUP_MEMORY uint name##_window[2 * SLOTS_OF setting + 1];                                   \
    self->name##_shape = name##_shape;                                                           \
    tally_open(&self->name, name, name##_shape, name##_window, SLOTS_OF setting, WAY_OF setting, \
               pool);
#define OPEN_VALUE(name, setting) self->name = name;
#define OPEN_CONSTANT(name, value)
#define OPEN(kind, type, name, setting) OPEN_##kind(name, setting)

#define STAGE(name, async)                                                                   \
    if (async)                                                                               \
        copy_async(IN_POOL(name), name, LEN(name) * sizeof *name, WIDTH_OF(slot_of_##name)); \
    else                                                                                     \
        COPY_ENTRIES(IN_POOL(name), name, LEN(name));
#define FLUSH(name) flush_##name(&self->name, &self->thread);
#define CLOSE(name) close_##name(&self->name, &self->thread);
#define GATHER(name) gather_##name(&self->name, &self->thread);

#ifdef STATE_FIELDS
/* A field that these constants leave unused is not saved, so that it needs no register. */
#define SAVED(type) *(GLOBAL type *)(saved + word * self->thread.all_lanes + self->thread.lane)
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
    for (uint turn = 0; turn < self->thread.work.turns; turn++) {
        KERNEL_NAME(ctx, &lane);
        /* A warp leaves as one, because its threads wait for each other between phases. */
        if (!warp_all(!self->thread.paused) || warp_all(self->thread.dry && !lane.stage)) break;
    }
    word = 0;
    STATE_FIELDS(SAVE)
    SUM(SUM_BUSY, lane.stage != 0);
    SUM(SUM_PAUSED, self->thread.paused);
}
#else
#if !IS_SPLIT
FUNCTION void run_abreast(CONTEXT, ulong first, uint stride)
{
    ABREAST RUN_ITEM(first + (ulong)abreast * stride);
}
#endif

/* A group takes whole batches, so that all of its threads meet each barrier and need no test of
 * their items. What is left over goes first, to the groups that get the fewest batches. */
FUNCTION void run_slice(CONTEXT, GLOBAL uint *saved)
{
    const uint batch = GROUP_SIZE * ITEMS_PER_THREAD, items = self->thread.work.items;
    const ulong first_item = self->thread.work.first_item;
    const bool batched = IS_SPLIT || ITEMS_PER_THREAD > 1;
    uint whole = batched ? items / batch * batch : 0, group = batched ? GROUPS - 1 - GROUP : GROUP;
    KEEP_ROLLED for (uint i = whole + group * GROUP_SIZE + THREAD_IN_GROUP; i < items;
                     i += self->thread.all_lanes) RUN_ITEM(first_item + i);
    KEEP_ROLLED for (uint first = GROUP * batch; first < whole; first += GROUPS * batch)
        run_abreast(ctx, first_item + (first + THREAD_IN_GROUP), GROUP_SIZE);
}
#endif

ENTRY void entry(slice work, GLOBAL uint *counters, GLOBAL long *group_sums,
                 GLOBAL uint *saved ARGUMENTS(PARAMETER) POOL_PARAMETER)
{
    DECLARE_POOL;
    kernel_context context, *self = &context;
#if HAS_SUMS
    GROUP_MEMORY uint sums[2 * SUM_WAYS * SUM_SLOTS];
    for (uint i = THREAD_IN_GROUP; i < 2 * SUM_WAYS * SUM_SLOTS; i += GROUP_SIZE)
        sums[i] = 0;
    self->thread.sums = sums;
#endif
    self->thread.counters = counters;
    self->thread.work = work;
    self->thread.lane = GROUP * GROUP_SIZE + THREAD_IN_GROUP;
    self->thread.all_lanes = IS_STEPPED ? work.lanes : GROUPS * GROUP_SIZE;
    self->thread.check = 0;
    self->thread.dry = self->thread.paused = false;
    OPEN_WATCH(saved);
    ARGUMENTS(OPEN)
    if (!IS_INDEPENDENT && work.gathers) {
        TALLIES(GATHER)
    }
    STAGED_TABLES(STAGE)
    if (HAS_SUMS || HAS_POOL) group_barrier();

    run_slice(ctx, saved);
    TALLIES(FLUSH)
    if (!IS_INDEPENDENT && (HAS_SUMS || HAS_POOL)) group_barrier();

    TALLIES(CLOSE)
#if HAS_SUMS
    SUM(SUM_CHECK, self->thread.check % EXACT_MODULUS);
    group_barrier();
    if (THREAD_IN_GROUP < SUM_SLOTS)
        group_sums[GROUP * SUM_SLOTS + THREAD_IN_GROUP] = sum_read(&self->thread, THREAD_IN_GROUP);
#endif
}

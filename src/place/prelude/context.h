/* The words of the kernel language that mean the same on every device. ARGUMENTS is generated from
 * the kernel's signature. */

#define MEMBER_ARRAY(pointer, name) \
    pointer name;                   \
    array_shape name##_shape;
#define MEMBER_TABLE(type, name) MEMBER_ARRAY(GLOBAL const type *__restrict, name)
#define MEMBER_OUT(type, name) MEMBER_ARRAY(GLOBAL type *, name)
#define MEMBER_SCRATCH MEMBER_OUT
#define MEMBER_RECORDS MEMBER_OUT
#define MEMBER_TOTALS(type, name) MEMBER_ARRAY(GLOBAL const int *, name)
#define MEMBER_TALLY(type, name) tally name;
#define MEMBER_VALUE(type, name) type name;
#define MEMBER_CONSTANT MEMBER_VALUE
#define MEMBER(kind, type, name, setting) MEMBER_##kind(type, name)

typedef struct kernel_context {
    ARGUMENTS(MEMBER)
    thread_state thread;
} kernel_context;

#define CONTEXT __attribute__((unused)) kernel_context *ctx
#define ARG(name) (ctx->name)
#define LEN(array) (ctx->array##_shape.length)
#define AT(table, index) (ctx->table[index])
#define SET(out, index, value) (ctx->out[index] = (value))
#define ADD(name, cell, amount) tally_add(&ctx->name, &ctx->thread, cell, amount)
#define TOTAL(name, cell) exact_read(ctx->name, ctx->name##_shape, cell, &ctx->thread.check)
#define ANY_TOTAL(name, first, count) exact_any(ctx->name, ctx->name##_shape, first, count)
#define SUM(slot, value) sum_add(&ctx->thread, slot, value)
#define OWN(scratch, index) (ctx->scratch[scratch_index(&ctx->thread, LEN(scratch), index)])
#define APPEND(records) (ctx->records + next_record(&ctx->thread, ctx->records##_shape))
#define JOINED(a, b) a##b
#define COUNT_DOWN(line, count)                                                                    \
    KEEP_ROLLED for (int JOINED(left, line) = (count), JOINED(more, line) = 1; JOINED(more, line); \
                     JOINED(more, line) = --JOINED(left, line) > 0)
/* At least once, which spares a test before the loop. */
#define REPEAT(count) COUNT_DOWN(__LINE__, count)

/* A lane appends at most one record a turn, so a thread may finish its turn once the buffer is
 * down to a record for each lane. */
FUNCTION ulong next_record(thread_state *thread, array_shape shape)
{
    uint record = add_atomic(thread->counters + COUNTER_RECORDS, 1u);
    if (record + thread->all_lanes >= shape.length) thread->paused = true;
    return (ulong)record * shape.ways;
}

#ifdef STATE_FIELDS
#define STATE_MEMBER(type, name, kept) type name;
typedef struct STATE_TYPE {
    STATE_FIELDS(STATE_MEMBER)
} STATE_TYPE;
typedef char state_fits[sizeof(STATE_TYPE) <= sizeof(uint) * STATE_WORDS ? 1 : -1];
#endif

/* The words of the kernel language that mean the same on every device. ARGUMENTS is generated from
 * the kernel's signature. */

#include "place/prelude/watch.h"

#define SLOT_TABLE DEFINE_SLOT
#define SLOT_GLOBAL_TABLE DEFINE_SLOT
#define SLOT_CONSTANT_TABLE DEFINE_SLOT
#define SLOT_SHARED_TABLE DEFINE_SLOT
#define SLOT_OUT DEFINE_SLOT
#define SLOT_SCRATCH(type, name)
#define SLOT_RECORDS(type, name)
#define SLOT_TOTALS(type, name)
#define SLOT_TALLY(type, name)
#define SLOT_EXACT_TALLY(type, name)
#define SLOT_VALUE(type, name)
#define SLOT_CONSTANT(type, name)
#define SLOT(kind, type, name, setting) SLOT_##kind(type, name)
ARGUMENTS(SLOT)

#define MEMBER_ARRAY(pointer, name) \
    pointer name;                   \
    array_shape name##_shape;
#define MEMBER_TABLE(type, name) MEMBER_ARRAY(GLOBAL const slot_of_##name *__restrict, name)
#define MEMBER_OUT(type, name) MEMBER_ARRAY(GLOBAL slot_of_##name *, name)
#define MEMBER_SCRATCH(type, name) MEMBER_ARRAY(GLOBAL type *, name)
#define MEMBER_RECORDS MEMBER_SCRATCH
#define MEMBER_TOTALS(type, name) MEMBER_ARRAY(GLOBAL const int *, name)
#define MEMBER_TALLY(type, name) MEMBER_ARRAY(tally_of_##name, name)
#define MEMBER_EXACT_TALLY(type, name) MEMBER_ARRAY(tally, name)
#define MEMBER_VALUE(type, name) type name;
#define MEMBER_CONSTANT MEMBER_VALUE
#define MEMBER(kind, type, name, setting) MEMBER_##kind(type, name)

typedef struct kernel_context {
    ARGUMENTS(MEMBER)
    thread_state thread;
} kernel_context;

/* OpenCL lets no struct hold a texture, so those go along beside the context. */
#define TEXTURE_PARAMETER(name) , TEXTURE texture_of_##name
#define TEXTURE_ARGUMENT(name) , texture_of_##name
#define CONTEXT UNUSED kernel_context *self TEXTURES(TEXTURE_PARAMETER)
#define ctx self TEXTURES(TEXTURE_ARGUMENT)

#define ARG(name) (VALUE_OF_##name)
#define LEN(array) (self->array##_shape.length)
#define FROM_MEMORY(table, index) FROM_SLOT(table, self->table[index])
#define AT(table, index) READ_##table(table, INDEX(table, index))
#define SET(out, index, value) (self->out[INDEX(out, index)] = TO_SLOT(out, value))
#define ADD(name, cell, amount) add_to_##name(&self->name, &self->thread, INDEX(name, cell), amount)
#define ADD_ROW(name, cell, row) tally_add_row(&self->name, &self->thread, INDEX(name, cell), row)
#define EACH(index, table) for (uint index = 0; index < LEN(table); index++)

/* A split body loops with SCAN, and reads the entry whose index is `scanned` with SCANNED. */
#define SCAN(table) SCAN_##table(LOOP)(table)
#define SCANNED(table) SCAN_##table(ENTRY)(table)
#define LOOP_WHOLE(table) EACH (scanned, table)
#define ENTRY_WHOLE(table) READ_##table(table, BENT(table, scanned))

#define TOTAL(name, cell) exact_read(self->name, self->name##_shape, cell, &self->thread.check)
#define ANY_TOTAL(name, first, count) exact_any(self->name, self->name##_shape, first, count)
#define SUM(slot, value) sum_add(&self->thread, slot, value)
#define OWN(scratch, index) (self->scratch[scratch_index(&self->thread, LEN(scratch), index)])
#define APPEND(records) (self->records + next_record(&self->thread, self->records##_shape))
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

/* ROWS(R) lists R(type, table, index, a, b, c, d): the entry of four words at an index, which is
 * worked out from `key`, goes to those four fields. */
#define TAKE_ROW(type, table, index, a, b, c, d)                                \
    {                                                                           \
        type row = AT(table, index);                                            \
        taker->a = row.x, taker->b = row.y, taker->c = row.z, taker->d = row.w; \
    }
#define FETCH(state, key_field, ROWS) \
    do {                              \
        STATE_TYPE *taker = (state);  \
        uint key = taker->key_field;  \
        ROWS(TAKE_ROW)                \
    } while (0)

typedef char state_fits[sizeof(STATE_TYPE) <= sizeof(uint) * STATE_WORDS ? 1 : -1];
#endif

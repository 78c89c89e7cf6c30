/* The language on the CPU. A thread of a stepped kernel holds a packet of lanes, with an array for
 * each field. A phase sees one lane as a plain struct. Once it is inlined, only the fields that it
 * uses are loaded and stored. */
#define DEFINE_SLOT(type, name) typedef type slot_of_##name;
#define FROM_SLOT(name, slot) (slot)
#define TO_SLOT(name, value) (value)
#define IN_PLACE FROM_MEMORY

#include "place/prelude/context.h"

#define ABREAST KEEP_ROLLED for (int abreast = 0; abreast < ITEMS_PER_THREAD; abreast++)

/* A hint for a read that a later phase will make, so that the misses of all lanes overlap. */
#define SOON(table, index) __builtin_prefetch(&AT(table, index))
#define SOON_ADD(name, cell) \
    __builtin_prefetch(self->name.words + EXACT_MAIN * self->name.length + (cell))

/* A hint about a test of constants. */
#define SELDOM(condition) (bool)__builtin_expect(condition, 0)

/* Takes a few items at a time, so that threads seldom meet at the counter. */
FUNCTION bool take_items(thread_state *thread, uint most)
{
    if (thread->dry) return false;
    uint items = thread->work.items, count = items / thread->all_lanes + 1;
    count = (count < most ? count : most) + ITEMS_PER_THREAD - 1;
    count -= count % ITEMS_PER_THREAD;
    uint first = add_atomic(thread->counters + COUNTER_ITEMS, count);
    thread->dry = first >= items;
    if (thread->dry) return false;
    thread->next_item = thread->work.first_item + first;
    thread->end_item = thread->next_item + (count < items - first ? count : items - first);
    return true;
}

#ifdef STATE_FIELDS
#define PACKET_MEMBER(type, name, kept)                                       \
    _Static_assert(sizeof(type) == sizeof(uint), "a field must be one word"); \
    _Alignas(64) type name[PACKET_LANES];
typedef struct packet {
    STATE_FIELDS(PACKET_MEMBER)
} packet;

/* One bit for each flag, which is 0 or -1. */
FUNCTION uint64_t lane_mask(const int *flags)
{
    uint64_t mask = 0;
#if defined __AVX512DQ__
    for (int i = 0; i < PACKET_LANES; i += 16)
        mask |= (uint64_t)_mm512_movepi32_mask(_mm512_loadu_si512(flags + i)) << i;
#elif defined __AVX__
    for (int i = 0; i < PACKET_LANES; i += 8)
        mask |= (uint64_t)_mm256_movemask_ps(_mm256_loadu_ps((const float *)flags + i)) << i;
#else
    for (int i = 0; i < PACKET_LANES; i++)
        mask |= (uint64_t)(flags[i] & 1) << i;
#endif
    return mask;
}

FUNCTION bool lane_is_idle(CONTEXT, const STATE_TYPE *lane)
{
    return !lane->stage;
}

#define LANES packet *lanes
#define GET_FIELD(type, name, kept) lanes->name[i],
#define GET_LANE {STATE_FIELDS(GET_FIELD)}
#define BLEND_FIELD(type, name, kept) lanes->name[i] = active ? after.name : before.name;

/* Every lane runs the phase, and those that did not want it keep their old values. */
#define EACH_LANE(wanted, statement)                  \
    for (int i = 0; i < PACKET_LANES; i++) {          \
        STATE_TYPE before = GET_LANE, after = before; \
        bool active = wanted(ctx, &before);           \
        statement;                                    \
        STATE_FIELDS(BLEND_FIELD)                     \
    }
#define TOGETHER(wanted, phase) EACH_LANE(wanted, phase(ctx, &after))

#define FLAG_LANES(wanted)                   \
    _Alignas(64) int flags[PACKET_LANES];    \
    for (int i = 0; i < PACKET_LANES; i++) { \
        STATE_TYPE lane = GET_LANE;          \
        flags[i] = -(int)wanted(ctx, &lane); \
    }

/* One address serves all of a lane's fields. Given an index, gcc keeps a sum for each of them. */
#define OWN_FIELD(type, name) (*(type *)(own + offsetof(packet, name)))
#define GET_OWN(type, name, kept) OWN_FIELD(type, name),
#define PUT_OWN(type, name, kept) OWN_FIELD(type, name) = after.name;

/* The lanes that want the phase run `statement` one by one. */
#define LANES_THAT(wanted, statement)                                    \
    do {                                                                 \
        FLAG_LANES(wanted)                                               \
        for (uint64_t mask = lane_mask(flags); mask; mask &= mask - 1) { \
            size_t i = (size_t)__builtin_ctzll(mask);                    \
            char *own = (char *)lanes + sizeof(uint) * i;                \
            STATE_TYPE after = {STATE_FIELDS(GET_OWN)};                  \
            self->thread.lane = self->thread.first_lane + (uint)i;       \
            statement;                                                   \
            STATE_FIELDS(PUT_OWN)                                        \
        }                                                                \
    } while (0)

#define APART(wanted, phase) LANES_THAT(wanted, phase(ctx, &after))
#define APART_WHILE(wanted, phase, most)     \
    LANES_THAT(                              \
        wanted, REPEAT (most) {              \
            phase(ctx, &after);              \
            if (!wanted(ctx, &after)) break; \
        })
#define TOGETHER_THEN(wanted, phase, sequel) \
    do {                                     \
        TOGETHER(wanted, phase)              \
        sequel;                              \
    } while (0)
#define OF_THOSE APART
#define AHEAD APART

enum { BLOCK_LANES = 8 };
typedef float four_words __attribute__((vector_size(16)));
typedef float block_words __attribute__((vector_size(4 * BLOCK_LANES)));

/* Turns a row of four words for each lane of a block into four fields. */
FUNCTION void transpose_rows(const four_words rows[BLOCK_LANES], void *const fields[4])
{
#define PAIR(j) __builtin_shufflevector(rows[j], rows[(j) + 4], 0, 1, 2, 3, 4, 5, 6, 7)
#define LOWS(a, b) __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define HIGHS(a, b) __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15)
    block_words a = LOWS(PAIR(0), PAIR(2)), b = LOWS(PAIR(1), PAIR(3));
    block_words c = HIGHS(PAIR(0), PAIR(2)), d = HIGHS(PAIR(1), PAIR(3));
    block_words columns[] = {LOWS(a, b), HIGHS(a, b), LOWS(c, d), HIGHS(c, d)};
    for (int k = 0; k < 4; k++)
        memcpy(fields[k], &columns[k], sizeof columns[k]);
}

#define FETCH_ROW(type, table, index, a, b, c, d)            \
    for (int j = 0; j < BLOCK_LANES; j++) {                  \
        uint key = keys[j];                                  \
        memcpy(&rows[j], &AT(table, index), sizeof rows[j]); \
    }                                                        \
    transpose_rows(rows, (void *[]){lanes->a + i, lanes->b + i, lanes->c + i, lanes->d + i});

/* A whole block of lanes takes its rows in about the time that one lane would alone. */
#define FETCH_FLAGGED(key_field, ROWS)                                   \
    for (uint64_t mask = lane_mask(flags); mask;) {                      \
        size_t i = (size_t)__builtin_ctzll(mask) & -(size_t)BLOCK_LANES; \
        mask &= ~((((uint64_t)1 << BLOCK_LANES) - 1) << i);              \
        const uint *keys = lanes->key_field + i;                         \
        four_words rows[BLOCK_LANES];                                    \
        ROWS(FETCH_ROW)                                                  \
    }

#define FETCH_IF(wanted, phase, key_field, ROWS)                          \
    do {                                                                  \
        _Alignas(64) int flags[PACKET_LANES];                             \
        EACH_LANE(wanted, flags[i] = -(int)(active & phase(ctx, &after))) \
        FETCH_FLAGGED(key_field, ROWS)                                    \
    } while (0)
#define IN_THREE(wanted, key_field, ROWS, work, needs_more, more)              \
    {FLAG_LANES(wanted) FETCH_FLAGGED(key_field, ROWS)} TOGETHER(wanted, work) \
        APART(needs_more, more)
#define MAKE_ROOM(name, adds) ((void)0)
#define REFILL(begin)                                                                           \
    LANES_THAT(lane_is_idle, {                                                                  \
        if (self->thread.next_item == self->thread.end_item && !take_items(&self->thread, 256)) \
            break;                                                                              \
        begin(ctx, &after, self->thread.next_item++);                                           \
    })
#endif

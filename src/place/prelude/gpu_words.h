/* The language on a GPU, where a thread is one lane. */
#include "place/prelude/gpu_tables.h"

#include "place/prelude/context.h"

#define SOON(table, index) ((void)0)
#define SOON_ADD(name, cell) ((void)0)
#define SELDOM(condition) (condition)
#define ABREAST _Pragma("unroll") for (int abreast = 0; abreast < ITEMS_PER_THREAD; abreast++)

#define LANES STATE_TYPE *lane
#define TOGETHER(wanted, phase) \
    if (wanted(ctx, lane)) phase(ctx, lane)
/* After a rare phase the few threads that ran it would otherwise go on as a warp of their own. */
#define APART(wanted, phase)     \
    do {                         \
        TOGETHER(wanted, phase); \
        warp_gather();           \
    } while (0)
/* The whole warp loops. Where only some threads loop round an atomic, an NVIDIA GPU lets the others
 * go on without them, and they may never join again. */
#define APART_WHILE(wanted, phase, most)         \
    REPEAT (most) {                              \
        APART(wanted, phase);                    \
        if (warp_all(!wanted(ctx, lane))) break; \
    }
#define TOGETHER_THEN(wanted, phase, sequel) \
    do {                                     \
        if (wanted(ctx, lane)) {             \
            phase(ctx, lane);                \
            sequel;                          \
        }                                    \
        warp_gather();                       \
    } while (0)
#define MAKE_ROOM(name, adds)                                                      \
    if (TRAIL_LENGTH && !warp_all(self->name.trail_used + (adds) <= TRAIL_LENGTH)) \
    send_trails(&self->name, &self->thread)
#define OF_THOSE TOGETHER
#define AHEAD(wanted, hints) ((void)0)
#define FETCH_IF(wanted, phase, key_field, ROWS) \
    if (wanted(ctx, lane) && phase(ctx, lane)) FETCH(lane, key_field, ROWS)
#define IN_THREE(wanted, key_field, ROWS, work, needs_more, more) \
    if (wanted(ctx, lane)) {                                      \
        FETCH(lane, key_field, ROWS);                             \
        work(ctx, lane);                                          \
        TOGETHER(needs_more, more);                               \
    }
#define REFILL(begin)                                                                     \
    do {                                                                                  \
        if (!lane->stage && !self->thread.dry) {                                          \
            uint item = add_atomic(self->thread.counters + COUNTER_ITEMS, 1u);            \
            self->thread.dry = item >= self->thread.work.items;                           \
            if (!self->thread.dry) begin(ctx, lane, self->thread.work.first_item + item); \
        }                                                                                 \
        warp_gather();                                                                    \
    } while (0)

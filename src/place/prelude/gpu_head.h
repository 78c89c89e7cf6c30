/* Goes before a kernel's first function on a GPU, where a thread is one lane. */
#include "place/prelude/layout.h"

#include "place/prelude/exact.h"

#include "place/prelude/gpu_thread.h"

#include "place/prelude/context.h"

#define SOON(table, index) ((void)0)
#define LANES STATE_TYPE *lane
#define TOGETHER(wanted, phase) \
    if (wanted(ctx, lane)) phase(ctx, lane)
/* After a rare phase the few threads that ran it would otherwise go on as a warp of their own. */
#define APART(wanted, phase)     \
    do {                         \
        TOGETHER(wanted, phase); \
        warp_gather();           \
    } while (0)
#define TOGETHER_THEN(wanted, phase, sequel) \
    do {                                     \
        if (wanted(ctx, lane)) {             \
            phase(ctx, lane);                \
            sequel;                          \
        }                                    \
        warp_gather();                       \
    } while (0)
#define OF_THOSE TOGETHER
#define REFILL(begin)                                                                   \
    do {                                                                                \
        if (!lane->stage && !ctx->thread.dry) {                                         \
            uint item = add_atomic(ctx->thread.counters + COUNTER_ITEMS, 1u);           \
            ctx->thread.dry = item >= ctx->thread.work.items;                           \
            if (!ctx->thread.dry) begin(ctx, lane, ctx->thread.work.first_item + item); \
        }                                                                               \
        warp_gather();                                                                  \
    } while (0)

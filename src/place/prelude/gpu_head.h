/* Goes before a kernel's first function on a GPU, where a thread is one lane. */
#include "place/prelude/layout.h"

#include "place/prelude/exact.h"

#include "place/prelude/gpu_thread.h"

#include "place/prelude/context.h"

#define LANES STATE_TYPE *lane
#define TOGETHER(wanted, phase) \
    if (wanted(ctx, lane)) phase(ctx, lane)
#define APART TOGETHER
#define REFILL(begin)                                                               \
    if (!lane->stage && !ctx->thread.dry) {                                         \
        uint item = add_atomic(ctx->thread.counters + COUNTER_ITEMS, 1u);           \
        ctx->thread.dry = item >= ctx->thread.work.items;                           \
        if (!ctx->thread.dry) begin(ctx, lane, ctx->thread.work.first_item + item); \
    }

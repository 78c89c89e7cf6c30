/* Uses most of the language, under names that one compiler or another has taken. */
#include <math.h>
#define TAPS 3

typedef struct class {
    float3 local;
    uchar half;
    short weights[TAPS];
} class;

static const int signs[2] = {1, -1};

static float dot(float3 a, float3 b)
{
    return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

FUNCTION int step(CONTEXT, int new)
{
    return AT(bytes, (uint)new % LEN(bytes)).y;
}

/* clang-format off */
KERNEL(every_word, TABLE(class, entry), TABLE(char4, bytes), TABLE(float8, wide), INOUT(float3, thread),
       OUT(long long, work), TALLY(int, counts), VALUE(int, stop), VALUE(float2, slice))
/* clang-format on */
{
    float3 global = AT(thread, ITEM);
    int total = step(ctx, (int)ITEM), unset, pair[2] = {1, 2};
    const float8 v = AT(wide, ITEM % LEN(wide));
    if (ITEM % 7 == 3) return;
    EACH (j, entry) {
        if (AT(entry, j).half % 5 == 0) continue;
        if (total % 97 == stop) break;
        if (dot(global, AT(entry, j).local) > slice.y) return;
        total += signs[j & 1] * AT(entry, j).weights[ITEM % TAPS] + AT(entry, 0).half;
    }
    unset = abs(total) + pair[1];
    EACH (k, bytes)
        unset += max(AT(bytes, k).w, min(k, 3));
    SET(thread, ITEM, make_float3(global.y, sqrtf(fabsf(v.s7)) / slice.x, fminf(v.s0, global.x)));
    SET(work, ITEM, (long long)((ulong)unset << 33));
    ADD(counts, abs(total) % LEN(counts), -3);
}

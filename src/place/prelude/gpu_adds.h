/* The adds from which a GPU's tallies are built. Those that are `far` go to the device's memory,
 * and those that are `near` to the group's. An add whose word is narrower than its amount gives
 * back what did not fit. */

#define SAME(x) (x)
/* What a card does that has no atomic add for a type. It gives the word's old value. */
#define DEFINE_EXCHANGE(name, space, type, bits, swap, to_bits, from_bits)                    \
    FUNCTION type name(space type *word, type amount)                                         \
    {                                                                                         \
        bits seen = *(volatile space bits *)word, expected;                                   \
        do {                                                                                  \
            expected = seen;                                                                  \
            seen = swap((space bits *)word, expected, to_bits(from_bits(expected) + amount)); \
        } while (seen != expected);                                                           \
        return from_bits(seen);                                                               \
    }

DEFINE_EXCHANGE(far_exchange_uint, GLOBAL, uint, uint, swap_if_equal, SAME, SAME)

#define NO_OWNER 0xffffffffu

/* A window is a direct-mapped cache of cells in the group's memory. A slot belongs to the first
 * cell that asks for it. The cells that everyone wants are asked for early, so the window finds the
 * hot spot without being told where it is. */
FUNCTION uint window_slot(uint cell, uint slots)
{
    return (cell + ((cell >> 5) * 0x9e3779b1u >> 16)) & (slots - 1);
}

FUNCTION bool window_holds(LOCAL uint *owner, uint cell)
{
    uint seen = *(volatile LOCAL uint *)owner;
    if (seen == NO_OWNER) swap_if_equal(owner, NO_OWNER, cell);
    return seen == cell;
}

#if !IS_INDEPENDENT
#define DEFINE_CARRYING(name, space)                          \
    FUNCTION ulong name(space uint *word, ulong amount)       \
    {                                                         \
        uint low = (uint)amount, high = (uint)(amount >> 32); \
        high += add_atomic(word, low) > ~low;                 \
        return (ulong)high << 32;                             \
    }
DEFINE_CARRYING(far_carrying, GLOBAL)
DEFINE_CARRYING(near_add_ulong, LOCAL)

#define far_add_uint add_atomic
#define near_add_uint(word, amount) (add_atomic(word, amount), 0)

#ifdef add_long_atomic
#define far_add_ulong add_long_atomic
DEFINE_EXCHANGE(far_exchange_ulong, GLOBAL, ulong, ulong, swap_long_if_equal, SAME, SAME)
#else
FUNCTION void far_add_ulong(GLOBAL ulong *word, ulong amount)
{
    uint high = (uint)(far_carrying((GLOBAL uint *)word, amount) >> 32);
    if (high) add_atomic((GLOBAL uint *)word + 1, high);
}
#endif

DEFINE_EXCHANGE(far_exchange_float, GLOBAL, float, uint, swap_if_equal, float_bits, bits_float)
DEFINE_EXCHANGE(near_exchange_float, LOCAL, float, uint, swap_if_equal, float_bits, bits_float)
#ifdef add_float_atomic
#define far_add_float add_float_atomic
#else
#define far_add_float far_exchange_float
#endif

#ifdef add_near_real
#define near_add_float(word, amount) (add_near_real(word, amount), 0)
#define near_add_double near_add_float
#else
#define near_add_float(word, amount) (near_exchange_float(word, amount), 0)
#define near_add_double(word, amount) (near_exchange_double(word, amount), 0)
#endif

#if HAS_DOUBLES
DEFINE_EXCHANGE(far_exchange_double, GLOBAL, double, ulong, swap_long_if_equal, double_bits,
                bits_double)
DEFINE_EXCHANGE(near_exchange_double, LOCAL, double, ulong, swap_long_if_equal, double_bits,
                bits_double)
#ifdef add_double_atomic
#define far_add_double add_double_atomic
#else
#define far_add_double far_exchange_double
#endif
#endif
#endif

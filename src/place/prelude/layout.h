/* What the host and every generated kernel agree on. */
#ifndef PLACE_PRELUDE_LAYOUT_H
#define PLACE_PRELUDE_LAYOUT_H

/* Goes with each array argument. */
typedef struct array_shape {
    unsigned length;      /* Items of a table, cells of a tally, records, or scratch words. */
    unsigned ways;        /* Copies of a tally, or words in a record. */
    unsigned planes;      /* Of a tally that is read: how many may hold something. */
    unsigned window_open; /* Of a tally that has a window: whether to use it. */
} array_shape;

/* One launch's share of the work. */
typedef struct slice {
    unsigned long first_item;
    unsigned items; /* That may be started. */
    unsigned turns; /* Of a stepped kernel, after which it saves its lanes and returns. */
} slice;

/* Words that all threads share. The host clears them before each slice. */
enum {
    COUNTER_ITEMS = 0,
    COUNTER_RECORDS = 32, /* Each has its own cache line. */
    COUNTER_LOCKS = 64,
    QUEUE_TILES = 64,
    LOCK_SPACING = 16,
    COUNTER_WORDS = COUNTER_LOCKS + QUEUE_TILES * LOCK_SPACING,
};

/* Each group hands back SUM_SLOTS sums after a slice. The first ones are the kernel's. */
enum {
    SUM_KERNEL_SLOTS = 12,
    SUM_BUSY = SUM_KERNEL_SLOTS, /* Not 0 while the group has unfinished items. */
    SUM_PAUSED,                  /* Not 0 if it stopped for want of room for records. */
    SUM_CHECK,                   /* Quanta added to or read from tallies, modulo EXACT_MODULUS. */
    SUM_TOP_CARRIES,
    SUM_SLOTS,
};

enum {
    PACKET_LANES = 64, /* Items that a CPU thread has in flight. */
    STATE_WORDS = 80,  /* The most that an item may keep between slices. */
};

/* A cell of an exact tally is the sum of one signed 32-bit word from each plane, where a unit of
 * plane k is worth 2^(24 (k - EXACT_MAIN)) quanta. A deposit goes to the one plane in which it has
 * 8 to 31 bits, so one narrow add keeps it to 0.8% or better over 96 binary orders of magnitude.
 * A word that overflows carries into the next plane. The last plane holds carries only.
 * Modulo 2^23 - 1 each plane is worth twice the one before, which makes a cheap checksum. */
enum {
    EXACT_PLANES = 5,
    EXACT_MAIN = 2,
    EXACT_SHIFT = 24,
    EXACT_MODULUS = (1 << (EXACT_SHIFT - 1)) - 1,
};

#endif

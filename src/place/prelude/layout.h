/* What the host and every generated kernel agree on. */
#ifndef PLACE_PRELUDE_LAYOUT_H
#define PLACE_PRELUDE_LAYOUT_H

/* Where a table is read from. The last three go through the pool in each group's memory. */
enum {
    TABLE_READONLY,
    TABLE_GLOBAL,
    TABLE_CONSTANT,
    TABLE_TEXTURE,
    TABLE_SHARED,
    TABLE_ASYNC,
    TABLE_TILED,
    TABLE_WAYS,
};

/* What an add passes through, in this order. With none of these it is one atomic add. */
#define TALLY_MERGE 1     /* A register, until the thread adds to another cell. */
#define TALLY_WARP 2      /* One sum of the warp's adds to the same cell. */
#define TALLY_SHARED 4    /* A whole copy in the group's memory. */
#define TALLY_WINDOW 8    /* A cache of cells there. */
#define TALLY_NARROW 16   /* A 32-bit word: with a carry for a long, or else a float. */
#define TALLY_EXCHANGE 32 /* A loop of compare-and-swap in place of the atomic add. */
#define TALLY_PRIVATE 64  /* On the CPU, the thread's own copy. */
#define TALLY_TRAIL 128   /* For an exact tally, a list of the thread's latest adds. */
#define TALLY_DROPPED 256 /* Nothing at all, as an experiment. */

/* Goes with each array argument. */
typedef struct array_shape {
    unsigned length; /* Items of a table, cells of a tally, records, or scratch words. */
    unsigned ways;   /* Copies of a tally, or words in a record. */
    /* Entries of a tile, cells in a copy of a plain tally, or planes of an exact one that is read
     * and may hold something there. */
    unsigned extent;
    unsigned mode;   /* A tally's TALLY_ flags; on a GPU, the slots of a plain tally's window. */
    unsigned offset; /* In bytes, of its part of the pool or of CUDA's constant memory. */
} array_shape;

/* One launch's share of the work. */
typedef struct slice {
    unsigned long first_item;
    unsigned items;   /* That may be started. */
    unsigned turns;   /* Of a stepped kernel, after which it saves its lanes and returns. */
    unsigned lanes;   /* That a stepped kernel has room for. Those past the launch's own rest. */
    unsigned gathers; /* If not 0, it only sums the copies of plain tallies into their results. */
    unsigned keep;    /* The bits that an experiment keeps of an index. */
} slice;

/* Words that all threads share. The host clears them before each slice. */
enum {
    COUNTER_ITEMS = 0,
    COUNTER_RECORDS = 32, /* Each has its own cache line. */
    COUNTER_FAULTS = 48,
    COUNTER_FIRST_FAULT, /* The complement of the lowest item in the slice that has had one. */
    COUNTER_LOCKS = 64,
    QUEUE_TILES = 64,
    LOCK_SPACING = 16,
    COUNTER_FAULT_LOG = COUNTER_LOCKS + QUEUE_TILES * LOCK_SPACING,
    MOST_FAULTS = 256,
    COUNTER_WORDS = COUNTER_FAULT_LOG + 4 * MOST_FAULTS,
};

/* An index out of range. */
typedef struct fault {
    unsigned argument, item; /* Within the slice. */
    long index;
} fault;

/* A trace is this header and then a row for each traced item: the number of its accesses, and for
 * each of the first `visits` a tag and an index. A tag is the line in the text, times
 * TRACE_ARGUMENTS, plus the argument. Items are traced in warps of 32 neighbours. */
typedef struct trace_header {
    unsigned warps, spacing; /* Every `spacing`th warp of the slice, up to so many. */
    unsigned visits;
    unsigned budget; /* An item's indices are bent this often at most, so that its loops end. */
} trace_header;

enum { TRACE_WARP = 32, TRACE_ARGUMENTS = 64, SUM_ACCESSES = 0 };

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
    COPY_GAP = 32,     /* Cells between threads' copies of a tally, so that they share no line. */
    STATE_WORDS = 104, /* The most that an item may keep between slices. */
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

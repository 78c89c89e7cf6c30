/* What a photon remembers. It flies along a ray that starts where it last turned, and whatever it
 * may meet is kept as a distance along that ray. A visit is its stay in one voxel or element. */
#include "photon/kernel/layout.h"

enum {
    IDLE,
    FLYING,
    AIMING,   /* In a mesh, it has yet to see whether it will scatter before a wall. */
    BLOCKED,  /* It will not. */
    CROSSED,  /* It has reached a wall, and has yet to look behind it. */
    CHANGING, /* Something else lies there. */
    LAUNCHING,
    MISSED,
    SEARCHING,
    ENTERING,
    /* The rest are settled once a turn. */
    WEARY, /* It has crossed a wall, and is due for roulette or for banking. */
    FOUND, /* As CHANGING, after a search. */
    AT_INTERFACE,
    ESCAPED,
    TIMED_OUT,
    DROPPED,
};

#define HAS(extra) SELDOM((ARG(extras) & EXTRA_##extra) != 0)

/* The last member says when a field must outlast a turn. */
/* clang-format off */
#define STATE_TYPE photon
#define STATE_FIELDS(F) \
    F(int, stage, true) \
    F(uint, r0, true) F(uint, r1, true) F(uint, r2, true) F(uint, r3, true) /* Its stream. */ \
    F(uint, dither, ARG(saves) || HAS(SHARES)) \
    F(float, dx, true) F(float, dy, true) F(float, dz, true) \
    F(float, scatter_at, true) \
    F(float, entered_at, true)          /* Where the visit began: negative after a turn. */ \
    F(float, booked, BOOKS_IN_PIECES)   /* The length of the visit that is in the tally. */ \
    F(float, weight, true)              /* After that length. */ \
    F(float, launch_weight, true) \
    F(float, unabsorbed_weight, true)   /* At launch, or at the last roulette or banking. */ \
    F(float, halvings, true)            /* Before this visit. A running product would stall. */ \
    F(float, absorbed, true)            /* In units of ln 2. */ \
    F(float, clock, true)               /* At the start of the visit. */ \
    F(float, epoch, true)               /* These two hold what those two were banked into. */ \
    F(float, absorbed_before, true) \
    F(int, gate, ARG(gated)) F(float, gate_end, ARG(gated)) F(float, gate_gain, ARG(gated)) \
    F(uint, label, true)                /* 0 until it first enters tissue. */ \
    F(float, decay, true) F(float, free_path, true) F(float, g, true) F(float, n, true) \
    F(float, path, true)                /* These three count from the last change of label. */ \
    F(float, scatters, ARG(ledger_rows) > LEDGER_SCATTERS || HAS(RETRACE)) \
    F(float, momentum, ARG(ledger_rows) > LEDGER_MOMENTUM || HAS(RETRACE)) \
    F(uint, slot, false) F(int, quanta, false) F(uint, plane, false) /* A deposit on its way. */ \
    F(uint, source, HAS(EMITTERS)) F(uint, pixel, HAS(SHARING)) F(uint, item, HAS(RETRACE)) \
    F(float, cosine, false)             /* A deflection on its way from the table. */ \
    F(int, marked, false)               /* These five are a piece on its way: see routes.h. */ \
    F(float, mark_at, false) F(float, mark_clock, false) \
    F(float, real, false) F(float, imaginary, false) \
    GEOMETRY_FIELDS(F)
/* clang-format on */

/* What lies behind a wall. */
typedef struct side {
    optics medium;
    uint label;
} side;

#define FAR 1e30f
#define LN2 0.693147181f
#define TWO_PI 6.28318531f

/* The choices that change a kernel's speed and nothing else, and their names. */
#ifndef PLACE_PLACEMENT_H
#define PLACE_PLACEMENT_H

#include "place/prelude/layout.h"
#include "place/text/signature.h"

/* The knobs before these are the kernel's arguments. */
enum {
    KNOB_ITEMS = SIGNATURE_MAX_ARGUMENTS, /* That a thread runs abreast. */
    KNOB_GROUP,
    KNOB_GRID,
    KNOB_TURNS, /* The most in a slice of a stepped kernel, if not 0. */
    KNOBS,
};

enum {
    GRID_RESIDENT, /* As many groups as run at once, each taking many batches. */
    GRID_FULL,     /* A group for each batch. */
};

enum { CPU_ITEMS = 64, CHOICE_NAME_SIZE = 64 };

typedef struct choice {
    unsigned way;    /* A TABLE_ way, TALLY_ flags, or the knob's number. */
    unsigned copies; /* Of a tally; of a group, how many should be resident, or 0. */
    /* Of a tally's window. An exact tally keeps them while the window is shut, so that opening it
     * needs no other program. With a trail, the adds that each thread holds. */
    unsigned slots;
} choice;

typedef struct placement {
    choice of[KNOBS];
} placement;

/* A bit for each knob. */
typedef uint64_t knob_set;
#define KNOB_BIT(knob) ((knob_set)1 << (knob))

enum { USUAL_TRAIL = 5, USUAL_SLOTS = 1024 };

bool choice_same(choice a, choice b);
/* The slots of the window that an exact tally is compiled with, though it may be shut. */
static inline unsigned choice_window(choice c)
{
    return c.way & TALLY_TRAIL ? 0 : c.slots;
}

const char *knob_name(const signature *sig, size_t knob);

/* `threads` is the CPU's, or 0 on any other device. */
void choice_name(const signature *sig, unsigned threads, size_t knob, choice c,
                 char name[CHOICE_NAME_SIZE]);

/* Such as "planes=constant,items=8". */
void placement_write(const signature *sig, unsigned threads, const placement *p, knob_set knobs,
                     char *text, size_t size);

/* Changes what `text` names, and adds those knobs to *named. */
lf_status placement_read(const signature *sig, unsigned threads, const char *text, placement *p,
                         knob_set *named, lf_error *err);

#endif

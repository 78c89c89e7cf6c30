/* The kinds of particle met so far, and what is known of each. A kind is one element, type, residue
 * or class, so a particle is of up to four. */
#ifndef FORMATS_PARTICLES_KINDS_H
#define FORMATS_PARTICLES_KINDS_H

#include "formats/canvas.h"
#include "formats/elements.h"
#include "formats/particles_style.h"

enum { MOST_KINDS = 4096, KIND_SLOT_BITS = 13 };

typedef struct kind {
    particle_label label;
    particle_name column;
    bool known, hidden, coloured; /* The last if the list of colours names it. */
    float radius;                 /* From the list of radii, or -1. */
    const element *element;       /* Or nullptr. */
    colour paint;
} kind;

typedef struct kind_table {
    const char *const *lists;
    size_t count;
    unsigned painted[PARTICLE_NAMES]; /* How many of the palette's colours each column has taken. */
    bool atom_names;                  /* The elements are a force field's names, so CA is carbon. */
    kind slots[1 << KIND_SLOT_BITS];
} kind_table;

/* Adds a frame's kinds. Classes past the limit are left out, and anything else is refused. */
lf_status kinds_learn(kind_table *table, const particle_frame *frame, lf_error *err);

lf_status kinds_check_used(const kind_table *table, style_list which, lf_error *err);

/* Where a kind is, or else where it would go. */
static inline kind *kinds_find(kind_table *table, particle_name column, particle_label label)
{
    size_t slot = (label + column) * 0x9e3779b97f4a7c15 >> (64 - KIND_SLOT_BITS);
    for (;; slot = (slot + 1) % (1 << KIND_SLOT_BITS)) {
        kind *k = &table->slots[slot];
        if (!k->known || (k->label == label && k->column == column)) return k;
    }
}

/* The palette's colour for a label that the table had no room for, or for no label at all. */
colour kinds_spare_colour(particle_label label);

/* What a list gives for all that it does not name. Empty if nothing. */
span list_fallback(const char *list);

#endif

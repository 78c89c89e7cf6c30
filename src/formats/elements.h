/* The chemical elements, as they are drawn. */
#ifndef FORMATS_ELEMENTS_H
#define FORMATS_ELEMENTS_H

#include "formats/span.h"

typedef struct element {
    char symbol[4];
    float radius;    /* In angstroms. */
    uint32_t colour; /* 0xRRGGBB. */
} element;

/* Each gives nullptr if there is none. */
const element *element_numbered(size_t atomic_number);
/* By its symbol, in any letter case. D is hydrogen. */
const element *element_named(span symbol);
/* By a force field's name for an atom, in which CA is carbon, OW oxygen, and CL and CLA chlorine.
 */
const element *element_of_atom(span name);

#endif

/* What the digits kernel and its host agree on. */
#ifndef PLACE_KERNEL_DIGITS_H
#define PLACE_KERNEL_DIGITS_H

enum { DIGITS_COPY, DIGITS_TAKE, DIGITS_ADD };

/* A window holds rows. Row r has plane r % EXACT_PLANES of the cells of block r / EXACT_PLANES. */
enum { ROW_CELLS = 64 };

enum { SUM_FILLED_CELLS, SUM_TOP_DIGITS };

#endif

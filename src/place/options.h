/* Which placements there are for a launch, and which to start from. */
#ifndef PLACE_OPTIONS_H
#define PLACE_OPTIONS_H

#include "place/variant.h"

enum { MOST_OPTIONS = 24 };

/* The kernel as one would first write it: global memory, atomic adds, an item for each thread. */
placement placement_plain(const launch *l);

/* A rule of thumb, for runs that are too short to tune. */
placement placement_default(const launch *l, uint64_t items);

/* The knobs that mean something for this launch on its device. */
knob_set placement_knobs(const launch *l);

/* The knobs of `knobs`, those that usually matter most first. Gives their number. */
size_t placement_order(const launch *l, knob_set knobs, size_t order[KNOBS]);

/* What a knob could be set to, some of which depends on `from`. They need not be legal. */
size_t placement_options(const launch *l, const placement *from, size_t knob,
                         choice options[MOST_OPTIONS]);

/* `from` with one knob changed, and the grid too if that suits it and is not in `fixed`. */
placement placement_with(const launch *l, const placement *from, size_t knob, choice c,
                         knob_set fixed);

/* Whether a choice is only there to be compared with: it is slow by design, or loses digits. */
bool choice_is_for_comparison(const launch *l, size_t knob, choice c);

bool placement_same(const placement *a, const placement *b);
void placement_describe(const launch *l, const placement *p, char *text, size_t size);

/* Applies a user's pins, and checks that the outcome is legal. Other choices give way to them. */
lf_status placement_pin(const launch *l, const char *pins, placement *p, knob_set *fixed,
                        lf_error *err);

#endif

/* Stands before the real header on the include path, and shows each deposit to the test before it
 * is rounded. Rounding is put off until the add, where the cell is known, so `exact` carries the
 * value and its noise until then. The tally gets what it always does. */
#include_next "place/prelude/cpu_head.h"

void shadow_add(unsigned slot, float amount);

FUNCTION void add_to_both(tally *t, thread_state *thread, uint slot, exact unrounded)
{
    float amount = bits_float((uint)unrounded.quanta);
    shadow_add(slot, amount);
    tally_add(t, thread, slot, to_exact(amount, unrounded.plane));
}

#define to_exact(value, noise) ((exact){(int)float_bits(value), noise})
#define tally_add add_to_both

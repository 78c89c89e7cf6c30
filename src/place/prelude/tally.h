/* The rest of one tally of plain numbers, on any device. */

FUNCTION void THIS(flush)(THIS(tally_of) * t, thread_state *thread)
{
    if (t->held != 0) THIS(send_to)(t, t->held_cell, t->held);
    t->held = 0;
}

FUNCTION void THIS(add_to)(THIS(tally_of) * t, thread_state *thread, uint cell, THIS_TYPE value)
{
    THIS_SUM amount = (THIS_SUM)value;
    /* The compiler cannot tell that this is all but never false, so it still works both out. */
    if (THIS_WAY & TALLY_DROPPED && (cell ^ float_bits((float)value)) != thread->work.keep) return;
    if (!THIS_MERGES) {
        THIS(send_to)(t, cell, amount);
        return;
    }
    if (cell != t->held_cell) THIS(flush)(t, thread);
    t->held_cell = cell;
    t->held += amount;
}

/* Leaves the copies zero, for the next run. */
FUNCTION void THIS(gather)(THIS(tally_of) * t, thread_state *thread)
{
    if ((GLOBAL void *)t->words == (GLOBAL void *)t->result) return;
    THIS_CELLS
    {
        THIS_SUM sum = (THIS_SUM)t->result[cell];
        KEEP_ROLLED for (uint copy = 0; copy < t->shape.ways; copy++)
        {
            GLOBAL THIS_WORD *word = t->words + copy * THIS_STRIDE + cell;
            sum += *word;
            *word = 0;
        }
        t->result[cell] = (THIS_TYPE)sum;
    }
}

#undef THIS
#undef THIS_TYPE
#undef THIS_WAY
#undef THIS_SUM
#undef THIS_WORD
#undef THIS_NEAR

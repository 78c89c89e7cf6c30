/* A stepped kernel whose items live for different numbers of turns. Each step adds to a tally. */
#define STATE_TYPE walker
#define STATE_FIELDS(F) F(int, stage, true) F(uint, cell, true)

FUNCTION void begin(CONTEXT, walker *w, ulong item)
{
    w->stage = (int)(item % 3) + 1;
    w->cell = (uint)(item % LEN(steps));
}

FUNCTION bool is_walking(CONTEXT, const walker *w)
{
    return w->stage;
}

FUNCTION void take_step(CONTEXT, walker *w)
{
    ADD(steps, w->cell, 1);
    w->stage--;
}

KERNEL(countdown, TALLY(float, steps), DIAL(int, pace))
{
    REFILL(begin);
    APART(is_walking, take_step);
}

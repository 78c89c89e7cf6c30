/* A walker that leaves marks, as a photon does. With burst=1 it adds at every second step. With
 * burst=16 it adds as often in all, but saves up for a run of adds, as in a coarse mesh. */
KERNEL(bursts, TALLY(float, marks), VALUE(uint, burst))
{
    uint state = (uint)ITEM * 2654435761u + 1, cell = 0;
    for (int step = 0; step < 256; step++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        if ((state >> 8) % (2 * burst)) continue;
        /* Each cell takes four adds in a row. */
        for (uint k = 0; k < burst; k++)
            ADD(marks, (cell + k / 4) % LEN(marks), 1.0f);
        cell += state >> 24;
    }
}

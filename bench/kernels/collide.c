/* Counts into a histogram whose first cells take most of the adds, as near a light source. */
KERNEL(collide, TALLY(uint, counts))
{
    uint state = (uint)ITEM * 2654435761u + 1;
    for (int i = 0; i < 8; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        ADD(counts, (state >> 8) % LEN(counts) >> (state & 15), 1);
    }
}

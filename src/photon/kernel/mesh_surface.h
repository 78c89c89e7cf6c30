/* Light that leaves a mesh's tissue is booked to the face that it leaves by. */

/* `surface` lists 4 x element + face in rising order. */
FUNCTION void book_surface(CONTEXT, photon *p)
{
    uint key = 4 * p->element + (uint)p->face, low = 0, high = LEN(surface) - 1;
    KEEP_ROLLED while (low < high)
    {
        uint middle = (low + high) / 2;
        bool before = AT(surface, middle) < key;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    float amount = p->weight * gain_now(ctx, p) * ARG(world).escape_gain;
    if (amount != 0.0f) give_escape(ctx, p, ARG(world).layers.faces_at + low, amount);
}

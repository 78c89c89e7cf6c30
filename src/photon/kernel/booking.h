/* Absorbs light along a visit, and works out what the tally is owed for it. */

FUNCTION void open_gate(CONTEXT, photon *p, int gate)
{
    const timing *time = &ARG(world).time;
    float end = fused((float)(gate + 1), time->width, time->start);
    p->gate = gate;
    p->gate_end = (gate == time->last_gate ? time->end : end) - p->epoch;
    p->gate_gain = gate < 0 ? 0.0f : gain_of_gate(time, gate);
}

FUNCTION float gain_now(CONTEXT, const photon *p)
{
    return ARG(gated) ? p->gate_gain : 1.0f;
}

FUNCTION uint gate_slot(CONTEXT, const photon *p)
{
    return ARG(gated) ? (uint)p->gate * ARG(world).time.cells : 0;
}

/* A stretch of a visit that lies within one cell and one gate. */
typedef struct piece {
    float amount; /* The integral of the weight along it, in quanta. */
    float start;  /* Its distance along the ray. */
    float moment; /* The integral of the weight times the distance from its start. */
    uint slot;    /* Of its gate's first cell. */
    bool whole;   /* Otherwise the gate ended first. */
} piece;

/* Books the visit up to a length at which the gate is still open. */
FUNCTION piece book_length(CONTEXT, photon *p, float length)
{
    const world *w = &ARG(world);
    float booked = BOOKS_IN_PIECES ? p->booked : 0.0f;
    piece out;
    out.whole = true;

    /* The difference of the two weights loses its digits over a thin piece, so use the series. */
    float span = BOOKS_IN_PIECES ? maxf(length - booked, 0.0f) : length, x = p->decay * span;
    float after = p->unabsorbed_weight * power_of_two(-fused(p->decay, length, p->halvings));
    float mean = fused(x, fused(x, fused(x, -LN2 * LN2 * LN2 / 24, LN2 * LN2 / 6), -LN2 / 2), 1.0f);
    float depth = inverse(p->decay) * (1 / LN2);
    bool thin = x < 0.125f;
    float integral = thin ? p->weight * span * mean : (p->weight - after) * depth;
    float moment =
        thin ? integral * span * fused(x, -LN2 / 12, 0.5f) : fused(-span, after, integral) * depth;
    float gain = fused(p->decay, w->decay_gain, w->length_gain);
    out.amount = integral * gain_now(ctx, p) * gain;
    out.moment = moment * gain_now(ctx, p) * gain;
    out.start = p->entered_at + booked;
    out.slot = gate_slot(ctx, p);

    p->absorbed = fused(integral, p->decay, p->absorbed);
    p->weight = after;
    if (BOOKS_IN_PIECES) p->booked = length;
    return out;
}

FUNCTION float end_of_gate(CONTEXT, const photon *p)
{
    return ARG(gated) ? p->gate_end : ARG(world).time.end - p->epoch;
}

FUNCTION bool gate_lasts(CONTEXT, const photon *p, float at)
{
    return fused(at - p->entered_at, p->n, p->clock) <= end_of_gate(ctx, p);
}

/* Books the visit as far as `wall`, or to the end of the gate if that comes first. A visit is cut
 * into gates only now, by its length, so gates have no say in the path. */
FUNCTION piece book(CONTEXT, photon *p, float wall)
{
    float length = wall - p->entered_at, booked = BOOKS_IN_PIECES ? p->booked : 0.0f;
    bool whole = gate_lasts(ctx, p, wall);
    if (!whole) length = maxf((end_of_gate(ctx, p) - p->clock) * inverse(p->n), booked);
    piece out = book_length(ctx, p, length);
    out.whole = whole;
    if (!whole) {
        if (ARG(gated) && p->gate < ARG(world).time.last_gate)
            open_gate(ctx, p, p->gate + 1);
        else
            p->stage = TIMED_OUT;
    }
    return out;
}

/* Rounds a piece for the deposit phase, which the CPU cannot vectorise. */
FUNCTION void owe(photon *p, piece done, uint cell)
{
    exact amount = to_exact(done.amount, dither_bits(p));
    p->slot = done.slot + cell;
    p->quanta = amount.quanta;
    p->plane = amount.plane;
}

FUNCTION bool is_faint(CONTEXT, const photon *p)
{
    return (absf(p->weight) < ARG(world).faint_weight) & (p->label != 0);
}

FUNCTION bool needs_banking(CONTEXT, const photon *p)
{
    return p->clock > ARG(world).time.banking;
}

/* Follows a whole booking as far as `wall`. */
FUNCTION void end_visit(CONTEXT, photon *p, float wall)
{
    float length = wall - p->entered_at;
    p->halvings = fused(p->decay, length, p->halvings);
    p->clock = fused(length, p->n, p->clock);
    p->path += length;
    p->entered_at = wall;
    if (BOOKS_IN_PIECES) p->booked = 0.0f;
    bool faint = is_faint(ctx, p), due = needs_banking(ctx, p);
    p->stage = (faint | due) ? WEARY : CROSSED;
}

/* Deposits of runs whose tally has more than one value for a cell and gate, or whose amounts are
 * not plain light. A plain run takes none of these steps. */

FUNCTION uint values_given(CONTEXT)
{
    return (HAS(SHARING) ? ARG(world).layers.sets : 1) * (HAS(COMPLEX) ? 2 : 1);
}

/* Gives each pattern its share, a row of values at a time. */
FUNCTION void give_to_patterns(CONTEXT, photon *p, uint slot, float real, float imaginary)
{
    const uint count = values_given(ctx), shares = p->pixel * ARG(world).layers.sets;
    KEEP_ROLLED for (uint first = 0; first < count; first += ADDS_IN_ROW)
    {
        exact_row row;
        uint noise = dither_bits(p);
        KEEP_ROLLED for (uint k = 0; k < ADDS_IN_ROW; k++)
        {
            ulong value = (ulong)first + k;
            float amount = 0.0f;
            if (k < count - first)
                amount = HAS(COMPLEX)
                             ? AT(samples, shares + value / 2) * (value % 2 ? imaginary : real)
                             : AT(samples, shares + value) * real;
            exact rounded = to_exact(amount, noise + k * 0x9e3779b9u);
            row.quanta[k] = rounded.quanta;
            row.planes[k] = rounded.plane;
        }
        ADD_ROW(field, slot * count + first, &row);
    }
}

/* Adds to each value that belongs to a cell and gate. */
FUNCTION void give(CONTEXT, photon *p, uint slot, float real, float imaginary)
{
    if (HAS(RETRACE))
        slot += AT(errands, p->item).slot;
    else if (HAS(EMITTERS))
        slot += p->source * ARG(world).layers.source_stride;
    if (HAS(SHARING)) {
        give_to_patterns(ctx, p, slot, real, imaginary);
        return;
    }
    slot *= values_given(ctx);
    ADD(field, slot, to_exact(real, dither_bits(p)));
    if (HAS(COMPLEX)) ADD(field, slot + 1, to_exact(imaginary, dither_bits(p)));
}

/* The phase of light that is `time` late, in turns. */
FUNCTION float lag(CONTEXT, float time)
{
    return wrapped(time * ARG(world).turns_per_time);
}

/* Books escaping light at the present time. */
FUNCTION void give_escape(CONTEXT, photon *p, uint cell, float amount)
{
    if (!HAS(ROUTES)) {
        ADD(field, gate_slot(ctx, p) + cell, to_exact(amount, dither_bits(p)));
        return;
    }
    float turns = HAS(COMPLEX) ? lag(ctx, p->epoch + p->clock) : 0.0f;
    give(ctx, p, gate_slot(ctx, p) + cell, HAS(COMPLEX) ? amount * cos_turns(turns) : amount,
         -amount * sin_turns(turns));
}

/* How far along the ray the visit has been booked. */
FUNCTION float booked_to(CONTEXT, const photon *p)
{
    return p->entered_at + (BOOKS_IN_PIECES ? p->booked : 0.0f);
}

/* Notes the start of the piece that is about to be booked. */
FUNCTION void mark(CONTEXT, photon *p)
{
    p->marked = 1;
    p->mark_at = booked_to(ctx, p);
    p->mark_clock = p->epoch + fused(p->booked, p->n, p->clock);
    p->real = p->weight * p->gate_gain * ARG(world).length_gain;
}

FUNCTION bool is_marked(CONTEXT, const photon *p)
{
    return p->marked != 0;
}

/* Integrates modulated light along the piece. With z = x + iy for its absorption and its turn of
 * phase, that is the light at its start times its length times (1 - exp(-z)) / z. */
FUNCTION void modulate(CONTEXT, photon *p)
{
    float span = maxf(p->entered_at + p->booked - p->mark_at, 0.0f);
    float x = p->decay * span * LN2, y = TWO_PI * ARG(world).turns_per_time * p->n * span;
    float square = fused(x, x, y * y), left = power_of_two(-p->decay * span);
    float turns = lag(ctx, p->n * span);
    float a = fused(-left, cos_turns(turns), 1.0f), b = left * sin_turns(turns);
    float far_real = fused(a, x, b * y) * inverse(square);
    float far_imaginary = fused(b, x, -a * y) * inverse(square);

    /* That loses its digits for a small z, where the series serves. */
    float real = 1.0f, imaginary = 0.0f;
#define SERIES_TERM(k)                                                        \
    {                                                                         \
        float next = fused(fused(imaginary, y, -real * x), 1.0f / (k), 1.0f); \
        imaginary = fused(imaginary, x, real * y) * (-1.0f / (k));            \
        real = next;                                                          \
    }
    SERIES_TERM(6)
    SERIES_TERM(5)
    SERIES_TERM(4) SERIES_TERM(3) SERIES_TERM(2) real = square < 0.0625f ? real : far_real;
    imaginary = square < 0.0625f ? imaginary : far_imaginary;

    float start = lag(ctx, p->mark_clock), size = p->real * span;
    p->real = size * fused(real, cos_turns(start), imaginary * sin_turns(start));
    p->imaginary = size * fused(imaginary, cos_turns(start), -real * sin_turns(start));
    /* The centre of the light, which nodes need. */
    float lean = x < 0.25f ? fused(x, -1.0f / 12, 0.5f) : inverse(x) - left * inverse(1.0f - left);
    p->mark_at = fused(lean, span, p->mark_at);
}

FUNCTION bool in_tissue(CONTEXT, const photon *p)
{
    return p->label && !(HAS(AIR) && p->label > ARG(world).recorded_media);
}

/* A retraced photon deposits what it did in the piece, times what it brought to its detector.
 * Scatterings since the last piece lie in this one's cell, and for nodes at its start. */
FUNCTION void credit(CONTEXT, photon *p)
{
    const int measure = ARG(world).measure;
    float span = maxf(booked_to(ctx, p) - p->mark_at, 0.0f);
    float amount = measure == LEDGER_PATHS      ? span
                   : measure == LEDGER_SCATTERS ? p->scatters
                                                : p->momentum;
    errand task = AT(errands, p->item);
    amount = in_tissue(ctx, p) ? amount * ARG(world).length_gain : 0.0f;
    p->real = amount * task.real;
    p->imaginary = amount * task.imaginary;
    p->mark_at += measure == LEDGER_PATHS ? 0.5f * span : 0.0f;
    p->scatters = p->momentum = 0.0f;
}

FUNCTION uint origin_of(CONTEXT, const photon *p)
{
    return HAS(SHARING) ? p->pixel : HAS(EMITTERS) ? p->source : 0;
}

/* The totals of each origin follow the field in the tally. */
FUNCTION void add_to_share(CONTEXT, photon *p, float launched, float absorbed)
{
    uint first = ARG(world).layers.shares_at + SHARE_WORDS * origin_of(ctx, p);
    const float gain = (float)(1 << QUANTUM_BITS);
    ADD(field, first + SHARE_LAUNCHED, to_exact(gain * launched, dither_bits(p)));
    ADD(field, first + SHARE_SQUARED, to_exact(gain * launched * launched, dither_bits(p)));
    ADD(field, first + SHARE_ABSORBED, to_exact(gain * absorbed, dither_bits(p)));
    if (p->label) ADD(field, first + SHARE_ENTERED, to_exact(gain, dither_bits(p)));
}

/* Records trajectories, in a run that records nothing else. */

FUNCTION void note_point(CONTEXT, photon *p, vec3 at, float weight)
{
    GLOBAL uint *words = APPEND(records);
    open_record(ctx, p, words, at, weight);
    words[RECORD_ELEMENT] = geometry_element(p);
}

/* A scattering after the last gate never happened: the path ends on the way to it. */
FUNCTION void note_scatter(CONTEXT, photon *p)
{
    float length = p->scatter_at - p->entered_at;
    float allowed = (ARG(world).time.end - p->epoch - p->clock) * inverse(p->n);
    if (length > allowed) {
        length = maxf(allowed, 0.0f);
        p->stage = DROPPED;
    }
    note_point(ctx, p, geometry_point(ctx, p, p->entered_at + length),
               p->unabsorbed_weight * power_of_two(-fused(p->decay, length, p->halvings)));
}

FUNCTION void note_time_out(CONTEXT, photon *p)
{
    note_point(ctx, p, geometry_point(ctx, p, booked_to(ctx, p)), p->weight);
}
